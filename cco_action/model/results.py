"""What happened when tests ran. These are facts, and can be saved as JSON."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Side = Literal["old", "new"]  # as at the merge base, or as the change leaves it
Outcome = Literal["passed", "failed", "skipped", "expected_failure"]

MAX_CASES = 200_000  # in one run
MAX_MESSAGE_LENGTH = 500


class CaseResult(NamedTuple):
    """One test, or one row of a table of tests."""

    path: str  # its file, from the repository's root; empty if that is not known
    scope: tuple[str, ...]  # the classes, suites or modules around it in that file, from the outermost
    name: str  # as the source writes it, where the runner allows: without a row's parameters
    row: str  # what tells it from the other rows of that test; empty if it is no table
    outcome: Outcome
    message: str = ""  # how it failed, or why it was skipped


class Report(NamedTuple):
    """What a runner says of one run."""

    cases: Sequence[CaseResult] = ()
    unloaded: Mapping[str, str] = {}  # by path, why a test file could not be loaded or compiled


class SuiteRun(NamedTuple):
    """One start of a test command, in a fresh tree."""

    tests: Side
    code: Side
    selection: Sequence[str] | None  # the test files that it was asked for; None for all
    report: Report
    status: int | None = 0  # None if cco stopped it
    problem: str = ""  # why the report is missing or incomplete, as a sentence
    is_repeat: bool = False

    @property
    def fails_outside_its_tests(self) -> bool:
        """Whether the command failed although no test did, as after an unhandled error or with too little coverage."""
        is_explained = (
            self.problem
            or self.report.unloaded
            or any(each.outcome == "failed" for each in self.report.cases)
        )
        return bool(self.status and self.report.cases and not is_explained)


class Suite(NamedTuple):
    """The runs of one test command."""

    command: str
    runs: Sequence[SuiteRun]
    new_helpers_because: str = ""  # why the old test files had to run with the change's helpers and settings


class Results(NamedTuple):
    """All the runs of one retest."""

    fork: str | None  # the merge base
    head: str | None
    suites: Sequence[Suite] = ()
    has_setup: bool = False  # else both sides had the same installed dependencies


class NoResults(NamedTuple):
    """Results were expected, and there are none to use."""

    reason: str  # a sentence
    advice: str
