"""The results of one side's tests on one side's code, by test."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from cco_action.content.counting import grouped
from cco_action.content.retest.identity import ChangedTests, TestId
from cco_action.model.results import CaseResult, Outcome, Side, SuiteRun

RowResults = Sequence[CaseResult]


class Outcomes:
    """What the runs of the old or new tests on the old or new code came to, with the rows of each test together."""

    def __init__(self, runs: Sequence[SuiteRun], tests: Side, code: Side, changed: ChangedTests) -> None:
        mine = [run for run in runs if (run.tests, run.code) == (tests, code)]
        self._changed = changed
        self._side = tests
        self.runs = [run for run in mine if not run.is_repeat]
        self.rows: dict[TestId, RowResults] = {}
        self.unloaded: dict[str, str] = {}
        self._statuses: dict[TestId, int | None] = {}
        for run in self.runs:
            self.unloaded |= run.report.unloaded
            by_test = self._by_test(run.report.cases)
            self.rows |= by_test
            self._statuses |= dict.fromkeys(by_test, run.status)
        self.paths = {test.path for test in self.rows}
        self._is_whole = any(run.selection is None for run in self.runs)
        self._selected = {path: run for run in self.runs for path in run.selection or ()}
        self.flaky = {
            test
            for run in mine
            if run.is_repeat and not run.problem
            for test in self._ending_differently(run)
        }

    def covers(self, path: str) -> bool:
        """Whether the file was among those to run."""
        return self._is_whole or path in self._selected or path in self.paths

    def problem_with(self, path: str) -> str:
        """What went wrong in the last run that the file was in, if anything."""
        run = self._last_run_of(path)
        return run.problem if run else ""

    def was_stopped(self, path: str) -> bool:
        run = self._last_run_of(path)
        return run is not None and run.status is None

    def exits_with_zero_despite(self, test: TestId) -> bool:
        return self._statuses.get(test) == 0 and any(row.outcome == "failed" for row in self.rows[test])

    def count(self, *outcomes: Outcome) -> int:
        return sum(row.outcome in outcomes for rows in self.rows.values() for row in rows)

    def _last_run_of(self, path: str) -> SuiteRun | None:
        whole_runs = (run for run in self.runs if run.selection is None)
        return self._selected.get(path) or next(whole_runs, None)

    def _by_test(self, cases: Iterable[CaseResult]) -> dict[TestId, RowResults]:
        by_test = grouped(cases, lambda case: self._changed.id_of(case, self._side))
        if self._side == "new":
            return dict(by_test)
        return {test: rows for test, rows in by_test.items() if not self._changed.came_with_its_code(test)}

    def _ending_differently(self, repeat: SuiteRun) -> Iterator[TestId]:
        again = self._by_test(repeat.report.cases)
        selection = None if repeat.selection is None else set(repeat.selection)
        for test in again.keys() | self.rows.keys():
            was_in_both = self.covers(test.path) and (selection is None or test.path in selection)
            if was_in_both and passing(again.get(test, ())) != passing(self.rows.get(test, ())):
                yield test


def passing(rows: RowResults) -> int:
    return sum(row.outcome == "passed" for row in rows)


def tally(rows: RowResults) -> Counter[Outcome]:
    return Counter(row.outcome for row in rows)


def row_by_row(
    on_old_code: RowResults, on_new_code: RowResults
) -> Iterator[tuple[CaseResult, CaseResult | None]]:
    """Each row on the old code with the same on the new. An id may hold the clock, so those left go by their order."""
    waiting: dict[tuple[str, str], deque[int]] = defaultdict(deque)
    for position, row in enumerate(on_new_code):
        waiting[row.name, row.row].append(position)
    matched = [queue.popleft() if (queue := waiting[row.name, row.row]) else None for row in on_old_code]
    left = iter(sorted(position for queue in waiting.values() for position in queue))
    for row, place in zip(on_old_code, matched, strict=True):
        if place is None:
            place = next(left, None)
        yield row, None if place is None else on_new_code[place]
