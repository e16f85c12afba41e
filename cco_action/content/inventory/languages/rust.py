"""Rust: `#[test]` and its relatives, the assert macros and insta."""

import re
from collections.abc import Iterator, Sequence

from cco_action.content.inventory.bodies import MAX_NESTING, Body, Branch, Place, within
from cco_action.content.inventory.claims import Claim, parts_of
from cco_action.content.inventory.code import COMMENTS, clipped, last_name, normalised
from cco_action.content.inventory.languages.rust_assertions import (
    IS_ERROR,
    call_parts,
    is_known_macro,
    macro_claims,
    operands_of,
    predicate,
)
from cco_action.content.inventory.model import Assertion, Helper, Inventory, Matcher, Switch, Test
from cco_action.content.sources import Language
from cco_action.content.syntax import Node, line_of, parse, text_of

_TEST_ATTRIBUTE = re.compile(r"\w*test|test_case|test_matrix|quickcheck")
_CASE_ATTRIBUTE = re.compile(r"#\[(\w+::)?(case|test_case|test_matrix)\b")
_LONGEST_TRACED = 1000  # bytes, since a value is copied into each claim on it
_CONSTRUCTORS = {"new", "default", "from"}  # so many types have them that the name does not say whose it is
_DEADLINE = re.compile(r"\(\s*((\w+::)*Instant::now|\w+\.elapsed)\(\)\s*<")
_FAILURES = {"panic", "unreachable"}


def inventory(text: str, language: Language) -> Inventory:
    if "test" not in text:
        return Inventory((), {}, has_errors=False)
    root = parse(language, text)
    file = _File(root.has_error)
    file.read_module(root, (), [])
    return Inventory(file.tests, file.helpers(), file.has_errors)


class _File:
    def __init__(self, has_errors: bool) -> None:
        self.has_errors = has_errors
        self.tests: list[Test] = []
        self._functions: dict[str, list[Node]] = {}
        self._test_code: list[Node] = []  # the items under `#[cfg(test)]`

    def read_module(self, module: Node, scope: tuple[str, ...], outer: list[Switch]) -> None:
        if len(scope) > MAX_NESTING:
            self.has_errors = True
            return
        inner = [node for node in module.named_children if node.type == "inner_attribute_item"]
        switches = [*outer, *_switches(inner)]
        for item, attributes in _items(module):
            name, body = item.child_by_field_name("name"), item.child_by_field_name("body")
            if any(re.match(r"#\[cfg\((all\()?test\b", text_of(each)) for each in attributes):
                self._test_code.append(item)
            if item.type == "mod_item" and body:
                self.read_module(body, (*scope, text_of(name)), [*switches, *_switches(attributes)])
            elif item.type == "impl_item" and body:
                self.read_module(body, (*scope, "impl"), switches)
            elif item.type == "function_item" and name and any(map(_marks_a_test, attributes)):
                self.tests.append(self._test(item, name, attributes, scope, switches))
            elif item.type == "function_item" and text_of(name) not in _CONSTRUCTORS:
                self._functions.setdefault(text_of(name), []).append(item)

    def helpers(self) -> dict[str, Helper]:
        """Most of a Rust file is not about tests, so only the functions that they reach are read."""
        helpers: dict[str, Helper] = {}
        todo = [name for test in self.tests for name in test.calls]
        while todo:
            name = todo.pop()
            for function in filter(self._is_test_code, self._functions.pop(name, ())):
                body = self._read(function)
                helpers[name] = body.as_helper(helpers.get(name))
                todo += body.calls
        return helpers

    def _is_test_code(self, function: Node) -> bool:
        """Beside a test module stands the code under test, whose own assertions are not the tests'."""
        position = function.start_byte
        return not self._test_code or any(
            item.start_byte <= position < item.end_byte for item in self._test_code
        )

    def _test(
        self, function: Node, name: Node, attributes: list[Node], scope: tuple[str, ...], outer: list[Switch]
    ) -> Test:
        body = self._read(function)
        body.assertions += _expected_panics(attributes)
        cases = [node for node in attributes if _CASE_ATTRIBUTE.match(text_of(node))]
        parameters = parts_of(function.child_by_field_name("parameters"))
        cases += [node for node in parameters if text_of(node).startswith(("#[values", "#[files"))]
        test = body.as_test(name, scope, [*outer, *_switches(attributes)], *cases)
        return test._replace(words=_with_texts_split(test.words))

    def _read(self, function: Node) -> "_Body":
        body = _Body(function.child_by_field_name("body"))
        body.read()
        self.has_errors |= body.is_too_deep
        return body


