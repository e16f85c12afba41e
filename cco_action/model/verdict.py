"""What the gate answers."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from cco_action.errors import CcoError
from cco_action.model.finding import Finding

FORMAT_VERSION = 1
_WORST_FIRST = ("error", "fail", "warn", "pass", "skipped")


class NamedTest(NamedTuple):
    """A test, by its file and its name."""

    path: str
    subject: str


class ExplainedTest(NamedTuple):
    """A removed test that gave no finding."""

    path: str
    subject: str
    reason: Literal["checked_elsewhere", "code_removed"]


class TestAccount(NamedTuple):
    """What a change did to the tests, as far as reading them shows."""

    added: int = 0
    changed: int = 0
    removed: int = 0  # a move or a rename is not a removal
    explained: Sequence[ExplainedTest] = ()
    unread: Sequence[str] = ()  # the changed test files that cco has no reader for

    def as_json(self) -> dict[str, Any]:
        explained = [test._asdict() for test in self.explained]
        return self._asdict() | {"explained": explained, "unread": list(self.unread)}


class RetestAccount(NamedTuple):
    """What running the tests showed, beside the findings."""

    ran: int  # old tests, on the new code
    passed: int
    failed_before: int  # and still do
    fixed: Sequence[NamedTest]
    fail_without_change: Sequence[NamedTest]
    flaky: Sequence[NamedTest]

    def as_json(self) -> dict[str, Any]:
        lists = ("fixed", "fail_without_change", "flaky")
        return self._asdict() | {key: [test._asdict() for test in getattr(self, key)] for key in lists}


class Verdict(NamedTuple):
    """The gate's answer for one change."""

    reason: str | None = None  # why the change was judged, or why not
    branch: str | None = None
    task: str | None = None
    route: str | None = None
    base: str | None = None
    head: str | None = None
    base_ref: str | None = None  # the branch at `base`, if one is known
    findings: Sequence[Finding] = ()
    undo: str = ""  # one command for the first findings together
    approval_id: str | None = None
    id_without_results: str | None = None  # beside an `approval_id` for results: that of the other findings
    how_to_approve: str = ""  # the steps that work at this entry and under this policy
    approved_by: str | None = None
    error: CcoError | None = None
    skipped: bool = False
    is_waiting: bool = False  # it fails only because the tests are still to run
    stage: str = "merge"
    notes: Sequence[str] = ()
    agents: Sequence[str] = ()  # the short names of the known agents whose work it is
    retest: RetestAccount | None = None
    tests: TestAccount | None = None  # None if no test file changed, or the change was not judged

    @property
    def outcome(self) -> str:
        if self.error:
            return "error"
        if any(finding.severity == "error" for finding in self.findings):
            return "fail"
        if self.findings:
            return "warn"
        if self.skipped:
            return "skipped"
        return "pass"

    @property
    def has_something_to_say(self) -> bool:
        """Otherwise a hook stays silent, and the Action starts no comment."""
        has_lost_or_unread_tests = self.tests and (self.tests.removed or self.tests.unread)
        return bool(self.error or self.findings or has_lost_or_unread_tests)

    @property
    def exit_code(self) -> int:
        return {"error": 2, "fail": 1}.get(self.outcome, 0)

    def with_note(self, note: str) -> "Verdict":
        return self._replace(notes=[*self.notes, note])

    def as_json(self) -> dict[str, Any]:
        keys = ("reason", "branch", "task", "route", "base", "base_ref", "head", "approval_id", "approved_by")
        return {
            "version": FORMAT_VERSION,
            "verdict": self.outcome,
            **{key: getattr(self, key) for key in keys},
            "agents": list(self.agents),
            "notes": list(self.notes),
            "tests": self.tests.as_json() if self.tests else None,
            "retest": self.retest.as_json() if self.retest else None,
            "error": self.error.as_json() if self.error else None,
            "findings": [finding.as_json() for finding in self.findings],
        }


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.outcome))
