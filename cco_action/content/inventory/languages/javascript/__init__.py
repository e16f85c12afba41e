"""JavaScript and TypeScript: jest, vitest, mocha and `node:test`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.inventory.code import unquoted, words_of
from cco_action.content.inventory.languages.javascript.bodies import read_body
from cco_action.content.inventory.languages.javascript.declarations import Declaration, Names, declaration_of
from cco_action.content.inventory.languages.javascript.nodes import FUNCTIONS, LOOPS, branches, condition_of
from cco_action.content.inventory.model import Helper, Inventory, Switch, Test, skips_among
from cco_action.content.sources import Language
from cco_action.content.syntax import Node, line_of, parse, text_of

# The TypeScript grammar fails on `real<typeof import('./db')>()`, and can lose the tests that follow.
_IMPORTED_TYPE = re.compile(r"""(?:(?<=typeof )|(?<=<)|(?<=: ))import\((['"])[^'"\n]*\1\)(?!\.then)""")
_DEEPEST = 32  # what is kept of the suites and conditions around a test, since a file can nest without limit


class _Place(NamedTuple):
    """What a test takes from the code around it."""

    scope: tuple[str, ...] = ()
    switches: tuple[Switch, ...] = ()
    tables: tuple[Node, ...] = ()
    is_focused: bool = False
    is_in_helper: bool = False

    def under(self, *switches: Switch) -> "_Place":
        return self._replace(switches=(*self.switches, *switches)[-_DEEPEST:])


def inventory(text: str, language: Language) -> Inventory:
    root = parse(language, text)
    if root.has_error and _IMPORTED_TYPE.search(text):
        root = parse(language, _IMPORTED_TYPE.sub("Imported", text))
    reader = _Reader()
    todo = [(root, _Place())]
    while todo:
        todo += reversed(list(reader.visit(*todo.pop())))
    return Inventory(reader.tests(), reader.helpers, root.has_error)


class _Reader:
    def __init__(self) -> None:
        self.helpers: dict[str, Helper] = {}
        self._names: Names = {}
        self._found: list[tuple[Declaration, _Place]] = []
        self._focus: Switch | None = None
        self._hook_switches: dict[tuple[str, ...], list[Switch]] = {}

    def tests(self) -> list[Test]:
        return [self._test(declared, place) for declared, place in self._found]

    def visit(self, node: Node, place: _Place) -> Iterator[tuple[Node, _Place]]:
        """Takes note of the node, and gives the parts of it that can hold tests."""
        if node.type == "call_expression" and (declared := declaration_of(node, self._names)):
            yield from self._declare(declared, place)
        elif node.type == "if_statement":
            yield from ((part, place.under(switch)) for part, switch in branches(node))
        elif node.type in ("program", "statement_block"):
            yield from _statements(node, place)
        else:
            place = self._define(node, place)
            if table := _table_of(node):
                place = place._replace(tables=(*place.tables, table)[-_DEEPEST:])
            yield from ((child, place) for child in node.named_children)

    def _declare(self, declared: Declaration, place: _Place) -> Iterator[tuple[Node, _Place]]:
        if declared.focus:
            self._focus = self._focus or declared.focus
            place = place._replace(is_focused=True)
        place = place.under(*declared.switches)._replace(tables=(*place.tables, *declared.tables)[-_DEEPEST:])
        if declared.kind == "test":
            self._found.append((declared, place))
        elif declared.kind == "hook":
            skips = skips_among(read_body(declared.body).switches)
            self._hook_switches.setdefault(place.scope, []).extend([*declared.switches, *skips])
        elif declared.body:
            yield declared.body, place._replace(scope=(*place.scope, declared.name)[:_DEEPEST])

    def _define(self, node: Node, place: _Place) -> _Place:
        if node.type not in ("variable_declarator", "function_declaration", "method_definition"):
            return place
        name = text_of(node.child_by_field_name("name"))
        value = node.child_by_field_name("value") or node
        self._names[name] = value
        if value.type not in FUNCTIONS or place.is_in_helper:
            return place
        self.helpers[name] = read_body(value)
        return place._replace(is_in_helper=True)

    def _test(self, declared: Declaration, place: _Place) -> Test:
        body = read_body(declared.body)
        switches = [*place.switches, *body.switches]
        for depth in range(len(place.scope) + 1):
            switches += self._hook_switches.get(place.scope[:depth], ())
        if self._focus and not place.is_focused:
            switches.append(self._focus)
        tables = [self._names.get(unquoted(table), table) for table in place.tables]
        return Test(
            name=declared.name,
            scope=place.scope,
            line=declared.line,
            words=[*words_of(*tables), *body.words],
            assertions=body.assertions,
            switches=switches,
            calls=body.calls,
            is_table=bool(tables),
        )


def _statements(block: Node, place: _Place) -> Iterator[tuple[Node, _Place]]:
    """A suite that returns never declares the tests that follow."""
    for statement in block.named_children:
        yield statement, place
        if statement.type == "return_statement":
            place = place.under(Switch("return", line_of(statement)))
        elif statement.type == "if_statement" and _returns(statement.child_by_field_name("consequence")):
            condition = statement.child_by_field_name("condition")
            text = f"if {text_of(condition)} return"
            place = place.under(Switch(text, line_of(statement), condition_of(condition)))


def _returns(branch: Node | None) -> bool:
    return branch is not None and any(each.type == "return_statement" for each in (branch, *branch.children))


def _table_of(node: Node) -> Node | None:
    """The cases that a loop goes through."""
    if node.type in LOOPS:
        return node.child_by_field_name("right") or node.child_by_field_name("condition")
    callee = node.child_by_field_name("function")
    if callee and text_of(callee.child_by_field_name("property")) in ("forEach", "map"):
        return callee.child_by_field_name("object")
    return None
