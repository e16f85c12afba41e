"""What every format is read into."""

from typing import Any, NamedTuple

Key = tuple[str | int, ...]  # names in tables and places in lists, from the top down

MAX_DEPTH = 64
MAX_VALUES = 200_000  # after aliases and variables are filled in


class Unreadable(Exception):
    """The text is not of its format, or it is past a limit. The message says which."""


class ComputedValue(str):
    """An expression whose value only running it would tell."""


class RegexLiteral(str):
    """A regular expression that is written as a literal, without its slashes."""


class ParsedFile(NamedTuple):
    """A settings file or a manifest as plain data, with the line of each key."""

    data: Any  # dicts with text keys, lists, text, numbers, booleans and None
    lines: dict[Key, int]
    text: str

    def get(self, *key: str | int) -> Any:
        """The value under these keys, or None."""
        value = self.data
        for part in key:
            if isinstance(value, dict):
                value = value.get(part)
            elif isinstance(value, list) and isinstance(part, int) and part < len(value):
                value = value[part]
            else:
                return None
        return value

    def line(self, *key: str | int, holding: str = "") -> int | None:
        """The line of the key, or of the nearest one above it. With `holding`, the first line from
        there on that has this text, which finds one entry of a long value."""
        while key and key not in self.lines:
            key = key[:-1]
        if holding:
            return line_holding(self.text, holding, self.lines.get(key))
        return self.lines.get(key)


def line_holding(text: str, wanted: str, start: int | None) -> int | None:
    """The first line from `start` on that has the wanted text, or else `start`."""
    first = start or 1
    lines = enumerate(text.split("\n")[first - 1 :], first)
    return next((number for number, line in lines if wanted in line), start)


class LineCollector:
    """Collects the line of each value, and stops a document that nests or grows past the limits."""

    def __init__(self) -> None:
        self.by_key: dict[Key, int] = {}
        self._count = 0

    def note(self, key: Key, line: int) -> None:
        self.count(depth=len(key))
        self.by_key.setdefault(key, line)

    def count(self, depth: int) -> None:
        self._count += 1
        if depth > MAX_DEPTH:
            raise Unreadable(f"it nests more than {MAX_DEPTH} deep")
        if self._count > MAX_VALUES:
            raise Unreadable(f"it has more than {MAX_VALUES:,} values")


def as_list(value: Any) -> list[Any]:
    """The value as a list, for a key that takes one value or several."""
    if value is None:
        return []
    if isinstance(value, list):
        return value
    return [value]


def as_table(value: Any) -> dict[str, Any]:
    """The value if it is a table, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}
