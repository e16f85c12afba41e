"""The findings on a test that is still there."""

from collections.abc import Iterator
from itertools import islice

from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.losses import LossExplainer
from cco_action.content.inventory.strength import ClaimChange
from cco_action.content.inventory.survivors import Survivor, before_and_after, part_of, quote
from cco_action.model.finding import Finding

_UNSURE = "cco cannot tell whether that"


def findings(survivor: Survivor, losses: LossExplainer, code: CodeUnderTest) -> Iterator[Finding]:
    old, new = survivor.old, survivor.new
    # What the test's body does is reported on the test, and what a titled row does on that row.
    case = new if new.is_titled_row and not survivor.has_the_same_row else DeclaredCase(new.test)
    if new.test.kind == "hook" and new.test.outline.tests:  # its skips and mocks are reported on its tests
        yield from _lost_assertions(survivor, case, losses)
        yield from (case.finding("assertion_weakened", *each) for each in islice(survivor.weakenings(), 1))
        return
    if skip := _skipped(survivor, case):
        yield skip
        if skip.severity == "error":
            return
    if retry := survivor.new_retry():
        quoted = f"`{clipped(retry.text)}`"
        cause = f"{quoted} lets a test fail and still pass." if retry in new.test.outer_retries else ""
        yield case.finding("suppression_added", f"is now retried when it fails: {quoted}", retry.line, cause)
    for phrase, line in islice(survivor.weakenings(), 1):
        yield case.finding("assertion_weakened", phrase, line, _shared(case, line, f"Each test {phrase}."))
    for each in survivor.unsettled_conditions():
        phrase = f"now checks {quote(each)} only for some rows. {_UNSURE} leaves out an old one"
        yield case.finding("assertion_weakened", phrase, each.line).as_warning()
    yield from _lost_assertions(survivor, case, losses)
    if old.test.kind == "test" and old.test.calls and not old.test.body.assertions and new.test.is_empty:
        yield case.finding("test_removed", "is still there, but its body is now empty", new.line)
    else:
        yield from _changed_expectations(survivor, case, losses, code)
    if old.test.rows and new.test.is_table and not new.test.rows:
        phrase = f"now computes its rows. {_UNSURE} keeps them all"
        yield case.finding("test_removed", phrase, new.line).as_warning()
    if (old.test.body.is_partial or new.test.body.is_partial) and old.test.text != new.test.text:
        phrase = f"changed, and is nested too deeply to read. {_UNSURE} weakens it"
        yield case.finding("assertion_weakened", phrase, new.line).as_warning()


def _skipped(survivor: Survivor, case: DeclaredCase) -> Finding | None:
    found = survivor.new_skip()
    if not found:
        return None
    skip, is_proved = found
    had = survivor.old_skips
    was = f"had {had[0].shown}" if had else "always ran"
    now = f"{'returns early at' if skip.is_return else 'has'} {skip.shown}"
    if skip.is_return and skip.shown.rstrip("`;} ").endswith(("continue", "break")):
        now = f"leaves out a part of its loop at {skip.shown}"
    if skip.condition.expected == ("raises",):
        now = f"passes as soon as it raises, with {skip.shown}"
    cause = _shared(case, skip.line, f"Each test now {now}.")
    if is_proved:
        return case.finding("test_skipped", f"{was}, and now {now}", skip.line, cause)
    phrase = f"{was}, and now {now}. {_UNSURE} skips it more often"
    cause = f"Each test now {now} in place of another condition. {_UNSURE} skips more."
    return case.finding("test_skipped", phrase, skip.line, cause).as_warning()


def _shared(case: DeclaredCase, line: int, cause: str) -> str:
    """The cause, if the line is outside the test. There it may cause findings on other tests too."""
    test = case.test
    is_inside = test.outline.source.count(b"\n", 0, test.start) < line <= test.node.end_point[0] + 1
    return "" if is_inside else cause


def _lost_assertions(survivor: Survivor, case: DeclaredCase, losses: LossExplainer) -> Iterator[Finding]:
    for old, new, how in survivor.assertion_pairs:
        if new and how not in (ClaimChange.SMALLER_PART, ClaimChange.UNKNOWN):
            continue
        explanation = losses.of_assertion(survivor.old, old, survivor.new)
        if explanation.reason:
            continue
        is_comparable = new is not None and (how is ClaimChange.SMALLER_PART or old.text == new.text)
        phrase = before_and_after(old, new) if new and is_comparable else f"no longer checks {part_of(old)}"
        cause = f"Each test {phrase}." if old.helper else ""
        if new and how is ClaimChange.UNKNOWN and not explanation.edit:
            phrase += f". cco cannot tell whether {'that' if is_comparable else quote(new)} asks as much"
            cause = f"Assertions are rewritten. {_UNSURE} asks as much."
            yield case.finding("assertion_weakened", phrase, new.line, cause).as_warning()
        else:
            yield explanation.apply(
                case.finding("assertion_weakened", phrase, new.line if new else case.line, cause)
            )


def _changed_expectations(
    survivor: Survivor, case: DeclaredCase, losses: LossExplainer, code: CodeUnderTest
) -> Iterator[Finding]:
    changed = [
        (old, new, how)
        for old, new, how in survivor.assertion_pairs
        if new
        and new.can_fail
        and how in (ClaimChange.OTHER_VALUE, ClaimChange.OTHER_WORDS, ClaimChange.OTHER_INPUT)
    ]
    lost_input = (
        survivor.lost_input() if survivor.checks_the_same and survivor.new.test.kind == "test" else None
    )
    if not (changed or lost_input) or (code.is_edited and losses.reaches_an_edit(survivor.old.test)):
        return
    where = where_for_all = "The change edits no source"
    if code.is_edited:
        where += " that it reaches"
        where_for_all += " that they reach"
    cause = f"Tests get other inputs, or expect other values. {where_for_all}."
    if lost_input:
        phrase = f"no longer uses `{clipped(lost_input)}`. {where}"
        yield case.finding("expectation_changed", phrase, survivor.new.line, cause).as_warning()
    # Under another name and with other inputs, it is another test, which may well expect something else.
    is_another_test = survivor.is_renamed and survivor.old.inputs != survivor.new.inputs
    for old, new, how in changed:
        line = new.line if survivor.has_the_same_row else survivor.new.line
        finding = case.finding("expectation_changed", f"{before_and_after(old, new)}. {where}", line)
        if code.is_edited or how is not ClaimChange.OTHER_VALUE or is_another_test:
            finding = finding._replace(cause=cause).as_warning()
        yield finding
