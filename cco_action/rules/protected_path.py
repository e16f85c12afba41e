"""protected_path: no agent changes these, whatever else allows them."""

from collections.abc import Iterator

from cco_action.policy.patterns import Pattern
from cco_action.rules.context import Case, Hit, every_edit


def check(case: Case) -> Iterator[Hit]:
    paths = case.change.paths
    # A crafted tree can spell a protected path as src/../AGENTS.md.
    crafted = dict.fromkeys(paths.holding(paths.names & {".", ".."}), Pattern("no . or .. in a path"))
    return every_edit(
        case, "protected_path", crafted | case.policy.protected.select(paths), "This path is protected."
    )
