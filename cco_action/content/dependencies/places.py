"""Find the values at the places that a table of keys names."""

from collections.abc import Iterator
from typing import Any

from cco_action.content.formats.document import Key, ParsedFile, as_table


def values_at(document: ParsedFile, *places: str) -> Iterator[tuple[Key, Any]]:
    """The key and value at each place. A place is keys with spaces between them. A * stands for each key of a
    table or item of a list."""
    for place in places:
        found: list[tuple[Key, Any]] = [((), document.data)]
        for name in place.split():
            found = [((*key, part), child) for key, value in found for part, child in _children(value, name)]
        yield from found


def every_table(value: Any, key: Key = ()) -> Iterator[tuple[Key, dict[str, Any]]]:
    """All the tables in a value, at any depth. The formats limit that depth."""
    if isinstance(value, dict):
        yield key, value
    for part, child in _children(value, "*"):
        yield from every_table(child, (*key, part))


def _children(value: Any, name: str) -> list[tuple[str | int, Any]]:
    table = as_table(value)
    if name != "*":
        return [(name, table[name])] if name in table else []
    if isinstance(value, list):
        return list(enumerate(value))
    return list(table.items())
