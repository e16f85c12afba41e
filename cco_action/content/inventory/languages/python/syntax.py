"""How pytest and unittest collect tests, and how Python names a module."""

import re
from collections.abc import Iterator
from posixpath import dirname, join

from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS, Claim, Matcher
from cco_action.content.inventory.code import FALSE, words
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.python import LANGUAGE
from cco_action.content.inventory.nodes import ChainLink, Syntax, field
from cco_action.content.inventory.outline import Import
from cco_action.content.inventory.tables import Table, table_in
from cco_action.content.syntax import Node, line_of, parts_of, text_of

# A condition, because the project's settings or plugins may collect it.
_NOT_COLLECTED = Claim(Matcher.OTHER, (), ("not_collected",))
_TERMS = ("call", "member", "literal")
_TAKES_ANY_EXPRESSION = (
    "argument_list", "keyword_argument", "pair", "list", "set", "tuple", "assignment", "yield", "for_in_clause",
)  # fmt: skip


class Python(Syntax):
    """Reads Python, where marks are values and a later statement can undo a test."""

    def has_optional_delimiters(self, node: Node) -> bool:
        if node.type != "parenthesized_expression" or node.has_error or not node.parent:
            return False
        is_one_term = all(self.role(each) in _TERMS for each in parts_of(node))
        return is_one_term or node.parent.type in _TAKES_ANY_EXPRESSION

    def marks(self, declaration: Declaration) -> Iterator[ChainLink]:
        yield from super().marks(declaration)
        for name, node in declaration.outline.definitions:
            if name == "pytestmark" and _scope_of(node) == declaration.body_node:
                yield from self.marks_in(field(node, "right"), declaration)

    def marks_in(self, value: Node | None, declaration: Declaration) -> Iterator[ChainLink]:
        if not value:
            return
        nodes = parts_of(value) if self.role(value) == "list" else [value]
        for node in nodes:
            yield self.mark(node, declaration)

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        if not declaration.is_function:
            yield from self._not_collected(declaration)
        parent = declaration.parent
        if not parent:
            return
        name, assigned = declaration.name, parent.body.variables.history
        for value in assigned.get(f"{name}.__test__", []):
            if value.node and self.code(value.node) == FALSE:
                yield Skip(ALWAYS, f"{name}.__test__ = False", line_of(value.node))
        for value in assigned.get(name, []):
            # A statement that uses the name only wraps the test.
            if value.since > declaration.end and name not in words(text_of(value.node)):
                line = declaration.outline.source.count(b"\n", 0, value.since) + 1
                yield described_skip(ALWAYS, f"a statement that replaces or deletes `{name}`", line)
        yield from self.skips_by_redefinition(declaration)
        is_coroutine = declaration.is_function and declaration.node.children[0].type == "async"
        if is_coroutine and not declaration.mark_nodes and _bases(parent) == ["TestCase"]:
            yield described_skip(ALWAYS, "`async def`, which `TestCase` never awaits", declaration.line)

    def _not_collected(self, suite: Declaration) -> Iterator[Skip]:
        is_shared = re.search("Mixin|Base|Abstract", suite.name) or f"({suite.name}" in suite.outline.text
        for value in suite.body.variables.history.get("__test__", []):
            if value.node and self.code(value.node) == FALSE and not (suite.parent and is_shared):
                yield Skip(ALWAYS, "__test__ = False", line_of(value.node))
        if not suite.parent or is_shared or _bases(suite):
            return
        if not suite.name.startswith("Test"):
            yield described_skip(
                _NOT_COLLECTED, f"a class `{suite.name}`, which is not collected", suite.line
            )
        for method in suite.children:
            if method.name == "__init__":
                yield described_skip(
                    _NOT_COLLECTED, "an `__init__` in its class, which is then not collected", method.line
                )

    def table(self, mark: ChainLink, declaration: Declaration) -> Table | None:
        given = [
            *mark.arguments,
            *(mark.named[name] for name in ("argnames", "argvalues") if name in mark.named),
        ]
        if not mark.name.endswith("parametrize"):
            return table_in(given[0], declaration.parameters, declaration) if given else None
        return table_in(given[1], re.findall(r"\w+", text_of(given[0])), declaration) if given[1:] else None

    def modules(self, imported: Import, path: str) -> list[str]:
        module = imported.module.lstrip(".")
        stem = module.replace(".", "/")
        if dots := len(imported.module) - len(module):
            for _ in range(dots):
                path = dirname(path)
            stem = "/" + join(path, stem)
        return [join(stem, imported.member), stem.rstrip("/")] if imported.member else [stem]


def _scope_of(assignment: Node) -> Node | None:
    return assignment.parent.parent if assignment.parent else None


def _bases(suite: Declaration) -> list[str]:
    given = parts_of(field(suite.node, "superclasses"))
    return [text_of(each).rpartition(".")[2] for each in given if text_of(each) != "object"]


SYNTAX = Python(LANGUAGE)
