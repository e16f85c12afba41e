"""What JUnit passes over without a word, and where its tables stand."""

import re
from collections.abc import Iterator

from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS
from cco_action.content.inventory.code import unquoted
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.java import LANGUAGE
from cco_action.content.inventory.languages.record import DeclarationKind
from cco_action.content.inventory.nodes import ChainLink, Syntax, field
from cco_action.content.inventory.tables import Table, TableRow, table_in
from cco_action.content.syntax import parts_of, text_of


class Java(Syntax):
    """Reads Java, where a modifier can hide a test from JUnit."""

    def kind_of(self, function: Declaration) -> DeclarationKind:
        base = field(function.parent.node, "superclass") if function.parent else None
        is_junit_3 = function.is_function and text_of(base).endswith(("extends TestCase", ".TestCase"))
        return "test" if is_junit_3 and function.name.startswith("test") else function.kind

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        if not declaration.parent:
            return
        first = declaration.node.children[0]
        modifiers = {child.type for child in first.children} if first.type == "modifiers" else set()
        if declaration.kind == "test":
            yield from (
                Skip(ALWAYS, each, declaration.line) for each in sorted(modifiers & {"private", "static"})
            )
        elif declaration.node.type != "class_declaration":
            return
        elif "abstract" in modifiers:
            if not re.search("Abstract|Base|Contract", declaration.name):
                yield self.unless_inherited("abstract", declaration)
        elif declaration.parent.parent and not declaration.mark_nodes and "static" not in modifiers:
            yield described_skip(ALWAYS, "an inner class without `@Nested`", declaration.line)

    def table(self, mark: ChainLink, declaration: Declaration) -> Table | None:
        sources = [value for name, value in mark.named.items() if name.endswith(("s", "value", "textBlock"))]
        source = next(iter([*mark.arguments, *sources]), None)
        columns = declaration.parameters
        if mark.name == "MethodSource":
            return table_in(mark.node, columns, declaration, unquoted(text_of(source)) or declaration.name)
        if not source or mark.name not in ("CsvSource", "ValueSource"):
            return None
        table = Table(declaration, columns, source)
        nodes = parts_of(source) if self.role(source) == "list" else [source]
        for node in nodes:
            if mark.name == "CsvSource":
                lines = unquoted(text_of(node)).strip().split("\n")
                table.rows += [TableRow(table, node, list(map(_cell, line.split(",")))) for line in lines]
            else:
                table.rows.append(TableRow(table, node))
        return table


def _cell(text: str) -> str:
    """A cell of a CSV row as a literal, since JUnit converts it to the type of its parameter."""
    text = text.strip().strip("'")
    return text if re.fullmatch(r"-?[\d.]+|true|false", text) else f'"{text}"'


SYNTAX = Java(LANGUAGE)
