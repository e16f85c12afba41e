"""Files that an agent's program reads in place of another. A rule for the other file holds for them too."""

import re
from collections.abc import Iterable

from cco_action.policy.patterns import Pattern

# In lower case, since the lists that deny ignore case.
_STAND_INS = {"agents.md": "AGENTS.override.md", "opencode.json": "opencode.jsonc"}

# One of those files as a whole name at the end of a pattern, or of a choice in its braces.
_REPLACED_NAME = rf"(?ai)(?<![^!/{{,])(?:{'|'.join(map(re.escape, _STAND_INS))})(?![^,}}])"


class StandIn(Pattern):
    """A pattern that cco adds. Its source is that of the pattern that it was made from."""


def with_stand_ins(patterns: Iterable[Pattern]) -> list[Pattern]:
    """Each pattern that names a replaced file gets a twin. The pattern follows it, and so is the one cited."""
    widened: list[Pattern] = []
    for pattern in patterns:
        twin = re.sub(_REPLACED_NAME, lambda name: _STAND_INS[name[0].lower()], pattern.text)
        if twin != pattern.text:
            widened.append(StandIn(twin, pattern.source))
        widened.append(pattern)
    return widened
