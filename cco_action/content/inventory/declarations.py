"""A test, or a file, suite, hook or helper around it. Its body is read only when someone asks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from cco_action.content.inventory.bodies import Body, CallSite, Mock, Retry, Skip
from cco_action.content.inventory.claims import ALWAYS
from cco_action.content.inventory.code import Code, words
from cco_action.content.inventory.languages.record import DeclarationKind
from cco_action.content.inventory.nodes import ChainLink, field
from cco_action.content.inventory.tables import Table, TableRow
from cco_action.content.inventory.variables import Variables
from cco_action.content.inventory.walker import Walker
from cco_action.content.syntax import Node, line_of, parts_of
from cco_action.text import decode

if TYPE_CHECKING:
    from cco_action.content.inventory.outline import Outline

_CALLED = re.compile(r"\b(\w+)!?(?:<[\w\s,.<>]*>)?\(")
_ASSIGNED = re.compile(r"(?<!\w)(\w+) ?(?:[-+*/|:]?=(?![=>])|\+\+|--)")
_DEEPEST_WALK = 2  # walks that wait for each other, on Python's stack
_LONGEST_QUOTE = 1000


class Declaration:
    """A file, suite, test, hook or helper in an outline, with what is known of its body and its surroundings."""

    def __init__(
        self,
        outline: "Outline",
        parent: "Declaration | None",
        node: Node,
        *,
        name: str = "",
        name_node: Node | None = None,
        body_node: Node | None = None,
        parameters_node: Node | None = None,
        mark_nodes: Sequence[Node] = (),
        chain: Sequence[ChainLink] = (),
        owner: str = "",
        is_function: bool = False,
    ) -> None:
        self.outline = outline
        self.syntax = outline.syntax
        self.parent = parent
        self.node = node
        self.name = name
        self.line = line_of(name_node or node)
        self.name_position = (name_node or node).start_byte
        self._name_node = name_node
        self.body_node = body_node
        self._parameters_node = parameters_node
        self.mark_nodes = mark_nodes
        self.chain = chain  # of the call that declares it, if a call does
        self.owner = owner  # the type that a method of Go belongs to
        self.is_function = is_function
        self.kind: DeclarationKind = "suite"
        self.start = min([node.start_byte, *(mark.start_byte for mark in mark_nodes[:1])])
        self.end = node.end_byte
        self._is_under_way = False
        self.children: list[Declaration] = []
        self.local_helpers: dict[str, Declaration] = {}

    @cached_property
    def ancestors(self) -> list["Declaration"]:
        """The declarations around it, from the file inwards."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """The names of the classes, suites and tests around it, from the outermost."""
        around = [each.name for each in self.ancestors[1:] if each.kind in ("suite", "test")]
        parents_owner = self.parent.owner if self.parent else ""
        return tuple(name for name in (parents_owner, *around, self.owner) if name)

    @property
    def source(self) -> bytes:
        return self.outline.source[self.start : self.end]

    def quote(self, node: Node) -> str:
        """The start of a node as it is written, for a message."""
        return self.outline.source[node.start_byte : node.end_byte][:_LONGEST_QUOTE].decode(errors="ignore")

    @cached_property
    def text(self) -> str:
        """Its source with its marks, and without the declarations inside it."""
        return self.text_without([(child.start, child.end) for child in self.children], self.start)

    @property
    def text_without_name(self) -> str:
        """What stays the same when it is only renamed."""
        name = self._name_node
        if not name or (name.child_count and self.syntax.role(name) != "literal"):
            return self.text  # it has code in place of a name, as RSpec's `it { ... }` does
        spans = [(name.start_byte, name.end_byte), *((child.start, child.end) for child in self.children)]
        return self.text_without(spans, self.start)

    def text_without(self, spans: Sequence[tuple[int, int]], start: int, end: int | None = None) -> str:
        end = self.end if end is None else end
        inside = sorted(span for span in spans if start <= span[0] < end)
        pieces = []
        for span_start, span_end in [*inside, (end, end)]:
            pieces.append(self.outline.source[start:span_start])
            start = max(start, span_end)
        return decode(b" ".join(pieces))

    @cached_property
    def code(self) -> Code:
        """The tokens of its body alone, so that a test is known again under another name."""
        return self.code_without([])

    @cached_property
    def sorted_checks(self) -> list[tuple[int, int]]:
        return sorted(self.body.checks)

    @cached_property
    def code_without_tables(self) -> Code:
        tables = (each.node for each in self.body.tables if each.node != self.node)
        return self.code_without([(node.start_byte, node.end_byte) for node in tables])

    def code_without(self, spans: Sequence[tuple[int, int]], end: int | None = None) -> Code:
        if not self.body_node:
            return ()
        first = self.body_node.named_child(0) if self.body_node.named_child_count else None
        if first and [self.syntax.role(each) for each in first.children] == ["literal"]:  # a docstring
            spans = [*spans, (first.start_byte, first.end_byte)]
        spans = [*spans, *((child.start, child.end) for child in self.children)]
        start = self.body_node.start_byte
        return self.syntax.tokens(self.text_without(spans, start, max(start, end or self.body_node.end_byte)))

    @cached_property
    def words(self) -> set[str]:
        return words(self.text)

    @cached_property
    def calls(self) -> set[str]:
        """The last name of each function that it calls."""
        start = self.body_node.start_byte if self.body_node else self.end
        return set(_CALLED.findall(self.text_without([], start)))

    @cached_property
    def parameters(self) -> list[str]:
        return [name for name in self.syntax.names_in(self._parameters_node) if name not in ("self", "cls")]

    @cached_property
    def variables(self) -> Variables:
        variables = Variables(self)
        variables.declare(self.parameters, 0)
        return variables

    @cached_property
    def body(self) -> Body:
        self._is_under_way = True
        walker = Walker(self)
        if self.kind == "test" or self.mark_nodes:  # a parameter may name a fixture
            walker.body.calls += [
                CallSite(ChainLink(name, self.node)) for name in self.parameters if not self.chain
            ]
        body = walker.walk(self.body_node)
        self._is_under_way = False
        return body

    def walk_unless_under_way(self) -> bool:
        """Walks its body, and returns whether its variables are now known. They are not if it is being walked
        already, as helpers and hooks can ask about each other in a circle."""
        in_progress = self.outline.walks_in_progress
        if self._is_under_way or len(in_progress) > _DEEPEST_WALK:
            return False
        in_progress.append(self)
        is_walked = self.body is not None
        in_progress.pop()
        return is_walked

    @cached_property
    def assignment_counts(self) -> Counter[str]:
        """How often each name is assigned in it, also by the tests and hooks inside it."""
        return Counter(_ASSIGNED.findall(decode(self.source)))

    @property
    def is_lazy_value(self) -> bool:
        """Whether it is RSpec's `let` or `subject`, which gives a name its value on first use."""
        return self.kind == "hook" and bool(self.chain) and self.chain[0].name.startswith(("let", "subject"))

    @cached_property
    def defaults(self) -> dict[str, Code]:
        """The default values of its parameters."""
        given = (
            (self.syntax.names_in(each), field(each, "value", "right"))
            for each in parts_of(self._parameters_node)
        )
        return {names[0]: self.syntax.code(value) for names, value in given if names and value}

    def add_local_helper(self, name: str, function: Node) -> None:
        helper = Declaration(
            self.outline,
            self,
            function,
            name=name,
            body_node=field(function, "body"),
            parameters_node=field(function, "parameters", "parameter"),
            is_function=True,
        )
        helper.kind = "helper"
        self.local_helpers[name] = helper

    @cached_property
    def hooks(self) -> list["Declaration"]:
        return [child for child in self.children if child.kind == "hook"]

    @cached_property
    def last_of_each_name(self) -> dict[str, "Declaration"]:
        return {child.name: child for child in self.children}

    def hooks_before(self) -> Iterator["Declaration"]:
        """The hooks that run before this test."""
        for around in self.ancestors:
            yield from (hook for hook in around.hooks if hook.owner == self.owner)

    @cached_property
    def outer_skips(self) -> list[Skip]:
        """All that turns it off, other than a hook, the focus, and its own marks and body."""
        skips = list(self.syntax.implicit_skips(self))
        if not self.parent:
            return skips
        around = self.parent.body
        is_in_order = self.parent.is_function
        skips += [
            each for each in around.skips if each.position < self.start or not (each.is_return or is_in_order)
        ]
        if condition := around.conditions.get(self.node.id):
            skips.append(condition)
        return [*self.parent.outer_skips, *(each._replace(position=0) for each in skips)]

    @cached_property
    def skips(self) -> list[Skip]:
        in_hooks = (each for hook in self.hooks_before() for each in hook.body.skips if self.kind != "hook")
        return [*self.outer_skips, *in_hooks, *self.body.skips, *self.outline.skips_by_focus(self)]

    @property
    def outer_mocks(self) -> list[Mock]:
        return [mock for each in (*self.ancestors, *self.hooks_before()) for mock in each.body.mocks]

    @property
    def outer_retries(self) -> list[Retry]:
        return [retry for each in (*self.ancestors, *self.hooks_before()) for retry in each.body.retries]

    @cached_property
    def outer_tables(self) -> list[Table | None]:
        """The tables of the suites and loops around it. None stands for one whose rows the text does not give."""
        if not self.parent:
            return []
        around = self.parent.body
        own: list[Table | None] = []
        if around.is_table and not self.parent.is_function:
            own = [*around.tables] or [None]
        return [*self.parent.outer_tables, *own, *around.tables_around.get(self.node.id, [])]

    @property
    def is_table(self) -> bool:
        return self.body.is_table or bool(self.outer_tables)

    @cached_property
    def rows(self) -> list[TableRow]:
        return [row for table in (*self.body.tables, *self.outer_tables) if table for row in table.rows]

    @property
    def has_a_title(self) -> bool:
        """Whether it has a name of its own. RSpec's `it { ... }` has none, and goes by its text."""
        if not self.chain:
            return True
        first_argument = next(iter(self.chain[-1].arguments), self.node)
        return self.syntax.role(first_argument) != "function"

    @property
    def is_empty(self) -> bool:
        return not self.children and all(token == "pass" or not token[-1].isalnum() for token in self.code)

    @property
    def is_disabled(self) -> bool:
        return any(skip.condition == ALWAYS for skip in self.skips)
