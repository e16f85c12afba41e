"""What a kind of finding does, and which line of a policy says so."""

from typing import Literal, NamedTuple

from cco_action.policy.patterns import BUILT_IN

# It blocks, blocks until a person approves, warns, or is not reported.
Response = Literal["refuse", "approve", "warn", "off"]
MILDEST_FIRST: tuple[Response, ...] = ("off", "warn", "approve", "refuse")


class Level(NamedTuple):
    """What a kind of finding does, and where that is set."""

    response: Response
    source: str = BUILT_IN  # or file:line
    area: str | None = None  # the pattern of the area that sets it


def strictness(level: Level) -> int:
    return MILDEST_FIRST.index(level.response)
