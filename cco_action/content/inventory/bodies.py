"""The walk through one function of Go, Rust or Java, which knows under what conditions each statement runs."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from cco_action.content.inventory.claims import Predicate, claims_of
from cco_action.content.inventory.code import STRINGS, clipped, normalised, words_of
from cco_action.content.inventory.model import Assertion, Claim, Helper, Switch, Test, skips_among
from cco_action.content.syntax import Node, line_of, parts_of, text_of

# Classes, modules, subtests or blocks inside each other. What lies deeper counts as unreadable.
MAX_NESTING = 64
# A claim repeats the claims inside it. They may add up to this many times the size of their function.
_MOST_REPEATS = 8
_SPARE_BYTES = 100_000

_IFS = {"if_statement", "if_expression"}
_LOOPS = {
    "for_statement", "enhanced_for_statement", "while_statement", "do_statement",
    "for_expression", "while_expression", "loop_expression",
}  # fmt: skip
_CLOSURES = {
    "func_literal", "closure_expression", "async_block", "function_item", "lambda_expression", "class_body",
}  # fmt: skip
_CASES = {
    "expression_case", "type_case", "communication_case", "default_case",
    "match_arm", "switch_block_statement_group", "switch_rule", "catch_clause",
}  # fmt: skip
_RETURNS = {"return_statement", "return_expression"}


class Branch(NamedTuple):
    """One side of an `if`, or a case."""

    condition: Node
    holds: bool
    body: Node
    is_if: bool = True

    def as_text(self) -> str:
        condition = self.condition
        if condition.type == "parenthesized_expression":
            condition = (parts_of(condition) or [condition])[0]
        return normalised(condition) if self.holds else f"!({normalised(condition)})"


class Place(NamedTuple):
    branches: tuple[Branch, ...] = ()
    in_loop: bool = False
    in_closure: bool = False
    is_swallowed: bool = False
    depth: int = 0

    @property
    def condition(self) -> str:
        return "&&".join(branch.as_text() for branch in self.branches)


class Body:
    """Gathers what one function checks and what can stop it. Each language says what its nodes mean."""

    def __init__(self, node: Node | None, predicate: Predicate) -> None:
        self.node = node
        self.predicate = predicate
        self.assertions: list[Assertion] = []
        self.switches: list[Switch] = []
        self.calls: set[str] = set()
        self.is_table = False
        self.is_too_deep = False
        self._returns: list[tuple[Node, Place]] = []
        self._failing: set[int] = set()  # the conditions, by position, of each `if` that is an assertion
        self._last_verdict = -1  # the position of the last assertion or skip
        self._last_call = -1
        self._room = _SPARE_BYTES + _MOST_REPEATS * len(text_of(node))

    def visit(self, node: Node, place: Place) -> bool:
        """Note what the node does. False if its insides are not to be visited."""
        raise NotImplementedError

    def is_library_assertion(self, name: str) -> bool:
        """Such a call is read as claims. Among the calls, it would pass for a helper that may check more."""
        return False

    def place_of(self, child: Node, parent: Node, place: Place) -> Place:
        """The place of a node, given that of its parent."""
        kind = parent.type
        if kind in _LOOPS:
            return place._replace(in_loop=True)
        if kind in _CLOSURES:
            return place._replace(in_closure=True)
        if kind in _CASES:
            return within(place, Branch(parent.named_children[0], True, parent, is_if=False))
        condition = parent.child_by_field_name("condition") if kind in _IFS else None
        if condition and child.start_byte >= condition.end_byte:
            holds = child == parent.child_by_field_name("consequence")
            return within(place, Branch(condition, holds, child))
        return place

    def read(self) -> None:
        todo = [(self.node, Place())] if self.node else []
        while todo and self._room > 0:
            node, place = todo.pop()
            if place.depth > MAX_NESTING:
                self.is_too_deep = True
            elif self.visit(node, place) and node.type not in STRINGS:
                if node.type in _RETURNS:
                    self._note_return(node, place)
                todo += self._children(node, place)
        self.is_too_deep |= self._room <= 0
        self.switches += self._early_returns()

    def note_call(self, node: Node, name: str) -> None:
        if not self.is_library_assertion(name):
            self.calls.add(name)
        self._last_call = max(self._last_call, node.start_byte)

    def note_claims(self, node: Node, place: Place, claims: Sequence[Claim], text: str = "") -> None:
        text = text or text_of(node)
        self._room -= len(text) + sum(len(claim.subject) for claim in claims)
        text = clipped(text)
        is_conditional = any(self.is_optional(branch) for branch in place.branches)
        self.assertions += [
            Assertion(
                subject, matcher, expected, text, line_of(node), tolerance, place.is_swallowed, is_conditional
            )
            for subject, matcher, expected, tolerance in claims
        ]
        if not place.is_swallowed:
            self._last_verdict = node.start_byte
            self.is_table |= place.in_loop

    def note_failure(self, node: Node, place: Place) -> bool:
        """A call that fails the test asserts the opposite of the `if` around it. False if there is none."""
        if not place.branches or not place.branches[-1].is_if:
            return False
        branch = place.branches[-1]
        if not place.is_swallowed:
            self._failing.add(branch.condition.start_byte)
        claims = claims_of(branch.condition, not branch.holds, self.predicate)
        shown = text_of(branch.condition) if branch.holds else f"!({text_of(branch.condition)})"
        call = text_of(node).partition("(")[0]
        outside = place._replace(branches=place.branches[:-1])
        self.note_claims(node, outside, claims, f"if {shown} {{ {call} }}")
        return True

    def note_skip(self, node: Node, place: Place, condition: str = "") -> None:
        condition = "&&".join(filter(None, (place.condition, condition)))
        self.switches.append(Switch(_under_its_condition(node, place), line_of(node), condition))
        self._last_verdict = node.start_byte

    def as_test(self, name: Node, scope: tuple[str, ...], switches: Sequence[Switch], *cases: Node) -> Test:
        return Test(
            name=text_of(name),
            scope=scope,
            line=line_of(name),
            words=words_of(*cases, self.node),
            assertions=self.assertions,
            switches=[*switches, *self.switches],
            calls=frozenset(self.calls),
            is_table=self.is_table or bool(cases),
        )

    def as_helper(self, namesake: Helper | None) -> Helper:
        """Calls are known by name alone, so overloads and other namesakes count as one helper."""
        other = namesake or Helper((), (), (), frozenset())
        skips = skips_among(self.switches)
        return Helper(
            words=[*other.words, *words_of(self.node)],
            assertions=[*other.assertions, *self.assertions],
            switches=[*other.switches, *skips],
            calls=other.calls | self.calls,
        )

    def _children(self, node: Node, place: Place) -> list[tuple[Node, Place]]:
        if node.type == "block":
            place = place._replace(depth=place.depth + 1)
        children = (child for child in reversed(node.named_children) if child.child_count)
        return [(child, self.place_of(child, node, place)) for child in children]

    def is_optional(self, branch: Branch) -> bool:
        """Not so if the other side of its `if` fails the test."""
        return branch.is_if and branch.condition.start_byte not in self._failing

    def _note_return(self, node: Node, place: Place) -> None:
        """A return is no way out if it ends a search, a closure, or a branch that has had its own verdict."""
        if place.in_loop or place.in_closure:
            return
        if place.branches and self._last_verdict >= place.branches[-1].body.start_byte:
            return
        self._returns.append((node, place))

    def _early_returns(self) -> list[Switch]:
        return [
            Switch(_under_its_condition(node, place), line_of(node), place.condition, is_return=True)
            for node, place in self._returns
            if node.end_byte <= self._last_call
        ]


_AnyBody = TypeVar("_AnyBody", bound=Body)


class FileReader:
    """Gathers the tests of one file. Each language says where they stand."""

    def __init__(self, root: Node) -> None:
        self.tests: list[Test] = []
        self.has_errors = root.has_error

    def read(self, body: _AnyBody) -> _AnyBody:
        body.read()
        self.has_errors |= body.is_too_deep
        return body


def within(place: Place, branch: Branch) -> Place:
    """A long chain of `else if` keeps only its last conditions."""
    return place._replace(branches=(*place.branches[-MAX_NESTING:], branch))


def _under_its_condition(node: Node, place: Place) -> str:
    if place.branches and place.branches[-1].is_if and place.branches[-1].holds:
        return clipped(f"if {text_of(place.branches[-1].condition)} {{ {text_of(node)} }}")
    return clipped(text_of(node))
