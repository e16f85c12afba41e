"""Trace an error to the pasted character that caused it. The parser often stumbles only on a later line."""

import re
from bisect import bisect_left
from collections.abc import Callable

from cco_action.errors import InvalidFile
from cco_action.policy.yaml_tree.characters import CURLY_QUOTE, INVISIBLE, as_typed, line_at, name_of

_MAX_TEXT = 200_000  # characters; a longer file would take too long to read several times

_SUSPECT = re.compile(rf"{INVISIBLE.pattern}|{CURLY_QUOTE.pattern}|[\t\x85\u2028\u2029]")


def pasted_cause(error: InvalidFile, text: str, read: Callable[[str], object]) -> InvalidFile | None:
    """An error for the first character that makes the file fare worse than it would with plain ones."""
    if len(text) > _MAX_TEXT:
        return None
    suspects = [found.start() for found in _SUSPECT.finditer(text)]
    if not suspects:
        return None

    def error_line_when_plain_from(start: int) -> int | None:
        try:
            read(text[:start] + as_typed(text[start:]))
        except InvalidFile as remaining:
            return remaining.line
        return None

    when_plain = error_line_when_plain_from(0)
    if when_plain == error.line:
        return None
    position = bisect_left(suspects, True, key=lambda at: error_line_when_plain_from(at + 1) != when_plain)
    return _error_at(error.file, text, suspects[min(position, len(suspects) - 1)])


def _error_at(file: str, text: str, at: int) -> InvalidFile:
    line, character = line_at(text, at), text[at]
    if character == "\t":
        return InvalidFile(file, line, "This line has a tab.", "Indent with spaces, not tabs.")
    if CURLY_QUOTE.match(character):
        problem = f"This line has a curly quote ({name_of(character)}), which YAML takes for text."
        return InvalidFile(file, line, problem, 'Use straight quotes: "like this".')
    problem = f"This line has an invisible character ({name_of(character)})."
    return InvalidFile(file, line, problem, "Remove it, or type a plain space in its place.")
