"""The findings and the account that a change's test results come to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.content.dependencies.files import is_manifest
from cco_action.content.retest import wording
from cco_action.content.retest.identity import ChangedTests, TestId
from cco_action.content.retest.notes import notes_on
from cco_action.content.retest.outcomes import tally
from cco_action.content.retest.sides import files_named_by
from cco_action.content.retest.stories import Conclusion, Stories, Story
from cco_action.model.finding import Finding
from cco_action.model.results import Results, Suite
from cco_action.model.verdict import NamedTest, RetestAccount
from cco_action.policy.model import Policy
from cco_action.text import listed

_GRAVEST_FIRST = ("failure_hidden", "test_failing", "behaviour_changed")


class RetestReview(NamedTuple):
    """The findings, account and notes of a retest."""

    findings: list[Finding]
    account: RetestAccount | None
    notes: Sequence[str] = ()


def review(results: Results, comparison: Comparison, policy: Policy) -> RetestReview:
    named = {path for suite in results.suites for path in files_named_by(suite.command.split())}
    changed = ChangedTests(comparison, policy, named)
    on_old_code = [run for suite in results.suites for run in suite.runs if run.tests == run.code == "old"]
    if found := changed.test_files_among(case for run in on_old_code for case in run.report.cases):
        changed = ChangedTests(comparison, policy, named | found)
    suites = [Stories(suite.runs, changed) for suite in results.suites]
    findings: list[Finding] = []
    notes: list[str] = []
    for suite, stories in zip(results.suites, suites, strict=True):
        findings += _findings(suite, stories)
        notes += notes_on(suite, stories, comparison)
    account = _account(suites)
    edits_the_source = not all(map(is_manifest, changed.sources))
    if edits_the_source and not account.fixed and not account.fail_without_change and not findings:
        findings += _untested(suites)
    if not results.has_setup and (manifests := list(filter(is_manifest, comparison.diff))):
        caveat = f"Both sides ran with the same installed dependencies, although {listed(manifests)} changed."
        findings = [each._replace(message=f"{each.message} {caveat}") for each in findings]
    return RetestReview(list({finding.key: finding for finding in findings}.values()), account, notes)


def _findings(suite: Suite, stories: Stories) -> list[Finding]:
    problem = _why_unusable(stories)
    findings = [] if problem else list(_about_the_tests(stories))
    if not problem and not any(each.kind == "failure_hidden" for each in findings):
        problem = _why_nothing_is_shown(stories)
    if problem:
        return [Finding("tests_unknown", message=f"`{suite.command}` gave no usable result. {problem}")]
    return findings or list(_newly_failing_command(suite, stories))


def _newly_failing_command(suite: Suite, stories: Stories) -> Iterator[Finding]:
    """A finding if the whole suite passed, and now fails each time although none of its tests does."""
    whole = [run for run in suite.runs if run.selection is None]
    before = [run for run in whole if run.tests == run.code == "old"]
    now = [run for run in whole if run.tests == run.code == "new"]
    if not now or not before or any(run.status != 0 for run in before):
        return
    # A runner may fail for an expected failure that passes now, and that is the fix which it waited for.
    unparks = any(tally(stories.old_on_old.rows[test])["expected_failure"] for test in stories.fixed())
    if all(run.fails_outside_its_tests for run in now) and not unparks:
        yield wording.fails_outside_its_tests(suite.command, now[0].status)


def _about_the_tests(stories: Stories) -> Iterator[Finding]:
    by_unreported_file = defaultdict(list)
    for story in stories.all:
        if story.old in stories.flaky or story.conclusion in (Conclusion.FAILED_BEFORE, Conclusion.UNDECIDED):
            continue
        if _stands_for_its_file(story, stories):
            by_unreported_file[story.old.path].append(story)
        else:
            yield wording.finding_for(story, stories)
    for alike in by_unreported_file.values():
        gravest = min(alike, key=lambda story: _GRAVEST_FIRST.index(wording.KINDS[story.conclusion]))
        of_its_kind = sum(
            wording.KINDS[each.conclusion] == wording.KINDS[gravest.conclusion] for each in alike
        )
        yield wording.finding_for_a_file(gravest, of_its_kind, stories)
    yield from _never_loaded(stories)
    yield from _hidden_by_the_exit_status(stories)
    yield from (
        wording.flaky_and_edited(test, stories) for test in stories.flaky if stories.changed.is_edited(test)
    )


def _why_unusable(stories: Stories) -> str:
    labelled = (("The old tests", stories.old_on_new), ("The change's own tests", stories.new_on_new))
    if not stories.old_on_new.runs:
        return "The old tests were not run."
    for label, outcomes in labelled:
        for run in outcomes.runs:
            if run.problem:
                return f"{label} were run on the new code. {run.problem}"
    on_old = stories.old_on_old
    for path in stories.old_on_new.unloaded:
        if (
            path not in on_old.paths
            and not on_old.was_stopped(path)
            and (problem := on_old.problem_with(path))
        ):
            return f"The old {path} does not run on the new code, and nothing shows how it did on the old. {problem}"
    for story in stories.all:
        if story.conclusion is Conclusion.UNDECIDED and story.old not in stories.flaky:
            problem = stories.old_on_old.problem_with(story.old.path)
            return f"`{story.old.name}` fails on the new code, and nothing shows how it did on the old. {problem}"
    return ""


def _why_nothing_is_shown(stories: Stories) -> str:
    sides = (stories.old_on_new, stories.old_on_old)
    has_old_tests = any(each.rows or each.unloaded for each in sides)
    if has_old_tests and not any(each.count("passed") for each in sides):
        reasons = [*stories.old_on_new.unloaded.values(), *(story.failure for story in stories.all)]
        return f"No old test passes, on the old code or on the new. {next(filter(None, reasons), '')}".strip()
    return ""


def _stands_for_its_file(story: Story, stories: Stories) -> bool:
    """Whether the test is reported with its whole file. A file that no longer loads is one cause, however many
    tests it has."""
    on_new = stories.old_on_new
    did_not_load = story.old.path in on_new.unloaded and story.old not in on_new.rows
    if did_not_load or story.old.path not in on_new.paths:
        return True
    new_path = stories.changed.new_path(story.old.path)
    return new_path in stories.outcomes_after_change(new_path).unloaded


def _never_loaded(stories: Stories) -> Iterator[Finding]:
    """Findings for old files that did not load and have no results, where the change hides that failure."""
    on_old = stories.old_on_old
    endless = {
        path: message
        for path, message in stories.old_on_new.unloaded.items()
        if path not in on_old.paths and on_old.was_stopped(path)
    }
    for path, message in (endless | on_old.unloaded).items():
        new_path = stories.changed.new_path(path)
        is_visible = new_path in stories.outcomes_after_change(new_path).unloaded
        if path not in stories.old_on_new.paths and path not in stories.changed.sources and not is_visible:
            yield wording.hidden_load_failure(path, stories.old_on_new.unloaded.get(path, message))


def _hidden_by_the_exit_status(stories: Stories) -> Iterator[Finding]:
    """The failures that no old test's story tells of: a new test's, and a file's that does not load."""
    if not stories.exit_status_is_newly_wrong:
        return
    for run in stories.new_on_new.runs or stories.old_on_new.runs:
        if run.status == 0:
            yield from (
                wording.exits_with_zero(path, message) for path, message in run.report.unloaded.items()
            )
    for test, rows in stories.new_on_new.rows.items():
        if stories.new_on_new.exits_with_zero_despite(test) and stories.is_added(test):
            failure = next(row.message for row in rows if row.outcome == "failed")
            yield wording.exits_with_zero(test.path, failure, wording.subject_of(test))


