"""How patterns relate, whatever files exist. In doubt, two patterns overlap and neither covers the other."""

import re
from collections.abc import Iterator, Sequence

from cco_action.policy.patterns import regex
from cco_action.policy.patterns.glob import Dialect, Glob
from cco_action.policy.patterns.lists import Pattern, PatternList
from cco_action.policy.patterns.syntax import ANY_DEPTH, alternatives, is_wild

_WILD_ONLY = "\x01"  # a character that only a wildcard matches
_MAX_CHOICES = 32  # of one pattern's braces, when two patterns are compared
_WILDCARD = re.compile(r"[*?\[\]]")

Segments = Sequence[str]


class Reach:
    """The paths that one pattern names, with or without a `!`."""

    def __init__(self, pattern: Pattern, dialect: Dialect, is_file: bool = False) -> None:
        """In a list that denies, a pattern also takes in what is below it, unless it is known to name a file."""
        self._choices = [_segments(Glob(body, dialect)) for body in alternatives(pattern.text)]
        self._below = [ANY_DEPTH] if dialect.denies and not is_file else []

    def overlaps(self, other: "Reach") -> bool:
        if max(len(self._choices), len(other._choices)) > _MAX_CHOICES:
            return True
        return any(
            _paths_meet([*mine, *self._below], [*theirs, *other._below])
            for mine in self._choices
            for theirs in other._choices
        )

    def is_within(self, patterns: PatternList) -> Pattern | None:
        """If the list takes in all of these paths, one of its patterns that does so."""
        matches = [patterns.match(path) for segments in self._choices for path in _examples(segments)]
        if not all(matches):
            return None
        exceptions = (each for each in patterns.patterns if each.text.startswith("!"))
        if any(self.overlaps(Reach(each, patterns.dialect)) for each in exceptions):
            return None
        return matches[0]


def _segments(glob: Glob) -> list[str]:
    if not glob.star_crosses_folders:
        return glob.segments
    fixed = []
    for name in glob.segments:
        if is_wild(name):
            break
        fixed.append(name)
    return [*fixed, ANY_DEPTH]


def _examples(segments: Segments) -> Iterator[str]:
    """A short and a long path that match, with nothing in them that another pattern could name."""
    for depth, run in ((0, ""), (3, _WILD_ONLY * 40)):
        names = []
        for name in segments:
            if name == ANY_DEPTH:
                names += [_WILD_ONLY] * depth
            else:
                names.append(name.replace("*", run).replace("?", _WILD_ONLY) or _WILD_ONLY)
        if segments[-1] == ANY_DEPTH:
            names.append(_WILD_ONLY)
        yield "/".join(names)


def _paths_meet(left: Segments, right: Segments) -> bool:
    """Walks both patterns at once. A position is the number of segments used up in each."""
    pending, seen = [(0, 0)], set()
    while pending:
        position = at_left, at_right = pending.pop()
        if position in seen or at_left > len(left) or at_right > len(right):
            continue
        seen.add(position)
        if position == (len(left), len(right)):
            return True
        names = [*left[at_left : at_left + 1], *right[at_right : at_right + 1]]
        if ANY_DEPTH in names:
            pending += [(at_left + 1, at_right), (at_left, at_right + 1)]
        elif len(names) == 2 and _names_meet(names[0].lower(), names[1].lower()):
            pending.append((at_left + 1, at_right + 1))
    return False


def _names_meet(left: str, right: str) -> bool:
    if not (left + right).isascii():
        return True  # one of the two may have been folded to another spelling
    if not is_wild(left):
        left, right = right, left
    if not is_wild(left):
        return left == right
    if not is_wild(right):
        return "[" in left or bool(regex.for_segments(left).fullmatch(right + "/"))
    left_parts, right_parts = _WILDCARD.split(left), _WILDCARD.split(right)
    short_start, long_start = sorted([left_parts[0], right_parts[0]], key=len)
    short_end, long_end = sorted([left_parts[-1], right_parts[-1]], key=len)
    return long_start.startswith(short_start) and long_end.endswith(short_end)
