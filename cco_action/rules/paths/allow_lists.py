"""What the rules with a list of allowed paths share."""

from cco_action.model.paths import PathSet
from cco_action.policy.patterns import Pattern, PatternList
from cco_action.text import listed

_SHOWN_PATTERNS = 6


def paths_outside(allowed: PatternList, paths: PathSet, source_if_empty: str = "") -> dict[str, Pattern]:
    """Each path that the list leaves out, with an entry that says what the list allows."""
    if allowed:
        entry = Pattern(f"only {listed(allowed.texts, _SHOWN_PATTERNS)}", allowed.patterns[0].source)
    else:
        entry = Pattern("nothing is allowed", source_if_empty)
    return dict.fromkeys(allowed.outside(paths), entry)