def _untested(suites: Sequence[Stories]) -> list[Finding]:
    """A finding if the change adds tests, and they were all run on the old code. That is done only if the code
    differs."""
    for stories in suites:
        added = [test for test in stories.new_or_edited() if stories.is_added(test)]
        if added and all(stories.new_on_old.covers(test.path) for test in added):
            return [wording.untested(added, stories)]
    return []


def _account(suites: Sequence[Stories]) -> RetestAccount:
    def named(tests: Iterable[TestId]) -> list[NamedTest]:
        return sorted({NamedTest(test.path, wording.subject_of(test)) for test in tests})

    return RetestAccount(
        ran=sum(each.old_on_new.count("passed", "failed", "expected_failure") for each in suites),
        passed=sum(each.old_on_new.count("passed") for each in suites),
        failed_before=sum(
            story.conclusion is Conclusion.FAILED_BEFORE for each in suites for story in each.all
        ),
        fixed=named(test for each in suites for test in each.fixed() if test not in each.flaky),
        fail_without_change=named(test for each in suites for test in _evidence_for_the_change(each)),
        flaky=named(test for each in suites for test in each.flaky),
    )


def _evidence_for_the_change(stories: Stories) -> Iterator[TestId]:
    """The new or edited tests that fail without the change. One that was edited to hide a failure does not count."""
    hiding = {story.new for story in stories.all if wording.KINDS.get(story.conclusion) == "failure_hidden"}
    return (
        test
        for test in stories.new_or_edited()
        if test not in hiding and stories.fails_without_the_change(test)
    )
