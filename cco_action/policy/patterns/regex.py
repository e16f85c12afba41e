"""The segments of a pattern as a regular expression that never takes exponential time.

Text between two wildcards is taken at the first place where it fits, and the expression never goes
back on that choice. No match is lost, since a later place only leaves less for the rest.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import translate
from functools import cache
from itertools import count

from cco_action.policy.patterns.syntax import ANY_DEPTH, is_wild

_TOKEN = re.compile(r"\[!?\]?[^]]*\]|.")  # a character class, or one character
_ANY_CHARACTERS = "[^/]*?"
_ANY_FOLDERS = "(?:[^/]*/)*?"


@cache
def for_segments(*segments: str) -> re.Pattern[str]:
    """Give the result's `fullmatch` a path with a `/` added, so that every segment ends in one."""
    group_numbers = count()
    pieces = [""]
    for segment in segments:
        if segment == ANY_DEPTH:
            pieces.append("")
        else:
            pieces[-1] += _segment(segment, group_numbers) + "/"
    return re.compile(_joined(pieces, _ANY_FOLDERS, group_numbers))


def across_folders(segments: Sequence[str]) -> re.Pattern[str]:
    """With `*` crossing `/`, as fnmatch has it. It also matches what is below a match."""
    whole = "/".join(map(_for_fnmatch, segments))
    forms = dict.fromkeys((whole, whole + "/*", whole.removesuffix("/**")))
    return re.compile("|".join(map(translate, forms)))


def shortest_match(segments: Sequence[str]) -> int:
    """No path with fewer characters can match."""
    tokens = _TOKEN.findall("/".join(segments))
    characters = len(tokens) - tokens.count("*") - tokens.count("/")
    return characters - 1  # across folders, a wildcard may take the / before the path


def _for_fnmatch(segment: str) -> str:
    if is_wild(segment):
        return segment.replace("[^", "[!")
    return segment.replace("[", "[[]")  # with no wildcard beside it, [id] is a name


def _segment(segment: str, group_numbers: Iterator[int]) -> str:
    if not is_wild(segment):
        return re.escape(segment)
    pieces = [""]
    for token in _TOKEN.findall(_for_fnmatch(segment)):
        if token == "*":
            pieces.append("")
        elif token == "?":
            pieces[-1] += "[^/]"
        elif len(token) > 1:
            character_class = translate(token)[:-2]  # without the anchor at its end
            pieces[-1] += "(?!/)" + character_class
        else:
            pieces[-1] += re.escape(token)
    return _joined(pieces, _ANY_CHARACTERS, group_numbers)


def _joined(pieces: list[str], wildcard: str, group_numbers: Iterator[int]) -> str:
    if len(pieces) == 1:
        return pieces[0]
    expression, *middle, last = pieces
    for piece in middle:
        # A lookahead and a reference to it make an atomic group, which Python 3.10 has no syntax for.
        name = f"g{next(group_numbers)}"
        expression += f"(?=(?P<{name}>{wildcard}{piece}))(?P={name})"
    return expression + wildcard + last
