"""A walk through Python code that knows under which conditions each part runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.inventory.code import normalised
from cco_action.content.syntax import COMMENTS, Node, descendants, parts_of, text_of

_CATCHES_FAILURES = re.compile(r"\b(AssertionError|Exception|BaseException)\b")
_SUPPRESSES = re.compile(
    r"(suppress\(.{0,200}\b(AssertionError|Exception|BaseException)|[rR]aises\(AssertionError)\b"
)
_FAILS = re.compile(r"raise|assert\w*|fail|append")  # what is appended to a list is checked later
_OPERATORS = {"and": "&&", "or": "||", "in": " in ", "not in": " not in ", "is": "==", "is not": "!="}
# The first that a condition holds is replaced, so an operator stands before those that are a part of it.
_NEGATIONS = (
    ("==", "!="), ("!=", "=="), (" not in ", " in "), (" in ", " not in "),
    (">=", "<"), ("<=", ">"), ("<", ">="), (">", "<="),
)  # fmt: skip
_DEEPEST = 8


class Spot(NamedTuple):
    node: Node
    conditions: tuple[str, ...] = ()
    guard: Node | None = None  # the innermost `if` around it
    is_swallowed: bool = False
    is_nested: bool = False  # in a function or class inside the code that is walked


def walk(root: Node, not_into: tuple[str, ...] = ()) -> Iterator[Spot]:
    """In source order, with no recursion."""
    todo = [Spot(root)]
    while todo:
        spot = todo.pop()
        yield spot
        if spot.node.type not in not_into and spot.node.type != "string":
            todo += reversed(list(_inside(spot)))


def bare(node: Node) -> Node:
    """Without the brackets around it."""
    while node.type == "parenthesized_expression" and parts_of(node):
        node = parts_of(node)[0]
    return node


def callee(call: Node) -> str:
    """The dotted name that is called, or its last part if it is called on the result of other code."""
    function = call.child_by_field_name("function")
    names: list[str] = []
    while function and function.type == "attribute":
        names.append(text_of(function.child_by_field_name("attribute")))
        function = function.child_by_field_name("object")
    names.append(text_of(function) if function and function.type == "identifier" else "")
    return ".".join(reversed(names))


def arguments(call: Node) -> tuple[list[Node], dict[str, Node]]:
    positional, named = [], {}
    for each in parts_of(call.child_by_field_name("arguments")):
        if each.type != "keyword_argument":
            positional.append(bare(each))
        elif value := each.child_by_field_name("value"):
            named[text_of(each.child_by_field_name("name"))] = bare(value)
    return positional, named


def condition_of(node: Node | None, depth: int = 0) -> str:
    """With the operators that other languages use, which can be found in text without spaces."""
    if not node:
        return ""
    node = bare(node)
    if depth < _DEEPEST and node.type == "not_operator":
        return negated(condition_of(node.child_by_field_name("argument"), depth + 1))
    if depth >= _DEEPEST or node.type not in ("boolean_operator", "comparison_operator"):
        return normalised(node)
    pieces = []
    for child in node.children:
        if not child.is_named:
            pieces.append(_OPERATORS.get(child.type, child.type))
        elif child.type not in COMMENTS:
            piece = condition_of(child, depth + 1)
            pieces.append(f"({piece})" if "||" in piece and child.type != "boolean_operator" else piece)
    return "".join(pieces)


def negated(condition: str) -> str:
    if "&&" in condition or "||" in condition:
        return f"!({condition})"
    for one, other in _NEGATIONS:
        if one in condition:
            return condition.replace(one, other, 1)
    return condition[1:] if condition.startswith("!") else f"!{condition}"


def all_of(conditions: tuple[str, ...]) -> str:
    """Empty if they always hold."""
    real = [each for each in conditions if each not in ("", "True", "1", "!False", "!0")]
    if len(real) == 1:
        return real[0]
    return "&&".join(f"({each})" if "||" in each else each for each in real)


def _inside(spot: Spot) -> Iterator[Spot]:
    node = spot.node
    if node.type == "if_statement":
        yield from _branches(spot)
        return
    if node.type in ("function_definition", "class_definition", "lambda"):
        spot = spot._replace(is_nested=True)
    elif node.type in ("except_clause", "case_clause"):
        spot = _under(spot, f"{node.type}:{_header(node)}", None)
    swallows = node.type in ("try_statement", "with_statement") and _swallows(node)
    for child in node.named_children:
        if child.named_child_count or child.type in ("return_statement", "raise_statement"):
            is_swallowed = spot.is_swallowed or (swallows and child.type == "block")
            yield Spot(child, spot.conditions, spot.guard, is_swallowed, spot.is_nested)


def _branches(spot: Spot) -> Iterator[Spot]:
    for branch in [spot.node, *spot.node.children_by_field_name("alternative")]:
        condition = branch.child_by_field_name("condition")
        body = branch.child_by_field_name("consequence") or branch.child_by_field_name("body")
        asked = condition_of(condition)
        if condition:
            yield spot._replace(node=condition)
        if body:
            yield _under(spot, asked, condition)._replace(node=body)
        spot = _under(spot, negated(asked), None)


def _under(spot: Spot, condition: str, guard: Node | None) -> Spot:
    conditions = (*spot.conditions[-_DEEPEST:], condition) if condition else spot.conditions
    return spot._replace(conditions=conditions, guard=guard)


def _header(clause: Node) -> str:
    return "".join(normalised(each) for each in parts_of(clause) if each.type != "block")


def _swallows(node: Node) -> bool:
    if node.type == "with_statement":
        return _SUPPRESSES.search(_header(node)) is not None
    for handler in node.named_children:
        caught = _header(handler) if handler.type == "except_clause" else None
        if caught == "" or (
            caught and _CATCHES_FAILURES.search(" ".join(map(text_of, parts_of(handler)[:-1])))
        ):
            return not _fails(handler)
    return False


def _fails(handler: Node) -> bool:
    leaves = (each for each in descendants(handler, ("string", "try_statement")) if not each.child_count)
    return any(_FAILS.fullmatch(text_of(each)) for each in leaves)