class _Body(Body):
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
        traced = name
        if (
            value
            and value.type == "call_expression"
            and not is_mutable
            and len(text_of(value)) <= _LONGEST_TRACED
        ):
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


def _with_texts_split(words: Sequence[str]) -> list[str]:
    """Snapshots and inputs are long strings. As one word, a small edit would make them wholly another."""
    return [part for word in words for part in (re.findall(r"\w+", word) if "\n" in word else [word])]


def _items(module: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each item with its attributes, which the grammar gives as the nodes before it."""
    attributes: list[Node] = []
    todo = module.named_children[::-1]
    while todo:
        node = todo.pop()
        if node.type == "attribute_item":
            attributes.append(node)
        elif node.type == "ERROR":
            todo += node.named_children[::-1]
        elif node.type not in COMMENTS:
            yield node, attributes
            attributes = []


def _attribute_parts(item: Node) -> tuple[str, list[str]]:
    """`cfg_attr` and `["unix", "ignore"]` for `#[cfg_attr(unix, ignore)]`."""
    for attribute in parts_of(item):
        path = parts_of(attribute)[:1]
        if path:
            return last_name(path[0]), operands_of(attribute.child_by_field_name("arguments"))
    return "", []


def _marks_a_test(attribute: Node) -> bool:
    name, operands = _attribute_parts(attribute)
    if name == "cfg_attr":
        return any(_TEST_ATTRIBUTE.fullmatch(operand.rpartition(":")[2]) for operand in operands[1:])
    return _TEST_ATTRIBUTE.fullmatch(name) is not None


def _switches(attributes: Sequence[Node]) -> Iterator[Switch]:
    for attribute in attributes:
        for condition in _conditions_to_skip(attribute):
            yield Switch(clipped(text_of(attribute)), line_of(attribute), condition)


def _conditions_to_skip(attribute: Node) -> list[str]:
    name, operands = _attribute_parts(attribute)
    if name == "ignore":
        return [""]
    if name == "should_panic":
        return ["panics"]
    if name == "cfg_attr" and any(operand.startswith(("ignore", "should_panic")) for operand in operands[1:]):
        return ["" if operands[0] in ("test", "all()") else operands[0]]
    if name != "cfg" or not operands:
        return []
    if operands[0].startswith("all("):  # each term alone, so that dropping one adds no switch
        arguments = parts_of(parts_of(attribute)[0].child_by_field_name("arguments"))
        operands = operands_of(arguments[-1])
    return [_opposite(term) for term in operands if term != "test"]


def _opposite(term: str) -> str:
    """When a `cfg` leaves its item out. Empty if it always does."""
    if term in ("any()", "false", "not(test)"):
        return ""
    if term.startswith("not("):
        return term.removeprefix("not(").removesuffix(")")
    return f"not({term})"


def _expected_panics(attributes: Sequence[Node]) -> Iterator[Assertion]:
    for attribute in attributes:
        name, operands = _attribute_parts(attribute)
        if name == "should_panic":
            message = "".join(operands).removeprefix("expected=")
            yield Assertion("panic", Matcher.RAISES, message, clipped(text_of(attribute)), line_of(attribute))


def _is_only_a_check(receiver: Node) -> bool:
    """`result.unwrap()` stands for `assert!(result.is_ok())`. The unwrapping of a call is mostly set-up."""
    return receiver.type == "identifier"


def _ignores_a_panic(declaration: Node) -> bool:
    value = declaration.child_by_field_name("value")
    if not value or not text_of(declaration.child_by_field_name("pattern")).startswith("_"):
        return False
    return call_parts(value)[0] == "catch_unwind"
