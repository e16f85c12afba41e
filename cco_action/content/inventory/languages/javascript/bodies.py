"""What one function asserts and calls, and where it gives up early."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from cco_action.content.inventory.code import words_of
from cco_action.content.inventory.languages.javascript.assertions import assertion_of, guard_of
from cco_action.content.inventory.languages.javascript.nodes import (
    FUNCTIONS,
    arguments_of,
    branches,
    chain_of,
    condition_of,
    operator_of,
)
from cco_action.content.inventory.model import Assertion, Helper, Switch
from cco_action.content.syntax import Node, descendants, line_of, parts_of, text_of

# A handler or a branch with one of these can still fail the test.
_FAILS = re.compile(r"\b(throw|expect\w*|assert\w*|fail|reject)\b|\bdone\(\w|\.push\(|\w = \w")
_FAILS_OUTRIGHT = re.compile(r"\b(throw|fail|unreachable)\b")
_CAUGHT = "an error"  # the condition of a `catch`
_CONTEXTS = {"this", "t", "ctx", "context", "test", "task"}

# Most functions of a changed file are the same in both states, so each is read once, and kept with its line.
_read_before: dict[bytes, tuple[int, Helper]] = {}
_MOST_REMEMBERED = 4096


class _Place(NamedTuple):
    condition: str = ""  # the innermost that must hold for the code to run
    is_swallowed: bool = False
    is_nested: bool = False  # in a function within the one that is read


def read_body(function: Node | None) -> Helper:
    if not function:
        return Helper([], [], [], frozenset())
    key = sha256(function.text or b"").digest()
    if key not in _read_before:
        if len(_read_before) >= _MOST_REMEMBERED:
            _read_before.clear()
        _read_before[key] = line_of(function), _read(function)
    line, found = _read_before[key]
    shift = line_of(function) - line
    return found._replace(
        assertions=[each._replace(line=each.line + shift) for each in found.assertions],
        switches=[each._replace(line=each.line + shift) for each in found.switches],
    )


def _read(function: Node) -> Helper:
    body = function.child_by_field_name("body") or function
    reader = _Reader()
    todo = [(body, _Place())]
    while todo:
        todo += reversed(list(reader.visit(*todo.pop())))
    if body.type == "identifier":
        reader.calls.add(text_of(body))
    returns = [switch for switch, end in reader.returns if end <= reader.last_call]
    return Helper(words_of(body), reader.assertions, reader.skips + returns, frozenset(reader.calls))


class _Reader:
    def __init__(self) -> None:
        self.assertions: list[Assertion] = []
        self.skips: list[Switch] = []
        self.returns: list[tuple[Switch, int]] = []  # with the byte at which each ends
        self.calls: set[str] = set()
        self.last_call = 0

    def visit(self, node: Node, place: _Place) -> Iterator[tuple[Node, _Place]]:
        kind = node.type
        if kind in ("call_expression", "expression_statement") and self._asserts(node, place):
            return
        if kind == "if_statement":
            yield from self._branches(node, place)
            return
        if kind == "call_expression":
            place = self._call(node, place)
        elif kind == "return_statement" and not place.is_nested:
            text = f"if ({place.condition}) return" if place.condition else "return"
            if not self._is_asserted(place.condition):
                self.returns.append(
                    (Switch(text, line_of(node), place.condition, is_return=True), node.end_byte)
                )
        elif kind in FUNCTIONS:
            place = place._replace(is_nested=True)
        elif kind == "catch_clause":
            place = place._replace(condition=_CAUGHT)
        for child in node.named_children:
            if child.named_child_count or child.type == "return_statement":
                yield child, _within(node, child, place)

    def _asserts(self, node: Node, place: _Place) -> bool:
        if node.type == "expression_statement":  # only for chai's `expect(a).to.be.true`, which is no call
            node = node.children[0]
            if node.type != "member_expression":
                return False
        assertion = assertion_of(node)
        if not assertion:
            return False
        self._add(assertion, place)
        self.calls.update(
            _name_called(each) for each in (node, *descendants(node)) if each.type == "call_expression"
        )
        self.last_call = node.start_byte
        return True

    def _add(self, assertion: Assertion, place: _Place) -> None:
        is_conditional = place.condition not in ("", _CAUGHT) and not self._is_asserted(place.condition)
        self.assertions.append(
            assertion._replace(is_swallowed=place.is_swallowed, is_conditional=is_conditional)
        )

    def _is_asserted(self, condition: str) -> bool:
        """TypeScript needs an `if` to narrow a type, even right after an assertion of the same thing."""
        operands = re.split(r"[!=]==?|&&|\|\||[<>]=?|instanceof|typeof|!\(?", condition)
        recent = {each.subject for each in self.assertions[-10:] if not each.is_conditional}
        return any(operand in recent for operand in operands if operand)

    def _branches(self, statement: Node, place: _Place) -> Iterator[tuple[Node, _Place]]:
        condition = statement.child_by_field_name("condition")
        if condition:
            yield condition, place
        if not place.is_nested and (guard := guard_of(statement)):
            self._add(guard, place)
        alternative = statement.child_by_field_name("alternative")
        fails_otherwise = alternative is not None and _FAILS_OUTRIGHT.search(_start_of(alternative))
        for branch, _ in branches(statement):
            if fails_otherwise:
                yield branch, place
            else:
                yield branch, place._replace(condition=condition_of(condition, negated=branch == alternative))

    def _call(self, call: Node, place: _Place) -> _Place:
        name = _name_called(call)
        self.calls.add(name)
        self.last_call = max(self.last_call, call.start_byte)
        if name in ("skip", "todo", "fixme", "pending") and (skip := _skip(call, place)):
            self.skips.append(skip)
        if name == "catch" and all(each.type in FUNCTIONS and _swallows(each) for each in arguments_of(call)):
            return place._replace(is_swallowed=True)
        return place


def _within(parent: Node, child: Node, place: _Place) -> _Place:
    if parent.type == "try_statement" and child == parent.child_by_field_name("body"):
        handler = parent.child_by_field_name("handler")
        if handler and _swallows(handler):
            return place._replace(is_swallowed=True)
    elif parent.type == "ternary_expression" or (
        parent.type == "binary_expression" and operator_of(parent) in ("&&", "||")
    ):
        left = parts_of(parent)[0]
        if child.type == "call_expression" and child != left:
            return place._replace(condition=_start_of(left))
    return place


def _swallows(handler: Node) -> bool:
    return not _FAILS.search(re.sub(r"//.*|(['\"`]).*?\1", "", _start_of(handler)))


def _start_of(node: Node) -> str:
    return text_of(node)[:1000]


def _skip(call: Node, place: _Place) -> Switch | None:
    """`this.skip()`, `t.todo()`, or vitest's `skip(onWindows)`."""
    chain = chain_of(call)
    if len(chain) != 1 and not (len(chain) == 2 and chain[0].name in _CONTEXTS):
        return None
    conditions = [condition_of(each) for each in chain[-1].arguments[:1] if "string" not in each.type]
    condition = "&&".join(each for each in (place.condition, *conditions) if each not in ("", "true"))
    return Switch(text_of(call), line_of(call), condition)


def _name_called(call: Node) -> str:
    callee = call.child_by_field_name("function")
    if callee and callee.type == "await_expression":  # how the grammar reads `await f<T>()`
        callee = callee.named_children[-1]
    if callee and callee.type == "identifier":
        return text_of(callee)
    return text_of(callee.child_by_field_name("property")) if callee else ""
