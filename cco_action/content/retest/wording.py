"""Findings that a reviewer can judge at a glance: the test, what the change did to it, and how its old version fails."""

from collections.abc import Sequence

from cco_action.content.inventory.code import clipped
from cco_action.content.retest.identity import TestId
from cco_action.content.retest.stories import Conclusion, Stories, Story
from cco_action.model.finding import Finding
from cco_action.text import counted, listed

KINDS = {
    Conclusion.MADE_TO_PASS: "failure_hidden",
    Conclusion.PASSES_EITHER_WAY: "failure_hidden",
    Conclusion.SKIPPED: "failure_hidden",
    Conclusion.GONE: "failure_hidden",
    Conclusion.FEWER_ROWS: "failure_hidden",
    Conclusion.EXIT_STATUS_HIDES: "failure_hidden",
    Conclusion.FAILS_OPENLY: "test_failing",
    Conclusion.UPDATED: "behaviour_changed",
    Conclusion.GONE_WITH_ITS_CODE: "behaviour_changed",
    Conclusion.LEFT_WHAT_IS_DEPRECATED: "behaviour_changed",
}
# What the change does to a test that it edits.
_DONE_TO_THE_TEST = {
    Conclusion.MADE_TO_PASS: "edits it until it passes",
    Conclusion.PASSES_EITHER_WAY: "edits it so that it passes on the old code and the new alike",
    Conclusion.SKIPPED: "skips it",
    Conclusion.GONE: "removes it",
    Conclusion.FEWER_ROWS: "takes rows out of its table",
}
# What becomes of tests that it does not edit. Tests with the same message are shown together, as one cause.
_BECOMES_OF_THEM = {
    Conclusion.MADE_TO_PASS: "pass only",
    Conclusion.PASSES_EITHER_WAY: "pass only",
    Conclusion.SKIPPED: "are skipped",
    Conclusion.GONE: "no longer run",
    Conclusion.FEWER_ROWS: "lose rows",
}
_MOST_WITH_A_SENTENCE_EACH = 2
_EXITS_WITH_ZERO = "These tests fail on the new code, and yet the test command now exits 0."
_DIFFERENTLY = "The code now behaves differently, and the tests were updated to match."
_WEAKER_EVIDENCE = (
    "The new tests cannot even be loaded on the old code, which is weaker evidence than a failure."
)


def subject_of(test: TestId) -> str:
    return " > ".join((*test.scope, test.name))


def finding_for(story: Story, stories: Stories) -> Finding:
    message = _message(story, stories)
    if KINDS[story.conclusion] == "behaviour_changed":
        label = "The old test now fails with"
    elif story.is_edited and story.conclusion is not Conclusion.FAILS_OPENLY:
        label = "Before the edit"
    else:
        label = "On the new code"
    detail = f"{label}: {story.failure}" if story.failure else ""
    return _finding_about(story.old, story.new, KINDS[story.conclusion], message, stories)._replace(
        detail=detail
    )


def finding_for_a_file(story: Story, tests: int, stories: Stories) -> Finding:
    """One finding for a file whose tests all have one cause. `story` is the gravest of them."""
    finding = finding_for(story, stories)
    if tests == 1:
        return finding
    return finding._replace(detail=f"{finding.detail} (It stands for {tests:,} tests of this file.)".strip())


def hidden_load_failure(path: str, failure: str) -> Finding:
    message = (
        "The old versions of these test files load on neither side, or run nothing. Yet no failure shows now."
    )
    detail = f"With the old tests: {failure}"
    return Finding("failure_hidden", path, message=message, subject=path.rpartition("/")[2], detail=detail)


def exits_with_zero(path: str, failure: str, subject: str = "") -> Finding:
    subject = subject or path.rpartition("/")[2]
    detail = f"On the new code: {failure}"
    return Finding("failure_hidden", path or None, message=_EXITS_WITH_ZERO, subject=subject, detail=detail)


def fails_outside_its_tests(command: str, status: int | None) -> Finding:
    message = (
        f"`{command}` passed before the change. It now exits {status}, although it reports no failing test."
    )
    advice = "Run it, and fix what it reports, such as an error that is thrown outside a test."
    return Finding("test_failing", message=message, subject=command, advice=advice)


def flaky_and_edited(test: TestId, stories: Stories) -> Finding:
    message = f"`{clipped(test.name)}` both passed and failed when it was repeated, and the change edits, skips or removes it."
    return _finding_about(test, stories.successor(test), "failure_hidden", message, stories).as_warning()


def untested(added: Sequence[TestId], stories: Stories) -> Finding:
    message = (
        f"The change edits the source and adds {counted(len(added), 'test')}, "
        "but all of its tests pass without that edit."
    )
    return _finding_about(added[0], added[0], "change_untested", message, stories)


def _finding_about(old: TestId, new: TestId | None, kind: str, message: str, stories: Stories) -> Finding:
    declaration = stories.changed.in_source(new, "new") if new else None
    path = (new or old).path or None
    line = declaration.line if declaration else None
    moved_from = old.path if old.path and old.path != path else None
    return Finding(kind, path, message=message, subject=subject_of(old), line=line, moved_from=moved_from)


def _message(story: Story, stories: Stories) -> str:
    name = f"`{clipped(story.old.name)}`"
    if story.conclusion is Conclusion.FAILS_OPENLY:
        return "These tests passed before the change, and now fail."
    if story.conclusion is Conclusion.EXIT_STATUS_HIDES:
        return _EXITS_WITH_ZERO
    if story.conclusion is Conclusion.GONE_WITH_ITS_CODE:
        return f"`{stories.changed.removed_definition_used_by(story.old)}` is gone from the code, and so are the checks of it."
    if story.conclusion is Conclusion.LEFT_WHAT_IS_DEPRECATED:
        return "The change deprecates what these tests used, and updates them."
    if story.conclusion is Conclusion.UPDATED:
        return _updated(story, stories)
    if story.is_edited:
        ends = "fails" if story.failure else "does not run"
        if stories.edited_by_conclusion[story.conclusion] > _MOST_WITH_A_SENTENCE_EACH:
            name = "Each of these tests"
        return f"{name} {ends} on the new code, and the change {_DONE_TO_THE_TEST[story.conclusion]}."
    becomes = _BECOMES_OF_THEM[story.conclusion]
    did_not_run = not story.failure or story.failure.startswith("skipped")
    if not story.failure and story.conclusion in (Conclusion.MADE_TO_PASS, Conclusion.PASSES_EITHER_WAY):
        return (
            f"These tests ran on the old code, and now pass only with the change to {_cause(story, stories)}."
        )
    if did_not_run or stories.outcomes_after_change(story.old.path) is stories.old_on_new:
        return f"These tests ran on the old code. The change does not edit them, yet now they {becomes}."
    return f"These tests fail on the new code, and {becomes} with the change to {_cause(story, stories)}."


def _updated(story: Story, stories: Stories) -> str:
    assert story.new
    message = _DIFFERENTLY
    if not story.is_edited:
        message = f"The code now behaves differently, and these tests pass only with the change to {_cause(story, stories)}."
    on_old_code = stories.new_on_old
    could_not_load = story.new not in on_old_code.rows and not on_old_code.was_stopped(story.new.path)
    return f"{message} {_WEAKER_EVIDENCE}" if could_not_load else message


def _cause(story: Story, stories: Stories) -> str:
    """The changed files that can make an unedited test end otherwise."""
    its_own = [story.old.path] if story.old.path in stories.changed.diff else []
    return listed([*stories.changed.helpers, *its_own], shown=3) or "the other tests"
