"""The rows of a Go table test. Each row that has a name counts as a test."""

import re
from collections.abc import Iterator, Sequence

from cco_action.content.inventory.code import STRINGS, clipped, unquoted, words_of
from cco_action.content.inventory.model import Switch, Test
from cco_action.content.syntax import Node, descendants, line_of, parts_of, text_of

_ROW_NAME = re.compile(r"(test|case)?_?(name|desc|description|title|scenario)", re.IGNORECASE)


def named_rows(
    table: Node, scope: tuple[str, ...], always: Sequence[Switch], by_flag: dict[str, Switch]
) -> Iterator[Test]:
    """The rows that have a name. What they check stands in the test that runs them."""
    for row in parts_of(table.child_by_field_name("body")):
        title = _row_title(row)
        if title:
            switches = [*always, *_flags_set(row, by_flag)]
            yield Test(unquoted(title), scope, line_of(title), words_of(row), (), switches, frozenset())


def _flags_set(row: Node, by_flag: dict[str, Switch]) -> Iterator[Switch]:
    for field in descendants(row) if by_flag else ():
        flag = text_of(field.child_by_field_name("key"))
        if flag in by_flag and text_of(field.child_by_field_name("value")) not in ("false", '""', "nil"):
            yield Switch(clipped(text_of(field)), line_of(field), by_flag[flag].condition)


def _row_title(row: Node) -> Node | None:
    fields = parts_of(row)
    if row.type == "keyed_element":  # of a map
        candidates = parts_of(fields[0])
    else:
        fields = parts_of(fields[0]) if fields else []
        named = [field for field in fields if _ROW_NAME.fullmatch(text_of(field.child_by_field_name("key")))]
        values = [field.child_by_field_name("value") for field in named]
        candidates = [part for value in [*values, *fields[:1]] for part in parts_of(value)]
    return next((node for node in candidates if node.type in STRINGS and unquoted(node)), None)
