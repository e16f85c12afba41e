"""Get results past a test that hangs or eats memory, as one for an endless loop does. It counts as failing."""

from collections.abc import Sequence

from cco_action.model.results import CaseResult, Report
from cco_action.retest.launches import GIBIBYTE, ResourceBounds, SuiteLaunch, SuiteLauncher, TreeToTest
from cco_action.retest.runners.base import INTERRUPTED

_MOST_ENDLESS_TESTS = 5  # after so many, the tests that are left get no result


def bounds_after(ended: Sequence[SuiteLaunch], widest: ResourceBounds) -> ResourceBounds:
    """Five times the time of runs that ended and twice their memory, with some room for a small suite."""
    seconds = 5 * max(each.seconds for each in ended) + 10
    memory_bytes = 2 * max(each.peak_bytes for each in ended) + GIBIBYTE // 2
    return ResourceBounds(min(seconds, widest.seconds), min(memory_bytes, widest.memory_bytes))


def go_on_after(
    launcher: SuiteLauncher, target: TreeToTest, bounds: ResourceBounds, first: SuiteLaunch
) -> list[SuiteLaunch]:
    """If cco stopped the first launch, run the rest: one endless test must not make all the others look failed."""
    runner = launcher.runner_on(target.tree)
    if first.status is not None or not runner:
        return [first]
    if runner.can_leave_out_cases:
        return [_without_endless_tests(launcher, target, bounds, first)]
    if first.selection is None or len(first.selection) == 1:
        return [first]
    return _file_by_file(launcher, target, bounds, first.selection)


def _without_endless_tests(
    launcher: SuiteLauncher, target: TreeToTest, bounds: ResourceBounds, first: SuiteLaunch
) -> SuiteLaunch:
    latest, cases = first, _with_the_reason(first)
    for _ in range(_MOST_ENDLESS_TESTS):
        if latest.status is not None or all(case.message != INTERRUPTED for case in latest.report.cases):
            break
        latest = launcher.launch(target, first.selection, bounds, without=cases)
        cases += _with_the_reason(latest)
    status = None if latest.status is None else 1  # whatever the rest gave, a test has failed
    return latest._replace(report=Report(cases, first.report.unloaded), status=status)


def _with_the_reason(launch: SuiteLaunch) -> list[CaseResult]:
    cases = launch.report.cases
    return [case._replace(message=launch.problem) if case.message == INTERRUPTED else case for case in cases]


def _file_by_file(
    launcher: SuiteLauncher, target: TreeToTest, bounds: ResourceBounds, paths: Sequence[str]
) -> list[SuiteLaunch]:
    launches: list[SuiteLaunch] = []
    for position, path in enumerate(paths):
        stopped = [each for each in launches if each.status is None]
        if len(stopped) == _MOST_ENDLESS_TESTS:
            return [*launches, stopped[-1]._replace(selection=paths[position:], report=Report())]
        launches.append(launcher.launch(target, [path], bounds))
    return launches
