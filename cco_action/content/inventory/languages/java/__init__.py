"""Java: the tests of JUnit 3 to 5, and what turns them off."""

import re
from collections.abc import Iterator, Sequence

from cco_action.content.inventory.bodies import MAX_NESTING, FileReader
from cco_action.content.inventory.code import clipped, last_name, normalised, words_of
from cco_action.content.inventory.languages.java.assertions import name_of
from cco_action.content.inventory.languages.java.bodies import JavaBody
from cco_action.content.inventory.model import (
    Assertion,
    Helper,
    Inventory,
    Matcher,
    Switch,
    Test,
    skips_among,
)
from cco_action.content.sources import Language
from cco_action.content.syntax import Node, line_of, members_of, parse, parts_of, text_of

_CLASSES = {"class_declaration", "interface_declaration", "record_declaration"}
_TEST_ANNOTATION = re.compile(r"\w*Test|TestFactory|TestTemplate|Theory|Property")
_SETUP_ANNOTATIONS = {"Before", "BeforeClass", "BeforeEach", "BeforeAll"}
_CLASS_OF_TESTS = re.compile(r"\w+(Tests?|IT)")


def inventory(text: str, language: Language) -> Inventory:
    root = parse(language, text)
    file = _File(root)
    file.read_members(root, (), [])
    return Inventory(file.tests, file.helpers, file.has_errors)


class _File(FileReader):
    def __init__(self, root: Node) -> None:
        super().__init__(root)
        self.helpers: dict[str, Helper] = {}

    def read_members(self, owner: Node, scope: tuple[str, ...], outer: list[Switch]) -> None:
        if len(scope) > MAX_NESTING:
            self.has_errors = True
            return
        members = list(members_of(owner.child_by_field_name("body") or owner))
        is_junit_3 = last_name(owner.child_by_field_name("superclass")) == "TestCase"
        methods = [member for member in members if member.type == "method_declaration"]
        switches = list(outer)
        for method in methods:
            if not _is_test(method, is_junit_3):
                switches += self._add_helper(method)
        self.tests += [
            self._test(method, scope, switches) for method in methods if _is_test(method, is_junit_3)
        ]
        if scope and _inherits_tests(owner):
            self.tests.append(_inherited_tests(owner, scope, switches))
        for member in members:
            if member.type in _CLASSES:
                name = text_of(member.child_by_field_name("name"))
                marks = [*_switches(member), *_unnested(member, scope)]
                self.read_members(member, (*scope, name), [*switches, *marks])

    def _add_helper(self, method: Node) -> list[Switch]:
        """Gives the assumptions that it makes for every test of its class."""
        name = text_of(method.child_by_field_name("name"))
        body = self._body_of(method)
        self.helpers[name] = body.as_helper(self.helpers.get(name))
        if _SETUP_ANNOTATIONS.isdisjoint(map(name_of, _annotations(method))):
            return []
        return skips_among(body.switches)

    def _test(self, method: Node, scope: tuple[str, ...], outer: list[Switch]) -> Test:
        body = self._body_of(method)
        body.assertions += _expected_exceptions(method)
        sources = [node for node in _annotations(method) if name_of(node).endswith("Source")]
        for source in sources:
            if name_of(source) == "MethodSource":
                body.calls.update(words_of(source.child_by_field_name("arguments")))
        name = method.child_by_field_name("name") or method
        return body.as_test(name, scope, [*outer, *_switches(method)], *sources)

    def _body_of(self, method: Node) -> JavaBody:
        return self.read(JavaBody(method.child_by_field_name("body")))


def _modifiers(declaration: Node) -> list[Node]:
    return [
        node for child in declaration.children[:1] if child.type == "modifiers" for node in child.children
    ]


def _annotations(declaration: Node) -> list[Node]:
    return [node for node in _modifiers(declaration) if node.type.endswith("annotation")]


def _has_modifier(declaration: Node, keyword: str) -> bool:
    return any(node.type == keyword for node in _modifiers(declaration))


def _is_test(method: Node, is_junit_3: bool) -> bool:
    if is_junit_3 and name_of(method).startswith("test"):
        return True
    names = map(name_of, _annotations(method))
    return any(
        _TEST_ANNOTATION.fullmatch(name) and not name.startswith(("Before", "After")) for name in names
    )


def _inherits_tests(declaration: Node) -> bool:
    return _CLASS_OF_TESTS.search(text_of(declaration.child_by_field_name("superclass"))) is not None


def _inherited_tests(declaration: Node, scope: tuple[str, ...], switches: Sequence[Switch]) -> Test:
    """They stand in another file. One test, named as the class, stands for them here."""
    name = declaration.child_by_field_name("name") or declaration
    words = words_of(declaration.child_by_field_name("superclass"), declaration.child_by_field_name("body"))
    return Test(scope[-1], scope[:-1], line_of(name), words, (), switches, frozenset())


def _switches(declaration: Node) -> Iterator[Switch]:
    for annotation in _annotations(declaration):
        name = name_of(annotation)
        settings = [normalised(node) for node in parts_of(annotation.child_by_field_name("arguments"))]
        if name in ("Disabled", "Ignore") or (name == "Test" and "enabled=false" in settings):
            yield Switch(clipped(text_of(annotation)), line_of(annotation))
        elif re.match(r"(Disabled|Enabled)(On|If|For|In)", name):
            kept = [
                setting.removeprefix("value=")
                for setting in settings
                if not setting.startswith("disabledReason=")
            ]
            yield Switch(clipped(text_of(annotation)), line_of(annotation), f"{name}({','.join(kept)})")
    if declaration.type == "method_declaration" and _has_modifier(declaration, "private"):
        yield Switch("private", line_of(declaration))


def _unnested(declaration: Node, scope: tuple[str, ...]) -> Iterator[Switch]:
    """JUnit runs an inner class only if it is marked as nested."""
    if not scope or declaration.type != "class_declaration" or _annotations(declaration):
        return
    if not _has_modifier(declaration, "static") and not _has_modifier(declaration, "abstract"):
        yield Switch("an inner class without @Nested", line_of(declaration))


def _expected_exceptions(method: Node) -> Iterator[Assertion]:
    for annotation in _annotations(method):
        for setting in parts_of(annotation.child_by_field_name("arguments")):
            if text_of(setting.child_by_field_name("key")) == "expected":
                expected = normalised(setting.child_by_field_name("value"))
                yield Assertion(
                    "fail", Matcher.RAISES, expected, clipped(text_of(annotation)), line_of(annotation)
                )
