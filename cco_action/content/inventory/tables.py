"""The rows of a table of cases. Each row is a test."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from cco_action.content.inventory.code import NULL, Code, clipped, unquoted
from cco_action.content.syntax import Node, descendants, line_of, parts_of, text_of

if TYPE_CHECKING:
    from cco_action.content.inventory.declarations import Declaration
    from cco_action.content.inventory.nodes import Syntax

_TITLE = re.compile(r"(test|case)?_?(name|desc|description|title|scenario)|id", re.IGNORECASE)
_MAKES_A_LIST = ("of", "asList")
_GOES_THROUGH = ("iter", "into_iter", "items", "entries", "enumerate", "freeze", "stream")
_MOST_HOPS = 6


class Table:
    """The rows that a test runs for, from a mark such as `parametrize` or from a loop."""

    def __init__(self, owner: "Declaration", columns: Sequence[str], node: Node) -> None:
        self.owner = owner
        self.columns = columns  # the variables that a row gives values to
        self.node = node
        self.rows: list[TableRow] = []
        self.has_titles = False  # the runner names each row by its title


class TableRow:
    """One row of a table, with its title and the values that it gives."""

    def __init__(self, table: Table, node: Node, cells: Sequence[str] | None = None) -> None:
        """`cells` is given for a row that is a line of text."""
        self.table = table
        self.node = node
        self._cells = cells
        self.text = text_of(node) if cells is None else ", ".join(cells)
        self.line = line_of(node)

    @cached_property
    def code(self) -> Code:
        return self._syntax.tokens(self.text)

    @cached_property
    def title(self) -> str:
        items, named = self.items
        if self._syntax.role(self.node) == "pair":  # of a map
            items, named = items[:1], {}
        titles = [node for key, node in named.items() if _TITLE.fullmatch(key)]
        candidates = [*titles, *items[:1]] if self.table.has_titles else titles
        return next(
            (unquoted(text_of(node)) for node in candidates if self._syntax.role(node) == "literal"), ""
        )

    @property
    def label(self) -> str:
        return self.title or clipped(self.text.strip("()[]{} "))

    @cached_property
    def items(self) -> tuple[list[Node], dict[str, Node]]:
        return self._parts(self.node)

    @cached_property
    def values(self) -> dict[str, Code]:
        """What it gives to each column, and to each field of a column."""
        columns = self.table.columns
        if self._cells is not None:
            return dict(zip(columns, map(self._syntax.tokens, self._cells), strict=False))
        items, named = self.items
        is_call = self._syntax.role(self._syntax.unwrapped(self.node)) == "call"
        if len(columns) == 1 and columns[0] not in named and not (is_call and self._is_row_maker()):
            items = items[-1:] if self._syntax.role(self.node) == "pair" else [self.node]
        given = dict(zip((each for each in columns if each not in named), items, strict=False))
        values = dict.fromkeys(columns, NULL) if named and not items else {}
        for column, node in (given | {key: named[key] for key in columns if key in named}).items():
            values[column] = self._code(node)
            values |= {f"{column}.{name}": code for name, code in self._fields(node).items()}
        return values

    @property
    def _syntax(self) -> "Syntax":
        return self.table.owner.syntax

    def _is_row_maker(self) -> bool:
        """Whether the row is a call that only holds its values, as `pytest.param(1)` and `[InlineData(1)]` are."""
        name = self._syntax.chain(self.node)[-1].name
        is_in_a_mark = self.node.start_byte < self.table.owner.name_position
        return name == "param" or (is_in_a_mark and not name.istitle())

    def _code(self, node: Node) -> Code:
        return self.table.owner.body.variables.resolved(self._syntax.code(node), node.start_byte)

    def _fields(self, node: Node) -> dict[str, Code]:
        if not self._syntax.collection(node):
            return {}
        items, named = self._parts(node)
        named = dict(zip(self._syntax.field_names(self.table.node), items, strict=False)) | named
        return {name: self._code(value) for name, value in named.items()} | ({"*": NULL} if named else {})

    def _parts(self, node: Node) -> tuple[list[Node], dict[str, Node]]:
        syntax = self._syntax
        if self._cells is not None:
            return [], {}
        if syntax.role(node) == "pair":
            return [syntax.unwrapped(part) for part in parts_of(node)], {}
        if collection := syntax.collection(node):
            return syntax.split_items(parts_of(collection))
        if syntax.role(syntax.unwrapped(node)) == "call":
            called = next(link for link in syntax.chain(node) if link.is_called)
            return list(called.arguments), dict(called.named)
        return [node], {}


def table_in(source: Node, columns: Sequence[str], owner: "Declaration", name: str = "") -> Table | None:
    """The table that an expression gives, or the variable or helper of this name. None if it is computed."""
    syntax = owner.syntax
    node: Node | None = source
    for _ in range(_MOST_HOPS):
        if not node:
            return None
        last = syntax.chain(node)[-1]
        rows = list(last.arguments) if last.name in _MAKES_A_LIST else None
        if collection := syntax.collection(node):
            rows = parts_of(collection)
        elif name or (not last.arguments and last.name not in _GOES_THROUGH):
            node, rows = _value_of(name or last.name, source, owner)
            name = ""
        elif last.name in _GOES_THROUGH and last.name != "enumerate":
            node = last.arguments[0] if last.arguments else syntax.chain(node)[0].node
        elif rows is None:
            return None
        if rows is not None and node:
            table = Table(owner, columns, node)
            table.rows = [TableRow(table, row) for row in rows]
            return table
    return None


def _value_of(name: str, source: Node, owner: "Declaration") -> tuple[Node | None, list[Node] | None]:
    """A variable's value, or what a helper returns. For a helper that yields, the rows themselves."""
    if value := owner.variables.node_of(name, source.start_byte):
        return value, None
    for helper in owner.outline.helpers.get(name, ()):
        statements = list(descendants(helper.node))
        yields = [
            parts_of(each)[-1] for each in statements if each.type == "yield_statement" and parts_of(each)
        ]
        returns = [each for each in statements if owner.syntax.role(each) == "return" and parts_of(each)]
        if yields:
            return helper.node, yields
        return (parts_of(returns[-1])[0] if returns else helper.body_node), None
    return None, None
