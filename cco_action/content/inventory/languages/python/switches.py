"""What turns a Python test off: marks, decorators and calls, under whatever name the file gives them."""

import re
from collections.abc import Iterator

from cco_action.content.inventory.code import normalised, unquoted, words_of
from cco_action.content.inventory.languages.python.nodes import (
    Spot,
    all_of,
    arguments,
    bare,
    callee,
    condition_of,
    negated,
    walk,
)
from cco_action.content.inventory.model import Switch
from cco_action.content.syntax import Node, line_of, parts_of, text_of

_ALWAYS = {"skip", "expectedFailure"}
_IF = {"skipif", "skipIf", "xfail"}
# A project's own decorator, which another file defines.
_SKIPS_BY_NAME = re.compile(r"(skip|xfail)(_|[A-Z])")
_STOPS = re.compile(
    r"(_?pytest\.(\w+\.)?(skip|xfail|exit)|.*\.skipTest|(.*\.)?SkipTest|pytest\.skip\.Exception)"
)
_NEVER = ("False", "0", "!True")
_MOST_HOPS = 5


class Names:
    """What the file's imports and top-level assignments stand for."""

    def __init__(self, root: Node) -> None:
        self._imported: dict[str, str] = {}
        self._assigned: dict[str, Node] = {}
        for spot in walk(root, not_into=("function_definition", "class_definition", "assignment", "call")):
            if spot.node.type in ("import_statement", "import_from_statement"):
                self._note_import(spot.node)
            elif spot.node.type == "assignment" and (value := spot.node.child_by_field_name("right")):
                self._assigned[text_of(spot.node.child_by_field_name("left"))] = bare(value)

    def value(self, node: Node) -> Node:
        for _ in range(_MOST_HOPS):
            if node.type == "identifier":
                node = self._assigned.get(text_of(node), node)
        return node

    def full(self, dotted: str) -> str:
        for _ in range(_MOST_HOPS):
            first, dot, rest = dotted.partition(".")
            value = self._assigned.get(first)
            if not value or value.type not in ("identifier", "attribute"):
                break
            dotted = text_of(value) + dot + rest
        first, dot, rest = dotted.partition(".")
        return self._imported.get(first, first) + dot + rest

    def _note_import(self, statement: Node) -> None:
        module = text_of(statement.child_by_field_name("module_name"))
        for each in statement.children_by_field_name("name"):
            name = text_of(each.child_by_field_name("name") or each)
            alias = text_of(each.child_by_field_name("alias")) or name
            self._imported[alias] = f"{module}.{name}" if module else name


def marks(written: Node, names: Names) -> Iterator[Switch]:
    """From a decorator, or from a value of `pytestmark` or `marks=`, which can be a list."""
    value = names.value(written)
    for each in parts_of(value) if value.type in ("list", "tuple") else [value]:
        condition = _mark_condition(names.value(each), names)
        if condition is not None and condition not in _NEVER:
            shown = each if value.type in ("list", "tuple") else written
            yield Switch(text_of(shown)[:400], line_of(written), all_of((condition,)))


def marked_rows(table: Node, names: Names) -> Iterator[Switch]:
    for spot in walk(table):
        if spot.node.type == "call" and callee(spot.node).endswith("param"):
            given, named = arguments(spot.node)
            for switch in marks(named["marks"], names) if "marks" in named else ():
                yield switch._replace(condition=switch.condition or "row", case=tuple(words_of(*given)))


def stops_at(spot: Spot, names: Names) -> Iterator[Switch]:
    """A call or a `raise` that ends the test as skipped."""
    node, conditions = spot.node, spot.conditions
    if node.type == "call":
        name = names.full(callee(node))
    elif node.type == "raise_statement" and parts_of(node) and parts_of(node)[0].type != "call":
        name = names.full(text_of(parts_of(node)[0]))
    else:
        return
    if name.endswith(("add_marker", "applymarker")):
        for mark in arguments(node)[0][:1]:
            for switch in marks(mark, names):
                yield switch._replace(condition=all_of((*conditions, switch.condition)))
        return
    if name.endswith("importorskip"):
        conditions += tuple(f"missing:{unquoted(each)}" for each in arguments(node)[0][:1])
    elif not _STOPS.fullmatch(name):
        return
    if spot.is_nested:
        conditions += ("called",)
    yield Switch(text_of(node)[:400], line_of(node), all_of(conditions))


def _mark_condition(mark: Node, names: Names) -> str | None:
    """None if it turns nothing off, and empty if it always does."""
    is_call = mark.type == "call"
    name = names.full(callee(mark) if is_call else text_of(mark)).rpartition(".")[2]
    given, named = arguments(mark) if is_call else ([], {})
    asked = named.get("condition") or next(iter(given), None)
    if name in _ALWAYS or (name in _IF and not asked):
        return ""
    if name in _IF and asked:
        return condition_of(names.value(asked))
    if name == "skipUnless" and asked:
        return negated(condition_of(names.value(asked))).replace("!False", "")
    if name == "parametrize" and given[1:] and normalised(names.value(given[1])) in ("[]", "()"):
        return ""
    return name if _SKIPS_BY_NAME.match(name) else None
