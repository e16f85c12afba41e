"""What one file declares and imports, from its language's query. It reads no function's body."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pkgutil import get_data
from typing import NamedTuple

from tree_sitter import Query, QueryCursor

from cco_action.content.counting import grouped
from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS
from cco_action.content.inventory.code import clipped, unquoted
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.nodes import ChainLink, dotted, field, syntax_of
from cco_action.content.reparsing import ParsedVersion, parse_version
from cco_action.content.syntax import COMMENTS, Node, grammar, line_of, text_of
from cco_action.text import encode

_DEEPEST_SUITE = 32
_DECLARED = ("call", "definition", "function", "suite")  # the captures that hold a whole declaration
Captures = Mapping[str, Sequence[Node]]


class Import(NamedTuple):
    """One imported module or name, as it is written."""

    module: str
    member: str = ""
    alias: str = ""


class Outline:
    """One parsed file: its tests, suites, helpers, constants and imports."""

    def __init__(self, path: str, text: str, other_version: "Outline | None" = None) -> None:
        """Another version of the same file makes the parsing quicker."""
        self.path = path
        self.text = text
        self.syntax = syntax_of(path)
        grammar_name = self.syntax.language.grammars[path.rpartition(".")[2]]
        self._parsed: ParsedVersion = parse_version(
            grammar_name, encode(self.syntax.parsable(text)), other_version._parsed if other_version else None
        )
        root = self._parsed.tree.root_node
        self.source = encode(text)
        self.has_errors = root.has_error
        self.root = Declaration(self, None, root, body_node=root)
        self.declarations: list[Declaration] = []
        self.imports: list[Import] = []
        self.definitions: list[tuple[str, Node]] = []  # constants, fields and types
        self.walks_in_progress: list[Declaration] = []
        self._values: dict[str, Node] = {}

        found: list[tuple[Node, Captures]] = []
        captures: Captures
        for _, captures in QueryCursor(_query(self.syntax.language.name, grammar_name)).matches(root):
            if "module" in captures:
                self.imports.append(
                    Import(*(unquoted(text_of(_first(captures, name))) for name in Import._fields))
                )
            else:
                found.append((next(captures[name][0] for name in _DECLARED if name in captures), captures))
        around = [self.root]
        for node, captures in sorted(found, key=_outermost_first):
            while node.start_byte >= around[-1].end and around[1:]:
                around.pop()
            self._add(node, captures, around)
        for each in self.declarations:
            each.kind = self.syntax.kind_of(each)

    def _add(self, node: Node, captures: Captures, around: list[Declaration]) -> None:
        """Adds what the query found to the outline. What stands in a function is a part of its body, unless it
        is a test that the function declares."""
        parent, declaration = around[-1], None
        if "call" in captures:
            is_the_same_chain = node.start_byte == parent.start and parent.parent
            if not is_the_same_chain and (
                parent.kind in ("suite", "helper") or self.syntax.language.has_subtests
            ):
                declaration = self._declared_by_call(node, parent)
        elif "definition" in captures and not parent.is_function:
            self.definitions.append((text_of(captures["name"][0]), node))
            self._values[self.definitions[-1][0]] = node
        elif not parent.is_function:
            declaration = self._defined(node, captures, parent)
        if declaration and (len(around) <= _DEEPEST_SUITE or declaration.kind == "test"):
            parent.children.append(declaration)
            self.declarations.append(declaration)
            if len(around) <= _DEEPEST_SUITE + 1:
                around.append(declaration)

    def _defined(self, node: Node, captures: Captures, parent: Declaration) -> Declaration:
        name, owner = captures["name"][0], _first(captures, "owner")
        declaration = Declaration(
            self,
            parent,
            node,
            name=text_of(name),
            name_node=name,
            body_node=_first(captures, "body"),
            parameters_node=_first(captures, "parameters"),
            mark_nodes=self._marks_of(node) if self.syntax.mark_types else (),
            owner=self.syntax.last_name(owner) if owner else "",
            is_function="function" in captures,
        )
        if declaration.is_function:
            marks = (" ".join(text_of(mark)[:200].split()) for mark in declaration.mark_nodes)
            declaration.kind = self.syntax.kind_by_head("\n".join([*marks, declaration.name])) or "helper"
        return declaration

    def _marks_of(self, node: Node) -> list[Node]:
        """A declaration's decorators or attributes. A grammar puts them before the node, or among its first
        children."""
        marks: list[Node] = []
        earlier = node.prev_named_sibling
        while earlier and (earlier.type in self.syntax.mark_types or earlier.type in COMMENTS):
            marks.insert(0, earlier)
            earlier = earlier.prev_named_sibling
        for child in node.named_children:
            if child.type in ("modifiers", "attribute_list"):
                marks += child.named_children
        return [mark for mark in marks if mark.type in self.syntax.mark_types]

    def _declared_by_call(self, call: Node, parent: Declaration) -> Declaration | None:
        chain = self.syntax.declaring_chain(call, self)
        kind = self.syntax.kind_by_head(f"{dotted(chain)}(") if chain else None
        if not kind:
            return None
        last = chain[-1]
        functions = [each for each in last.arguments if self.syntax.role(each) == "function"]
        rest = [
            each
            for each in last.arguments[1:]
            if self.syntax.role(each) != "literal" and each.type != "number"
        ]
        function = next(iter(functions or rest[-1:]), None)
        title = last.named.get("name") or next(iter(last.arguments), call)
        if title not in functions:
            name = " ".join(unquoted(text_of(title)).split())
        elif kind == "hook":
            name = last.name
        else:
            name = clipped(text_of(title))
        body, parameters = function, None  # the function may be given by its name
        if functions:
            body, parameters = field(functions[0], "body"), field(functions[0], "parameters", "parameter")
        declaration = Declaration(
            self,
            parent,
            call,
            name=name,
            name_node=title,
            body_node=body,
            parameters_node=parameters,
            chain=chain,
            is_function=kind != "suite",
        )
        declaration.kind = kind
        return declaration

    def value_of(self, name: str) -> Node | None:
        """The value of one of the file's constants."""
        value = field(self._values[name], "right", "value") if name in self._values else None
        return self.syntax.unwrapped(value) if value else None

    @cached_property
    def aliases(self) -> set[str]:
        return {each.alias for each in self.imports}

    @cached_property
    def imported_names(self) -> dict[str, list[str]]:
        """What each name that an import gives stands for, as the parts of a dotted name."""
        found = {}
        for module, member, alias in self.imports:
            if member or alias:
                parts = module.removeprefix("node:").removesuffix("/strict").rpartition("/")[2].split(".")
                found[alias or member] = [*parts, member] if member else parts
        return found

    @cached_property
    def helpers(self) -> dict[str, list[Declaration]]:
        """The file's helpers by name. Calls are known by name alone, so overloads count as one helper."""
        named = (
            each
            for each in self.declarations
            if each.kind == "helper" or (each.kind == "hook" and not each.chain)
        )
        return grouped(named, lambda each: each.name)

    @cached_property
    def tests(self) -> list[Declaration]:
        return [each for each in self.declarations if each.kind == "test"]

    @cached_property
    def inheriting_classes(self) -> list[Declaration]:
        """The classes that only inherit their tests. Each is tracked as one test, which stands for them all."""
        pattern = re.compile(self.syntax.language.inheriting_class)
        suites = (each for each in self.declarations if each.kind == "suite" and not each.chain)
        childless = (each for each in suites if all(child.kind != "test" for child in each.children))
        found = (each for each in childless if pattern.search(each.text[:400]))
        return [each for each in found if len(re.findall(rf"\b{re.escape(each.name)}\b", self.text)) == 1]

    @cached_property
    def name_counts(self) -> Counter[str]:
        return Counter(test.name for test in self.tests)

    @cached_property
    def _focused(self) -> dict[Declaration, ChainLink]:
        effect = self.syntax.effect_of_mark
        return {
            each: mark
            for each in self.declarations
            for mark in (self.syntax.marks(each) if each.chain else ())
            if "focus" in (effect(mark.name), *(effect(f"{name}=") for name in mark.named))
        }

    def skips_by_focus(self, test: Declaration) -> Iterator[Skip]:
        if self._focused and self._focused.keys().isdisjoint([test, *test.ancestors]):
            line = line_of(next(iter(self._focused)).node)
            yield described_skip(ALWAYS, f"to give way to the focused test on line {line}", line)


def _outermost_first(found: tuple[Node, Captures]) -> tuple[int, int, bool]:
    node, captures = found
    return node.start_byte, -node.end_byte, "definition" not in captures


def _first(captures: Captures, name: str) -> Node | None:
    return captures[name][0] if name in captures else None


@cache
def _query(language: str, grammar_name: str) -> Query:
    files = ["outline.scm"]
    if grammar_name in ("typescript", "tsx"):
        files.append("typescript.scm")
    sources = (get_data(f"{__package__}.languages.{language}", name) or b"" for name in files)
    return Query(grammar(grammar_name), b"\n".join(sources).decode())
