"""What one Go function checks, skips and runs as subtests."""

import re
from collections.abc import Sequence

from cco_action.content.inventory.bodies import Body, Branch, Place
from cco_action.content.inventory.code import STRINGS, normalised, words_of
from cco_action.content.inventory.languages.go.assertions import (
    TESTER,
    TESTIFY_OBJECT,
    call_parts,
    library_claims,
    predicate,
)
from cco_action.content.inventory.model import Claim, Matcher, Switch
from cco_action.content.syntax import Node, parts_of, text_of

_ERROR_NAME = re.compile(r"err\w*|\w+Err")
_FLAG = re.compile(r'(\w+)\.(\w+)(!=""|!=nil)?')
_FAILURES = {"Fatal", "Fatalf", "Error", "Errorf", "Fail", "FailNow"}
_LOGS = {"Log", "Logf"}
_SKIPS = {"Skip", "Skipf", "SkipNow"}


class GoBody(Body):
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


def _only_logs(block: Node) -> bool:
    return sum(len(parts_of(statements)) for statements in parts_of(block)) == 1
