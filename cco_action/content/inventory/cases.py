"""The unit that is compared before and after: a test, or a test with one row of its table."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from cco_action.content.inventory.bodies import END, Assertion, Skip
from cco_action.content.inventory.claims import ALWAYS, NEVER
from cco_action.content.inventory.code import Code, clipped, literals, quoted, substituted
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.effects import note_mark
from cco_action.content.inventory.nodes import ChainLink
from cco_action.content.inventory.tables import TableRow
from cco_action.content.inventory.walker import Walker
from cco_action.model.finding import Finding

_NOT_A_STEP = re.compile(
    r"(?i)print\w*|puts|p|log\w*|debug|info|write(line)?|sleep|run|parallel|helper|skip\w*|unwrap\w*|expect|panic"
)


class DeclaredCase:
    """A test as the source declares it, or one row of its table. A runner would report one result for it."""

    def __init__(self, test: Declaration, row: TableRow | None = None) -> None:
        self.test = test
        self.row = row
        self.path = test.outline.path

    @property
    def is_titled_row(self) -> bool:
        return bool(self.row and self.row.table.has_titles and self.row.title)

    @property
    def name(self) -> str:
        return self.row.title if self.row and self.row.title else self.test.name

    @property
    def line(self) -> int:
        return self.row.line if self.row else self.test.line

    @cached_property
    def subject(self) -> str:
        """The name that findings give it. That includes its scope if the file has another test of the same name."""
        name = self.name if self.is_titled_row else self.test.name or "(unnamed)"
        scope = []
        if self.test.outline.name_counts[name] + self._rows_titled(name) > 1:
            scope = list(self.test.scope)
            if self.is_titled_row:
                scope.append(self.test.name)
        subject = " > ".join((*scope, name))
        return f"{subject}[{self.row.label}]" if self.row and not self.is_titled_row else subject

    def _rows_titled(self, name: str) -> int:
        """How many of the file's rows run as subtests of this name."""
        outline, title = self.test.outline, f'"{name}"'
        if not outline.syntax.language.has_subtests or not (self.row or self.test.chain):
            return 0
        if outline.text.count(title) <= 1:
            return 0
        tests = (test for test in outline.tests if title in test.text)
        cases = (DeclaredCase(test, row) for test in tests for row in test.rows)
        return sum(case.is_titled_row and case.name == name for case in cases)

    def bound(self, code: Code) -> Code:
        """The code with this row's values in place of the table's columns."""
        return substituted(code, self.row.values) if self.row else code

    def bound_assertions(self, assertions: Iterable[Assertion]) -> list[Assertion]:
        """The assertions with this row's values in place of the table's columns."""
        if not self.row:
            return list(assertions)
        return [each.rewritten(self.bound) for each in assertions]

    @cached_property
    def row_assertions(self) -> list[Assertion]:
        """The assertions in a function that the row itself holds."""
        return self._row_walker.body.assertions if self.row and "\n" in self.row.text else []

    @cached_property
    def _row_walker(self) -> Walker:
        assert self.row
        walker = Walker(self.test)
        _, options = self.row.items
        note_mark(walker, ChainLink("", self.row.node, named=options))
        for mark in self.test.syntax.marks_in(options.get("marks"), self.test):
            note_mark(walker, mark)
        walker.walk(self.row.node if "\n" in self.row.text else None, with_marks=False)
        return walker

    @cached_property
    def skips(self) -> list[Skip]:
        if not self.row:
            return self.test.skips
        skips = [each.rewritten(self.bound) for each in self.test.skips]
        has_options = bool(self.row.items[1]) or "\n" in self.row.text
        own = [each for each in self._row_walker.body.skips if not each.is_return] if has_options else []
        return [each for each in (*skips, *own) if each.condition != NEVER]

    @property
    def is_disabled(self) -> bool:
        return any(each.condition == ALWAYS for each in self.skips)

    @cached_property
    def code(self) -> Code:
        """The tokens of its body, with its own row in place of the tables."""
        if not self.row:
            return self.test.code
        return (*self.test.code_without_tables, *self.row.code)

    def set_up_code(self, before: int | None = None) -> Code:
        """What it does apart from asserting, up to a position."""
        code = self.bound(self.test.code_without(self.test.body.checks, before))
        title = quoted(self.row.title) if self.row and self.row.title else ""
        return tuple(token for token in code if token != title)

    @cached_property
    def inputs(self) -> dict[str, int]:
        """The functions that its steps call and the literals that they pass, each with its first position. The
        subjects of its assertions are left out, since they are compared as claims."""
        test = self.test
        found: dict[str, int] = {}
        for link in filter(self._is_a_step, (call.link for call in test.body.calls)):
            position = link.node.start_byte
            given = (
                each
                for each in (*link.arguments, *link.named.values())
                if test.syntax.role(each) != "function"
            )
            code = (self.bound(test.variables.resolved(test.syntax.code(each), position)) for each in given)
            for token in (link.name, *literals(chain.from_iterable(code))):
                found.setdefault(token, position)
        left_out = {
            token for each in self.bound_assertions(test.body.assertions) for token in each.claim.subject
        }
        left_out |= {quoted(self.row.title) if self.row else "", "", '""', "null"}
        return {token: position for token, position in found.items() if token not in left_out}

    def _is_a_step(self, call: ChainLink) -> bool:
        position, body = call.node.start_byte, self.test.body_node
        is_in_the_body = body is not None and position >= body.start_byte and call.node.child_count > 0
        is_in_a_check = any(start <= position < end for start, end in self._checks_near(position))
        return (
            call.is_called and is_in_the_body and not is_in_a_check and not _NOT_A_STEP.fullmatch(call.name)
        )

    def _checks_near(self, position: int) -> list[tuple[int, int]]:
        checks = self.test.sorted_checks
        index = bisect_right(checks, (position, END))
        return checks[max(index - 2, 0) : index]

    @cached_property
    def fixtures(self) -> frozenset[str]:
        columns = {name for row in self.test.rows[:1] + self.test.rows[-1:] for name in row.table.columns}
        return frozenset(self.test.parameters) - columns - {"t", "done"}

    def finding(self, kind: str, what_happened: str, line: int | None = None, cause: str = "") -> Finding:
        noun = "test" if self.test.kind in ("test", "suite") else self.test.kind
        message = f"The {noun} `{clipped(self.subject)}` {what_happened}."
        return Finding(kind, self.path, line=line, subject=self.subject, message=message, cause=cause)


def cases_of(test: Declaration) -> list[DeclaredCase]:
    return [DeclaredCase(test, row) for row in test.rows] or [DeclaredCase(test)]
