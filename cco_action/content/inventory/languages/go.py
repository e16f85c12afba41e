"""Go: the testing package with its subtests and tables, and testify."""

import re
from collections.abc import Iterator, Sequence

from cco_action.content.inventory.bodies import Body, Branch, Place
from cco_action.content.inventory.claims import Claim, parts_of
from cco_action.content.inventory.code import STRINGS, clipped, last_name, normalised, unquoted, words_of
from cco_action.content.inventory.languages.go_assertions import (
    TESTER,
    TESTIFY_OBJECT,
    call_parts,
    library_claims,
    predicate,
)
from cco_action.content.inventory.model import Helper, Inventory, Matcher, Switch, Test
from cco_action.content.sources import Language
from cco_action.content.syntax import Node, descendants, line_of, parse, text_of

_TEST_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])")
_EXAMPLE_OUTPUT = re.compile(r"//\s*(unordered )?output:", re.IGNORECASE)
_ERROR_NAME = re.compile(r"err\w*|\w+Err")
_FLAG = re.compile(r'(\w+)\.(\w+)(!=""|!=nil)?')
_ROW_NAME = re.compile(r"(test|case)?_?(name|desc|description|title|scenario)", re.IGNORECASE)

_DEEPEST_SUBTEST = 10  # each level reads the words of all below it
_FAILURES = {"Fatal", "Fatalf", "Error", "Errorf", "Fail", "FailNow"}
_LOGS = {"Log", "Logf"}
_SKIPS = {"Skip", "Skipf", "SkipNow"}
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


class _File:
    def __init__(self, root: Node, functions: set[str]) -> None:
        self.functions = functions
        self.constraints = list(_build_constraints(root))
        self.tests: list[Test] = []
        self.helpers: dict[str, Helper] = {}
        self.has_errors = root.has_error

    def add_helper(self, function: Node) -> None:
        name = text_of(function.child_by_field_name("name"))
        self.helpers[name] = self._read(function).as_helper(self.helpers.get(name))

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
        body = self._read(function)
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
            self.tests += _rows(table, inner, always, by_flag)

    def _read(self, function: Node) -> "_Body":
        body = _Body(function.child_by_field_name("body"), self.functions)
        body.read()
        self.has_errors |= body.is_too_deep
        return body


