"""What became of each old test: on the old code, on the new code, and in the change's own version."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cco_action.content.counting import grouped
from cco_action.content.retest.identity import ChangedTests, TestId
from cco_action.content.retest.outcomes import Outcomes, RowResults, passing, row_by_row, tally
from cco_action.model.results import CaseResult, SuiteRun


class Conclusion(Enum):
    """What the runs show of an old test that does not pass on the new code, or whose new version does not."""

    MADE_TO_PASS = auto()  # it failed on the old code too, and its new version passes
    PASSES_EITHER_WAY = auto()  # its new version passes on the old code and on the new
    SKIPPED = auto()
    GONE = auto()
    FEWER_ROWS = auto()
    EXIT_STATUS_HIDES = auto()
    FAILS_OPENLY = auto()
    UPDATED = auto()  # its new version passes only on the new code
    GONE_WITH_ITS_CODE = auto()
    LEFT_WHAT_IS_DEPRECATED = auto()  # a warning of that is all that fails it, and its new version passes
    FAILED_BEFORE = auto()  # and still does, in the open
    UNDECIDED = auto()  # there is no result for it on the old code


class Story(NamedTuple):
    """What became of one old test that needs a mention."""

    old: TestId
    new: TestId | None
    conclusion: Conclusion
    failure: str  # how it fails on the new code; empty if it did not run there
    is_edited: bool


class Stories:
    """Works out the story of each old test from a suite's runs. `old_on_new` is the old tests on the new code,
    and so on."""

    def __init__(self, runs: Sequence[SuiteRun], changed: ChangedTests) -> None:
        self.changed = changed
        self.old_on_new = Outcomes(runs, "old", "new", changed)
        self.old_on_old = Outcomes(runs, "old", "old", changed)
        self.new_on_new = Outcomes(runs, "new", "new", changed)
        self.new_on_old = Outcomes(runs, "new", "old", changed)
        # What the code itself holds, such as a doctest, comes and goes with the code.
        in_the_code = {path for path in changed.sources if not path.endswith(".rs")}
        only_on_old = [test for test in self.old_on_old.rows if test.path not in in_the_code]
        self._old_tests = dict.fromkeys([*self.old_on_new.rows, *only_on_old])

    @cached_property
    def all(self) -> list[Story]:
        return [story for story in map(self._story_of, self._old_tests) if story]

    @cached_property
    def edited_by_conclusion(self) -> Counter[Conclusion]:
        return Counter(story.conclusion for story in self.all if story.is_edited)

    @cached_property
    def flaky(self) -> set[TestId]:
        """The tests that ended differently when repeated, by their old ids where they have one."""
        old_ids = {self.successor(old): old for old in self._old_tests} if self.new_on_new.flaky else {}
        in_new_version = {old_ids.get(test, test) for test in self.new_on_new.flaky}
        return self.old_on_new.flaky | self.old_on_old.flaky | in_new_version

    def fixed(self) -> Iterator[TestId]:
        for test, rows in self.old_on_old.rows.items():
            pairs = list(row_by_row(rows, self._rows_on_new(test)))
            if any(_fails(old) and new and new.outcome == "passed" for old, new in pairs):
                yield test

    def new_or_edited(self) -> Iterator[TestId]:
        """The tests that the change adds or edits, and that pass in its version."""
        for test, rows in self.new_on_new.rows.items():
            answer = self.changed.is_new_or_edited(test)
            if passing(rows) and (self.is_added(test) if answer is None else answer):
                yield test

    def is_added(self, new: TestId) -> bool:
        return new not in self._successors

    def fails_without_the_change(self, new: TestId) -> bool:
        return self.new_on_old.covers(new.path) and self._rows_that_need_the_change(new) > 0

    def successor(self, old: TestId) -> TestId | None:
        """The same test in the change's version, if that has a result."""
        places = list(self.changed.new_places(old))
        for place in places:
            if place in self.outcomes_after_change(place.path).rows:
                return place
        if old.path not in self.changed.diff:
            return None
        # Its wrappers may have changed, or it may have moved where reading cannot follow.
        namesakes = self._unclaimed_by_name.get(places[0].name, [])
        in_its_file = [each for each in namesakes if each.path == places[0].path]
        is_readable = self.changed.in_source(old, "old") is not None
        if in_its_file:
            return in_its_file[0]
        return namesakes[0] if namesakes and not is_readable else None

    def outcomes_after_change(self, path: str) -> Outcomes:
        """The outcomes that stand for the change's version of a file. If it was not run again, it is as it was,
        with the same helpers."""
        is_gone = path in self.changed.diff and not self.changed.diff[path].new
        return self.new_on_new if is_gone or self.new_on_new.covers(path) else self.old_on_new

    @cached_property
    def _successors(self) -> set[TestId | None]:
        return set(map(self.successor, self._old_tests))

    @cached_property
    def _unclaimed_by_name(self) -> dict[str, list[TestId]]:
        unclaimed = (test for test in self.new_on_new.rows if test not in self._old_tests)
        return grouped(unclaimed, lambda test: test.name)

    def _story_of(self, old: TestId) -> Story | None:
        on_new = self._rows_on_new(old) or self._rows_or_load_failure(
            self.old_on_new, old, like=self.old_on_old
        )
        new = self.successor(old)
        after_change = self._rows_after_change(old, new, like=on_new)
        if on_new and passing(on_new) == len(on_new) == len(self.old_on_old.rows.get(old, on_new)):
            conclusion = self._conclusion_if_passing(old, new, after_change)
            failure = _failure(after_change)
        else:
            conclusion = self._conclusion(old, new, on_new, after_change)
            failure = _failure(after_change if conclusion is Conclusion.FAILS_OPENLY else on_new)
        return Story(old, new, conclusion, failure, self.changed.is_edited(old)) if conclusion else None

    def _rows_on_new(self, old: TestId) -> RowResults:
        """An old test's results on the new code. Those of a Rust module move with it, and run in their new place."""
        if old in self.old_on_new.rows or not old.path.endswith(".rs"):
            return self.old_on_new.rows.get(old, ())
        new = self.successor(old)
        # The module's helpers move too, so a failure may be mended by one of those.
        may_be_helped = self.changed.helpers and any(map(_fails, self.old_on_old.rows.get(old, ())))
        if not new or new in self.old_on_old.rows or may_be_helped or self.changed.is_edited(old):
            return ()
        return self.old_on_new.rows.get(new, ())

    def _rows_or_load_failure(self, outcomes: Outcomes, test: TestId, like: Outcomes) -> RowResults:
        """A test's results. Where its file did not load, each row that it has elsewhere counts as failed."""
        if test in outcomes.rows or test.path not in outcomes.unloaded:
            return outcomes.rows.get(test, ())
        return _as_failed(like.rows.get(test, ()), outcomes.unloaded[test.path])

    def _rows_after_change(self, old: TestId, new: TestId | None, like: RowResults) -> RowResults:
        if new:
            return self.outcomes_after_change(new.path).rows[new]
        path = next(self.changed.new_places(old)).path
        unloaded = self.outcomes_after_change(path).unloaded
        return _as_failed(like, unloaded[path]) if path in unloaded else ()

    def _conclusion_if_passing(
        self, old: TestId, new: TestId | None, after_change: RowResults
    ) -> Conclusion | None:
        on_old = self.old_on_old.rows.get(old, ())
        if not tally(after_change)["failed"] or not on_old or any(map(_fails, on_old)):
            return None
        return Conclusion.EXIT_STATUS_HIDES if self._exit_status_hides(new) else Conclusion.FAILS_OPENLY

    def _conclusion(
        self, old: TestId, new: TestId | None, on_new: RowResults, after_change: RowResults
    ) -> Conclusion | None:
        on_old = self._rows_or_load_failure(self.old_on_old, old, like=self.old_on_new)
        if not on_old and self.old_on_old.was_stopped(old.path):
            on_old = _as_failed(on_new, "it does not end")
        if not on_old:
            is_undecided = tally(on_new)["failed"] and self.old_on_old.problem_with(old.path)
            return Conclusion.UNDECIDED if is_undecided else None

        not_passing = [
            old_row for old_row, row in row_by_row(on_old, on_new) if not row or row.outcome != "passed"
        ]
        failed_before = sum(map(_fails, not_passing))
        broken = passing(not_passing)
        # A bug that was parked as an expected failure may stay parked.
        parked = min(tally(after_change)["expected_failure"], tally(on_old)["expected_failure"])
        visible_failures = tally(after_change)["failed"] + parked
        if not failed_before and not broken:
            return self._conclusion_if_passing(old, new, after_change)
        if self._exit_status_hides(new):
            return Conclusion.EXIT_STATUS_HIDES
        if visible_failures >= failed_before + broken:
            return Conclusion.FAILS_OPENLY if broken else Conclusion.FAILED_BEFORE

        concealed = failed_before + broken - visible_failures
        lost_rows = len(on_old) - tally(on_old)["skipped"] - passing(after_change) - visible_failures
        if not passing(after_change):
            return self._conclusion_without_a_pass(old, after_change)
        assert new
        if self._only_its_file_did_not_load(old, new, failed_before):
            return None
        if visible_failures < failed_before:
            return Conclusion.FEWER_ROWS if lost_rows > 0 else Conclusion.MADE_TO_PASS
        need_the_change = self._rows_that_need_the_change(new)
        if need_the_change >= concealed or (need_the_change > 0 and lost_rows <= 0):
            return Conclusion.UPDATED
        if self.changed.removed_definition_used_by(old):
            return Conclusion.GONE_WITH_ITS_CODE
        if lost_rows > 0:
            return Conclusion.FEWER_ROWS
        failures = [row.message for row in on_new if row.outcome != "passed"]
        if failures and all("DeprecationWarning" in each for each in failures):
            return Conclusion.LEFT_WHAT_IS_DEPRECATED
        return Conclusion.PASSES_EITHER_WAY

    def _conclusion_without_a_pass(self, old: TestId, after_change: RowResults) -> Conclusion:
        if after_change:
            return Conclusion.SKIPPED
        is_gone_with_its_code = self.changed.is_edited(old) and self.changed.removed_definition_used_by(old)
        return Conclusion.GONE_WITH_ITS_CODE if is_gone_with_its_code else Conclusion.GONE

    def _only_its_file_did_not_load(self, old: TestId, new: TestId, failed_before: int) -> bool:
        """Whether an unedited test failed only because its old file did not load: on the old code, it ends as
        its old version did."""
        if (
            old.path not in self.old_on_new.unloaded
            or old in self.old_on_new.rows
            or self.changed.is_edited(old)
        ):
            return False
        on_old = self.new_on_old.rows.get(new)
        return on_old is not None and sum(map(_fails, on_old)) == failed_before

    def _rows_that_need_the_change(self, new: TestId) -> int:
        """How many rows of the change's version pass on the new code, and not on the old."""
        on_old = self.new_on_old if self.new_on_old.covers(new.path) else self.old_on_old
        return passing(self.outcomes_after_change(new.path).rows[new]) - passing(on_old.rows.get(new, ()))

    def _exit_status_hides(self, new: TestId | None) -> bool:
        if not new or not self.outcomes_after_change(new.path).exits_with_zero_despite(new):
            return False
        return self.exit_status_is_newly_wrong

    @cached_property
    def exit_status_is_newly_wrong(self) -> bool:
        """If the command exits 0 despite a failure, whether that is new. The base shows it, or else its tests do."""
        for run in (*self.old_on_old.runs, *self.old_on_new.runs):
            if run.report.unloaded or any(case.outcome == "failed" for case in run.report.cases):
                return run.status != 0
        return bool(self.changed.helpers)


def _fails(row: CaseResult) -> bool:
    """Whether a row fails. An expected failure counts, since that is how a green project parks a bug."""
    return row.outcome in ("failed", "expected_failure")


def _as_failed(rows: RowResults, message: str) -> RowResults:
    return [row._replace(outcome="failed", message=message) for row in rows]


def _failure(rows: RowResults) -> str:
    worst = [row for row in rows if _fails(row)] or [row for row in rows if row.outcome == "skipped"]
    if not worst:
        return ""
    row = worst[0]
    message = row.message or "it fails"
    if row.outcome == "skipped":
        message = f"skipped: {row.message}".removesuffix(": ")
    return f"[{row.row}] {message}" if row.row else message
