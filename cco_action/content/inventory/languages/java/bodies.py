"""What one Java method checks and assumes."""

import re

from cco_action.content.inventory.bodies import Body, Place
from cco_action.content.inventory.claims import claims_of
from cco_action.content.inventory.code import STRINGS, last_name, normalised, words_of
from cco_action.content.inventory.languages.java.assertions import (
    Call,
    call_of,
    chain_claims,
    is_known_assertion,
    name_of,
    predicate,
)
from cco_action.content.inventory.model import Claim, Matcher
from cco_action.content.syntax import Node, parts_of, text_of

_CATCHES_FAILURES = {"AssertionError", "AssertionFailedError", "Error", "Throwable"}
_HANDLES_A_FAILURE = re.compile(r"\b(throw|fail|assert\w*)\b|[^=!<>]=[^=]|\.(add|set|complete)\w*\(")


class JavaBody(Body):
    def __init__(self, node: Node | None) -> None:
        super().__init__(node, predicate)
        self._chained: set[Node] = set()  # the calls that were read as part of a longer chain

    def visit(self, node: Node, place: Place) -> bool:
        if node.type == "method_invocation":
            self._visit_call(node, place)
        elif node.type == "method_reference":
            self.note_call(node, last_name(node))
        elif node.type == "assert_statement" and node.named_child_count:
            self.note_claims(node, place, claims_of(node.named_children[0], True, predicate))
        return True

    def is_library_assertion(self, name: str) -> bool:
        return is_known_assertion(name)

    def place_of(self, child: Node, parent: Node, place: Place) -> Place:
        if parent.type == "argument_list":
            return place._replace(depth=place.depth + 1)
        if parent.type.startswith("try_") and child.type == "block" and any(map(_swallows, parent.children)):
            return place._replace(is_swallowed=True)
        return super().place_of(child, parent, place)

    def _visit_call(self, node: Node, place: Place) -> None:
        name = name_of(node)
        self.note_call(node, name)
        if node in self._chained:
            return
        chain = self._chain(node)
        assumptions = [call for call in chain if re.match(r"assum(e|ing)[A-Z]|abort$", call.name)]
        if assumptions and (assumptions[0].name != "abort" or _is_static(node)):
            self.note_skip(node, place, _unmet(assumptions[0]))
        elif name == "fail" and _is_static(node):
            self._visit_failure(node, place)
        elif claims := chain_claims(chain):
            self.note_claims(node, place, claims)

    def _visit_failure(self, node: Node, place: Place) -> None:
        """In a catch, `fail` says no more than the exception would have."""
        in_catch = bool(place.branches) and place.branches[-1].body.type == "catch_clause"
        if not in_catch and not self.note_failure(node, place):
            self.note_claims(node, place, [Claim("fail", Matcher.RAISES)])

    def _chain(self, last: Node) -> list[Call]:
        chain = []
        node: Node | None = last
        while node and node.type == "method_invocation":
            self._chained.add(node)
            chain.append(call_of(node))
            node = node.child_by_field_name("object")
        return chain[::-1]


def _swallows(clause: Node) -> bool:
    """A failed assertion is an Error, so catching Exception hides none."""
    if clause.type != "catch_clause" or _CATCHES_FAILURES.isdisjoint(words_of(*parts_of(clause)[:1])):
        return False
    handler = clause.child_by_field_name("body")
    return not _HANDLES_A_FAILURE.search(re.sub(r'"[^"]*"|//.*', "", text_of(handler)))


def _is_static(call: Node) -> bool:
    owner = call.child_by_field_name("object")
    return owner is None or last_name(owner).startswith(("Assert", "Assum"))


def _unmet(assumption: Call) -> str:
    """When an assumption stops its test. Empty if it always does."""
    conditions = [node for node in assumption.arguments if node.type not in STRINGS]
    condition = normalised(conditions[0]) if conditions else ""
    is_never_met = (assumption.name, condition) in (("assumeTrue", "false"), ("assumeFalse", "true"))
    if assumption.name == "abort" or is_never_met:
        return ""
    return condition if assumption.name == "assumeFalse" else f"!({condition})"
