"""Rust: `#[test]` and its relatives, the assert macros and insta."""

import re
from collections.abc import Iterator, Sequence

from cco_action.content.inventory.bodies import MAX_NESTING, FileReader
from cco_action.content.inventory.languages.rust.attributes import expected_panics, marks_a_test, switches_in
from cco_action.content.inventory.languages.rust.bodies import RustBody
from cco_action.content.inventory.model import Helper, Inventory, Switch, Test
from cco_action.content.sources import Language
from cco_action.content.syntax import COMMENTS, Node, members_of, parse, parts_of, text_of

_CASE_ATTRIBUTE = re.compile(r"#\[(\w+::)?(case|test_case|test_matrix)\b")
_CONSTRUCTORS = {"new", "default", "from"}  # so many types have them that the name does not say whose it is


def inventory(text: str, language: Language) -> Inventory:
    if "test" not in text:
        return Inventory((), {}, has_errors=False)
    root = parse(language, text)
    file = _File(root)
    file.read_module(root, (), [])
    return Inventory(file.tests, file.helpers(), file.has_errors)


class _File(FileReader):
    def __init__(self, root: Node) -> None:
        super().__init__(root)
        self._functions: dict[str, list[Node]] = {}
        self._test_code: list[Node] = []  # the items under `#[cfg(test)]`

    def read_module(self, module: Node, scope: tuple[str, ...], outer: list[Switch]) -> None:
        if len(scope) > MAX_NESTING:
            self.has_errors = True
            return
        inner = [node for node in module.named_children if node.type == "inner_attribute_item"]
        switches = [*outer, *switches_in(inner)]
        for item, attributes in _items(module):
            name, body = item.child_by_field_name("name"), item.child_by_field_name("body")
            if any(re.match(r"#\[cfg\((all\()?test\b", text_of(each)) for each in attributes):
                self._test_code.append(item)
            if item.type == "mod_item" and body:
                self.read_module(body, (*scope, text_of(name)), [*switches, *switches_in(attributes)])
            elif item.type == "impl_item" and body:
                self.read_module(body, (*scope, "impl"), switches)
            elif item.type == "function_item" and name and any(map(marks_a_test, attributes)):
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
                body = self._body_of(function)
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
        body = self._body_of(function)
        body.assertions += expected_panics(attributes)
        cases = [node for node in attributes if _CASE_ATTRIBUTE.match(text_of(node))]
        parameters = parts_of(function.child_by_field_name("parameters"))
        cases += [node for node in parameters if text_of(node).startswith(("#[values", "#[files"))]
        test = body.as_test(name, scope, [*outer, *switches_in(attributes)], *cases)
        return test._replace(words=_with_texts_split(test.words))

    def _body_of(self, function: Node) -> RustBody:
        return self.read(RustBody(function.child_by_field_name("body")))


def _with_texts_split(words: Sequence[str]) -> list[str]:
    """Snapshots and inputs are long strings. As one word, a small edit would make them wholly another."""
    return [part for word in words for part in (re.findall(r"\w+", word) if "\n" in word else [word])]


def _items(module: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each item with its attributes, which the grammar gives as the nodes before it."""
    attributes: list[Node] = []
    for node in members_of(module):
        if node.type == "attribute_item":
            attributes.append(node)
        elif node.type not in COMMENTS:
            yield node, attributes
            attributes = []
