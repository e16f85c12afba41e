"""The old test files that must also run on the old code, since their results on the new code leave a question."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cco_action.content.comparison import Comparison
from cco_action.content.dependencies.files import is_manifest
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.sources import language_of
from cco_action.model.results import CaseResult, Report
from cco_action.retest.runners.base import key_of_row

_TOP_LEVEL_NAME = re.compile(
    r"^(?:(?:export|default|async|pub(?:\(\w+\))?|const|let|var|def|class|enum|function|func|static|fn|type) +"
    r"|(?:module\.)?exports\.)*(\w+)(?= *[=(:<{\[])",
    re.MULTILINE,
)
# A decorator up to its function, a JavaScript table, a loop, and an assignment at the top level.
_MAKES_ROWS = re.compile(
    r"parametrize\((?s:.{0,4000}?)\bdef |\.each\b(?s:.{0,4000}?)=>|\bfor\b.*|^.*\.forEach\b|^(?:const )?\w+ *=.*",
    re.MULTILINE,
)
_ADDRESS = re.compile(r"0x[0-9a-f]+")


def with_a_test_that_did_not_pass(
    report: Report, declared: OutlinedFiles, test_files: Iterable[str]
) -> set[str]:
    """The files with a test that failed, has no result, or was skipped by something not seen in its source."""
    cases_by_path = defaultdict(list)
    for case in report.cases:
        cases_by_path[case.path].append(case)
    found = set(report.unloaded)
    for path in {*test_files, *cases_by_path}:
        if _has_a_test_that_did_not_pass(cases_by_path[path], declared.tests(path)):
            found.add(path)
    return found


def _has_a_test_that_did_not_pass(cases: Sequence[CaseResult], tests: Sequence[Declaration]) -> bool:
    always_off = {each.name for each in tests if each.is_disabled}
    for case in cases:
        if case.outcome == "failed" or (case.outcome != "passed" and case.name not in always_off):
            return True
    names = {name for case in cases for name in (case.name, *case.row.split("/"))}  # Go's subtests are rows
    unseen = [each for each in tests if not each.is_disabled and each.name not in names]
    if unseen and names - {"", *(each.name for each in tests)}:
        unseen = [test for test in unseen if not test.is_table]  # a row's title may be computed
    # Namesakes in two classes are two tests.
    expected_results = sum(not each.is_disabled for each in tests if language_of(each.outline.path) != "go")
    return bool(unseen) or len(cases) < expected_results


def with_a_table_that_may_have_shrunk(
    report: Report, declared: OutlinedFiles, comparison: Comparison, sources: Sequence[str]
) -> Iterator[str]:
    """The files with a table whose rows may come from the changed code or data, or in which the run ended."""
    paths = {case.path for case in report.cases if case.row}
    for path in {case.path for case in report.cases} - paths:
        if any(each.is_table for each in declared.tests(path)):
            paths.add(path)
    # Only pytest can end early and still write a whole report.
    yield from (case.path for case in report.cases[-1:] if case.row and language_of(case.path) == "python")
    if sources:
        yield from _with_rows_from_elsewhere(report, declared)
    has_other_data = any(
        not comparison.diff[path].new or not (language_of(path) or is_manifest(path)) for path in sources
    )
    old_code = OutlinedFiles(comparison.old_text)
    names = {name for path in sources for name in _TOP_LEVEL_NAME.findall(old_code.text(path))}
    for path in paths:
        if has_other_data or not names.isdisjoint(_names_that_could_give_rows(path, declared)):
            yield path


def _with_rows_from_elsewhere(report: Report, declared: OutlinedFiles) -> Iterator[str]:
    """The files with a test that has rows but no table in its source, as when a fixture gives them."""
    with_rows = {
        (case.path, case.name) for case in report.cases if case.row and language_of(case.path) == "python"
    }
    paths = {path for path, _ in with_rows}
    tables = {(path, each.name) for path in paths for each in declared.tests(path) if each.is_table}
    return (path for path, _ in with_rows - tables)


def _names_that_could_give_rows(path: str, declared: OutlinedFiles) -> set[str]:
    """All names in the file, except those that only the tests' bodies call."""
    text = declared.text(path)
    called = {name for each in declared.tests(path) for name in each.calls}
    in_tables = re.findall(r"\w+", " ".join(_MAKES_ROWS.findall(text)))
    return set(re.findall(r"\w+", text)).difference(called).union(in_tables)


def with_another_outcome(on_new: Report, own: Report) -> set[str]:
    """The files with a test that has another outcome, or does not load, with the change's own helpers."""
    outcomes = {key_of_row(case): case.outcome for case in on_new.cases}
    return {
        *own.unloaded,
        *(case.path for case in own.cases if outcomes.get(key_of_row(case), case.outcome) != case.outcome),
    }


def fails_in_two_ways(on_new: Report, part_on_old: Report) -> bool:
    """Whether a test fails on both sides, but with different messages.

    Such a test may fail on the old code only because it needs one that was not run before it.
    """
    failures = {key_of_row(case): case.message for case in on_new.cases if case.outcome == "failed"}
    return any(
        _ADDRESS.sub("", failures.get(key_of_row(case), case.message)) != _ADDRESS.sub("", case.message)
        for case in part_on_old.cases
        if case.outcome == "failed"
    )
