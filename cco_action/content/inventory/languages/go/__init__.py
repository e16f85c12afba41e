"""Go: the testing package with its subtests and tables, and testify."""

import re
from collections.abc import Iterator

from cco_action.content.inventory.bodies import FileReader
from cco_action.content.inventory.code import clipped, last_name, unquoted
from cco_action.content.inventory.languages.go.bodies import GoBody
from cco_action.content.inventory.languages.go.tables import named_rows
from cco_action.content.inventory.model import Helper, Inventory, Switch
from cco_action.content.sources import Language
from cco_action.content.syntax import Node, descendants, line_of, parse, text_of

_TEST_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])")
_EXAMPLE_OUTPUT = re.compile(r"//\s*(unordered )?output:", re.IGNORECASE)

_DEEPEST_SUBTEST = 10  # each level reads the words of all below it
_SUITE_SETUP = ("SetupSuite", "SetupTest", "BeforeTest")


def inventory(text: str, language: Language) -> Inventory:
    root = parse(language, text)
    kinds = ("function_declaration", "method_declaration")
    functions = [node for node in descendants(root, not_into=kinds) if node.type in kinds]
    file = _File(root, {text_of(node.child_by_field_name("name")) for node in functions})
    for function in functions:
        if not _is_test(function):
            file.add_helper(function)
    for function in filter(_is_test, functions):
        file.add_test(function)
    return Inventory(file.tests, file.helpers, file.has_errors)


class _File(FileReader):
    def __init__(self, root: Node, functions: set[str]) -> None:
        super().__init__(root)
        self.functions = functions
        self.constraints = list(_build_constraints(root))
        self.helpers: dict[str, Helper] = {}

    def add_helper(self, function: Node) -> None:
        name = text_of(function.child_by_field_name("name"))
        self.helpers[name] = self._body_of(function).as_helper(self.helpers.get(name))

    def add_test(self, function: Node) -> None:
        name = function.child_by_field_name("name") or function
        suite = last_name(function.child_by_field_name("receiver"))
        switches = list(self.constraints)
        if suite:
            setup = (self.helpers[step] for step in _SUITE_SETUP if step in self.helpers)
            switches += [switch for helper in setup for switch in helper.switches]
        self._add_with_subtests(function, name, (suite,) if suite else (), switches)

    def _add_with_subtests(
        self, function: Node, name: Node, scope: tuple[str, ...], outer: list[Switch]
    ) -> None:
        if len(scope) > _DEEPEST_SUBTEST:
            self.has_errors = True
            return
        body = self._body_of(function)
        by_flag = body.take_switches_of_rows()
        test = body.as_test(name, scope, outer)._replace(name=unquoted(name))
        self.tests.append(test)
        inner = (*scope, test.name)
        for title, subtest in body.subtests:
            earlier = [switch for switch in test.switches if switch.line <= line_of(title) or switch in outer]
            self._add_with_subtests(subtest, title, inner, earlier)
        # A condition on a table is reported once, for the test that runs it.
        always = [switch for switch in test.switches if not switch.condition]
        for table in body.tables_run():
            self.tests += named_rows(table, inner, always, by_flag)

    def _body_of(self, function: Node) -> GoBody:
        return self.read(GoBody(function.child_by_field_name("body"), self.functions))


def _is_test(function: Node) -> bool:
    name = text_of(function.child_by_field_name("name"))
    if not _TEST_NAME.match(name) or name == "TestMain":
        return False
    # An example with no output is compiled and never run.
    return not name.startswith("Example") or _EXAMPLE_OUTPUT.search(text_of(function)) is not None


def _build_constraints(root: Node) -> Iterator[Switch]:
    """One switch for each term of `a && b`, so that dropping a term adds none."""
    for node in root.children:
        if node.type != "comment":
            return
        if constraint := re.fullmatch(r"//go:build\s(.*)", text_of(node)):
            expression = "".join(constraint[1].split())
            terms = [expression] if "||" in expression else expression.split("&&")
            for term in terms:
                yield Switch(clipped(text_of(node)), line_of(node), "" if term == "ignore" else f"!({term})")
