"""What one Rust function checks, also inside macros."""

import re
from collections.abc import Sequence

from cco_action.content.inventory.bodies import Body, Branch, Place, within
from cco_action.content.inventory.code import last_name, normalised
from cco_action.content.inventory.languages.rust.assertions import (
    IS_ERROR,
    call_parts,
    is_known_macro,
    macro_claims,
    predicate,
)
from cco_action.content.inventory.model import Claim, Matcher
from cco_action.content.syntax import Node, text_of

_LONGEST_TRACED = 1000  # bytes, since a value is copied into each claim on it
_DEADLINE = re.compile(r"\(\s*((\w+::)*Instant::now|\w+\.elapsed)\(\)\s*<")
_FAILURES = {"panic", "unreachable"}


class RustBody(Body):
    def __init__(self, node: Node | None) -> None:
        super().__init__(node, predicate)
        self._values: dict[str, str] = {}  # the call that each immutable variable holds the result of

    def visit(self, node: Node, place: Place) -> bool:
        if node.type == "macro_invocation":
            self._visit_macro(node, last_name(node.child_by_field_name("macro")), node.children[-1], place)
        elif node.type == "token_tree":
            self._visit_tokens(node, place)
        elif node.type == "call_expression":
            self._visit_call(node, place)
        elif node.type == "let_declaration":
            self._note_variable(node)
        elif node.type == "return_expression":
            return not re.match(r"return\s+Err\b", text_of(node))  # that fails the test
        return True

    def is_library_assertion(self, name: str) -> bool:
        return is_known_macro(name) or name in ("expect", "expect_err")

    def place_of(self, child: Node, parent: Node, place: Place) -> Place:
        if parent.type == "token_tree":
            return place._replace(depth=place.depth + 1)
        if parent.type == "let_declaration" and child == parent.child_by_field_name("alternative"):
            return within(place, Branch(parent.child_by_field_name("value") or parent, False, child))
        if parent.type == "let_declaration" and _ignores_a_panic(parent):
            return place._replace(is_swallowed=True)
        return super().place_of(child, parent, place)

    def note_claims(self, node: Node, place: Place, claims: Sequence[Claim], text: str = "") -> None:
        super().note_claims(
            node, place, [each._replace(subject=self._traced(each.subject)) for each in claims], text
        )

    def _traced(self, code: str) -> str:
        """A claim on a variable is about the call that gave it, so that naming a result changes nothing."""
        name, dot, rest = code.partition(".")
        return self._values.get(name, name) + dot + rest

    def _note_variable(self, declaration: Node) -> None:
        name = text_of(declaration.child_by_field_name("pattern"))
        value = declaration.child_by_field_name("value")
        is_mutable = any(child.type == "mutable_specifier" for child in declaration.children)
        is_call = value is not None and value.type == "call_expression"
        traced = name
        if is_call and not is_mutable and len(text_of(value)) <= _LONGEST_TRACED:
            traced = self._traced(normalised(value))
        self._values[name] = traced if len(traced) <= _LONGEST_TRACED else name

    def _visit_tokens(self, tree: Node, place: Place) -> None:
        """The grammar leaves what is inside a macro as tokens. Calls and further macros are found by their look."""
        tokens = tree.children
        for index, token in enumerate(tokens[:-2]):
            if token.type != "identifier":
                continue
            following, third = tokens[index + 1 : index + 3]
            if following.type == "token_tree":
                self.note_call(token, text_of(token))
            elif following.type == "!" and third.type == "token_tree":
                self._visit_macro(token, text_of(token), third, place)

    def _visit_macro(self, node: Node, name: str, tokens: Node, place: Place) -> None:
        self.note_call(node, name)
        if name in _FAILURES:
            # In a closure, as in `unwrap_or_else(|e| panic!(...))`, it is only an `unwrap` with a message.
            if not self.note_failure(node, place) and not place.in_closure:
                self.note_claims(node, place, [Claim(place.condition or name, Matcher.OTHER)])
        elif place.in_loop and _DEADLINE.match(text_of(tokens)):
            return  # it only ends a wait
        elif claims := macro_claims(name, tokens):
            self.note_claims(node, place, claims, f"{name}!{text_of(tokens)}")

    def _visit_call(self, call: Node, place: Place) -> None:
        name, operands = call_parts(call)
        if name != "Ok":
            self.note_call(call, name)
        if name in ("unwrap_err", "expect_err") and operands:
            self.note_claims(call, place, [IS_ERROR.claim([normalised(operands[0])])])
        elif name in ("unwrap", "expect") and operands and _is_only_a_check(operands[0]):
            self.note_claims(call, place, [Claim(normalised(operands[0]), Matcher.EXISTS)])
        elif name.startswith("assert") and operands:
            self.note_claims(call, place, [Claim(normalised(operands[0]), Matcher.OTHER)])


def _is_only_a_check(receiver: Node) -> bool:
    """`result.unwrap()` stands for `assert!(result.is_ok())`. The unwrapping of a call is mostly set-up."""
    return receiver.type == "identifier"


def _ignores_a_panic(declaration: Node) -> bool:
    value = declaration.child_by_field_name("value")
    if not value or not text_of(declaration.child_by_field_name("pattern")).startswith("_"):
        return False
    return call_parts(value)[0] == "catch_unwind"
