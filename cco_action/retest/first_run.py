"""The first run of a retest: the old tests on the new code, with fallbacks for when they cannot load there."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from cco_action.content.retest.identity import ChangedTests
from cco_action.content.sources import language_of
from cco_action.model.results import Report
from cco_action.retest.combinations import Combinations
from cco_action.retest.launches import SuiteLaunch
from cco_action.retest.runners.base import key_of_test
from cco_action.text import listed


class FirstRun(NamedTuple):
    """The result of the old tests on the new code, and why they ran with the new helpers if they did."""

    launch: SuiteLaunch
    new_helpers_because: str = ""


def old_tests_on_new_code(combinations: Combinations, changed: ChangedTests) -> FirstRun:
    first = combinations.whole("old", "new")
    if first.status is None:
        first = combinations.past_the_endless_tests(first)
    elif _may_fail_because_of_old_helpers(combinations, first):
        second = _with_new_helpers(combinations, first)
        if second:
            return second
    if first.problem and (without_some := _without_the_changed_files(combinations, first)):
        return without_some
    return FirstRun(_with_failures_in_unloaded_files(combinations, changed, first))


def _with_failures_in_unloaded_files(
    combinations: Combinations, changed: ChangedTests, first: SuiteLaunch
) -> SuiteLaunch:
    """Add the unedited tests that fail with the old helpers, from files whose old version no longer loads.

    Their new files stand in for the old ones. Else one removed import would hide all that a bent helper does there.
    """
    trees, unloaded = combinations.trees, first.report.unloaded
    if first.problem or not unloaded or not trees.test_files or not trees.helpers_differ():
        return first
    stand_ins = combinations.new_test_files_with_old_helpers(sorted(unloaded))
    failed = [
        case
        for case in stand_ins.report.cases
        if case.outcome == "failed"
        and case.path in unloaded
        and not changed.is_edited(changed.id_of(case, "old"))
    ]
    return first._replace(report=first.report._replace(cases=[*first.report.cases, *failed]))


def _may_fail_because_of_old_helpers(combinations: Combinations, first: SuiteLaunch) -> bool:
    """Whether an old helper may be what keeps the tests from loading.

    Only then are the new helpers tried, since one could supply what the code lacks.
    """
    helpers = combinations.trees.replaced_helpers
    if first.problem or not helpers:
        return bool(helpers)
    unloaded = first.report.unloaded
    if unloaded and not first.report.cases and all(language_of(path) != "python" for path in unloaded):
        return True  # a set-up file of jest or vitest fails each file, while a conftest.py stops pytest
    declared = combinations.launcher.declared_tests(combinations.tree("old", "new"))
    mentioned = {word for path in unloaded for word in re.findall(r"[\w-]+", declared.text(path))}
    unloaded_packages = {
        PurePosixPath(path).parent for path in unloaded if language_of(path) in ("go", "java")
    }
    return any(
        _name_to_import(path) in mentioned or PurePosixPath(path).parent in unloaded_packages
        for path in helpers
    )


def _name_to_import(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index", "mod") else file.stem


def _with_new_helpers(combinations: Combinations, first: SuiteLaunch) -> FirstRun | None:
    combinations.uses_new_helpers = True
    second = combinations.whole("old", "new")
    loads_now = [case.path for case in second.report.cases if case.path in first.report.unloaded]
    has_helped = not second.problem and (first.problem or loads_now)
    if has_helped and not _makes_an_old_failure_pass(combinations, second.report):
        failure = first.problem or f"{loads_now[0]}: {first.report.unloaded[loads_now[0]]}"
        return FirstRun(second, _why_new_helpers(combinations, failure))
    combinations.uses_new_helpers = False
    return None


def _without_the_changed_files(combinations: Combinations, first: SuiteLaunch) -> FirstRun | None:
    """Use the change's own results, and count each changed test file as not loading.

    This is for a runner that writes no report at all when one old test no longer compiles.
    """
    trees = combinations.trees
    old_paths = combinations.launcher.paths_in(trees.plain["old"])
    old_test_files = [path for path in trees.test_files if path in old_paths]
    if not old_test_files:
        return None
    own = combinations.whole("new", "new")
    if own.problem:
        return None
    others = [case for case in own.report.cases if case.path not in trees.test_files]
    report = Report(others, {**own.report.unloaded, **dict.fromkeys(old_test_files, first.problem)})
    launch = own._replace(report=report, status=first.status)
    if not trees.helpers_differ():
        return FirstRun(launch)
    if not trees.replaced_helpers or _makes_an_old_failure_pass(combinations, report):
        return None
    return FirstRun(launch, _why_new_helpers(combinations, first.problem))


def _makes_an_old_failure_pass(combinations: Combinations, with_new_helpers: Report) -> bool:
    """Whether a test that failed before passes with the new helpers.

    Nothing could then show whether the code mends it or the helpers do.
    """
    on_old = combinations.whole("old", "old").report
    failed = {key_of_test(case) for case in on_old.cases if case.outcome in ("failed", "expected_failure")}
    failed -= {key_of_test(case) for case in with_new_helpers.cases if case.outcome != "passed"}
    return any(key_of_test(case) in failed or case.path in on_old.unloaded for case in with_new_helpers.cases)


def _why_new_helpers(combinations: Combinations, failure: str) -> str:
    return f"With the old {listed(combinations.trees.replaced_helpers, shown=3)}, they cannot load. {failure}"
