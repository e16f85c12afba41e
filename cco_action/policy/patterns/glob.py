"""Whether one pattern matches one path."""

import re
from enum import Enum
from functools import cached_property

from cco_action.model.spelling import fold
from cco_action.policy.patterns import regex
from cco_action.policy.patterns.syntax import ANY_DEPTH, is_wild


class Dialect(Enum):
    """How widely a list matches. Denying lists ignore spelling and cover all that is below a match."""

    ALLOW = "allow"
    DENY = "deny"
    DENY_ACROSS = "deny, and * crosses /"
    BRANCH_ALLOW = "allow, from the root"
    BRANCH_DENY = "deny, from the root"

    @property
    def denies(self) -> bool:
        return self not in (Dialect.ALLOW, Dialect.BRANCH_ALLOW)


class Glob:
    """A pattern with no `!` and no braces. If the dialect denies, give it folded paths."""

    def __init__(self, body: str, dialect: Dialect) -> None:
        self._denies = dialect.denies
        names = (fold(body) if self._denies else body).split("/")
        self.written = [name for name in names if name not in ("", ".")]
        self.segments = _with_implied_depth(self.written, body, dialect)
        self.star_crosses_folders = _star_crosses_folders(self.written, body, dialect)

    def matches(self, path: str) -> bool:
        if len(path) < self._shortest_match:  # spares compiling a long pattern, which is slow
            return False
        if self._by_segment.fullmatch(path + "/"):
            return True
        if self.star_crosses_folders:
            return bool(self._across.match(path) or self._across.match("/" + path))
        return False

    def starts_below(self, path: str) -> bool:
        """Whether `path` is the folder that this pattern names, or one of its parents."""
        leading = self.segments[: path.count("/") + 1]
        if ANY_DEPTH not in leading and regex.for_segments(*leading).fullmatch(path + "/"):
            return True
        return self.segments[-1] == ANY_DEPTH and self.matches(path + "/x")

    @cached_property
    def _shortest_match(self) -> int:
        return regex.shortest_match(self.written)

    @cached_property
    def _by_segment(self) -> re.Pattern[str]:
        if self.segments[-1] == ANY_DEPTH:
            # What is below the folder, and not a file of the folder's name.
            return regex.for_segments(*self.segments[:-1], "*", ANY_DEPTH)
        if self._denies:
            return regex.for_segments(*self.segments, ANY_DEPTH)
        return regex.for_segments(*self.segments)

    @cached_property
    def _across(self) -> re.Pattern[str]:
        return regex.across_folders(self.written)


def _with_implied_depth(written: list[str], body: str, dialect: Dialect) -> list[str]:
    """`docs/` means `docs/**`, and `*.md` means `**/*.md`."""
    if not written or body.endswith("/"):
        return [*written, ANY_DEPTH]
    if "/" in body or dialect in (Dialect.BRANCH_ALLOW, Dialect.BRANCH_DENY):
        return written
    if dialect.denies or is_wild(body):
        return [ANY_DEPTH, *written]
    return written


def _star_crosses_folders(written: list[str], body: str, dialect: Dialect) -> bool:
    if dialect is Dialect.DENY_ACROSS:
        return is_wild(body)
    if not dialect.denies or ANY_DEPTH not in body:
        return False
    # Other tools read src/**.py as any depth, so a list that denies does too.
    return any(ANY_DEPTH in name and name != ANY_DEPTH for name in written)