class _Body(Body):
    def __init__(self, node: Node | None, functions: set[str]) -> None:
        super().__init__(node, predicate)
        self.functions = functions
        self.subtests: list[tuple[Node, Node]] = []  # the title and the function of each
        self._values: dict[str, Node] = {}  # what each variable was last given
        self._loops: list[tuple[Node, Node]] = []  # each loop over a literal, with that literal
        self._loops_that_run: dict[Node, Node] = {}
        self._case_functions: set[Node] = set()
        self._row_names: set[str] = set()  # the variables of the loops over literals

    def tables_run(self) -> list[Node]:
        """The literals whose rows run as subtests."""
        return list(dict.fromkeys(self._loops_that_run.values()))

    def take_switches_of_rows(self) -> dict[str, Switch]:
        """`if row.skip { t.Skip() }` turns off the rows that set that field, and no others."""
        if not self._loops_that_run:
            return {}
        flags = [(self._flag_in(switch.condition), switch) for switch in self.switches]
        self.switches = [switch for flag, switch in flags if not flag]
        return {flag: switch for flag, switch in flags if flag}

    def is_optional(self, branch: Branch) -> bool:
        """Under `if row.fails { ... } else { ... }`, the rows that were there still take the second way."""
        return super().is_optional(branch) and (
            branch.holds or not self._flag_in(normalised(branch.condition))
        )

    def _flag_in(self, condition: str) -> str:
        """The field of the row that must be set for the condition to hold."""
        for term in () if "||" in condition else condition.split("&&"):
            flag = _FLAG.fullmatch(term)
            if flag and flag[1] in self._row_names:
                return flag[2]
        return ""

    def visit(self, node: Node, place: Place) -> bool:
        if node.type == "call_expression":
            return self._visit_call(node, place)
        if node.type in ("short_var_declaration", "assignment_statement"):
            self._note_assignment(node)
        elif node.type == "for_statement":
            self._note_loop(node)
        return True

    def place_of(self, child: Node, parent: Node, place: Place) -> Place:
        if parent in self._case_functions:  # a return here ends one case of the table
            return place._replace(in_loop=False)
        return super().place_of(child, parent, place)

    def _visit_call(self, call: Node, place: Place) -> bool:
        owner, name, arguments = call_parts(call)
        self.note_call(call, name)
        is_tester = TESTER.fullmatch(owner) is not None
        if name == "Run" and len(arguments) == 2 and (is_tester or TESTIFY_OBJECT.fullmatch(owner)):
            return self._visit_subtest(call, *arguments)
        if is_tester and name in _SKIPS:
            self.note_skip(call, place)
        elif is_tester and name in _FAILURES and (arguments or name.startswith("Fail")):
            if not self.note_failure(call, place):
                self.note_claims(call, place, [Claim(normalised(call), Matcher.OTHER)])
            return False
        elif is_tester and name in _LOGS:
            if place.branches and _only_logs(place.branches[-1].body):
                self.note_failure(call, place._replace(is_swallowed=True))
        elif name not in self.functions and (claims := library_claims(owner, name, arguments)):
            self.note_claims(call, place, claims)
            return any(argument.type == "func_literal" for argument in arguments)
        return True

    def _visit_subtest(self, call: Node, title: Node, function: Node) -> bool:
        if title.type in STRINGS and function.type == "func_literal":
            self.subtests.append((title, function))
            return False
        self.is_table = True
        self._case_functions.add(function)
        if function.type == "identifier":
            self.calls.add(text_of(function))
        while self._loops and self._loops[-1][0].end_byte < call.start_byte:
            self._loops.pop()
        self._loops_that_run.update(self._loops[-1:])
        return True

    def note_claims(self, node: Node, place: Place, claims: Sequence[Claim], text: str = "") -> None:
        super().note_claims(node, place, [self._traced(claim) for claim in claims], text)

    def _traced(self, claim: Claim) -> Claim:
        """One `err` serves a whole test, so a claim on it is about the call that it came from."""
        name = claim.subject.removesuffix(".Error()")
        value = self._values.get(name)
        if value and value.type == "call_expression" and _ERROR_NAME.fullmatch(name):
            return claim._replace(subject=normalised(value))
        return claim

    def _note_assignment(self, node: Node) -> None:
        values = parts_of(node.child_by_field_name("right"))
        if len(values) == 1:
            names = parts_of(node.child_by_field_name("left"))
            self._values.update((text_of(name), values[0]) for name in names)

    def _note_loop(self, loop: Node) -> None:
        source = loop.named_children[0].child_by_field_name("right")
        if source and source.type == "identifier":
            source = self._values.get(text_of(source))
        if source and source.type == "composite_literal":
            self._loops.append((loop, source))
            self._row_names.update(words_of(loop.named_children[0].child_by_field_name("left")))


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


def _rows(
    table: Node, scope: tuple[str, ...], always: Sequence[Switch], by_flag: dict[str, Switch]
) -> Iterator[Test]:
    """The rows that have a name. What they check stands in the test that runs them."""
    for row in parts_of(table.child_by_field_name("body")):
        title = _row_title(row)
        if title:
            switches = [*always, *_flags_set(row, by_flag)]
            yield Test(unquoted(title), scope, line_of(title), words_of(row), (), switches, frozenset())


def _flags_set(row: Node, by_flag: dict[str, Switch]) -> Iterator[Switch]:
    for field in descendants(row) if by_flag else ():
        flag = text_of(field.child_by_field_name("key"))
        if flag in by_flag and text_of(field.child_by_field_name("value")) not in ("false", '""', "nil"):
            yield Switch(clipped(text_of(field)), line_of(field), by_flag[flag].condition)


def _row_title(row: Node) -> Node | None:
    fields = parts_of(row)
    if row.type == "keyed_element":  # of a map
        candidates = parts_of(fields[0])
    else:
        fields = parts_of(fields[0]) if fields else []
        named = [field for field in fields if _ROW_NAME.fullmatch(text_of(field.child_by_field_name("key")))]
        values = [field.child_by_field_name("value") for field in named]
        candidates = [part for value in [*values, *fields[:1]] for part in parts_of(value)]
    return next((node for node in candidates if node.type in STRINGS and unquoted(node)), None)


def _only_logs(block: Node) -> bool:
    return sum(len(parts_of(statements)) for statements in parts_of(block)) == 1
