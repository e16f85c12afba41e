"""What a change did to a test that is still there: it may be turned off, check less, or expect something else."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from posixpath import commonprefix

from cco_action.content.counting import without, without_common
from cco_action.content.inventory.bodies import Assertion, Mock, Retry, Skip
from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.claims import ALWAYS, NEVER, Claim, all_of, any_of
from cco_action.content.inventory.code import Code, as_text, clipped, names, outer_calls
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.helpers import CheckDifferences
from cco_action.content.inventory.matchers import MESSAGE
from cco_action.content.inventory.strength import ClaimChange, form, implies
from cco_action.content.inventory.succession import AssertionPair, pair_assertions

_LEAD = 30  # characters


class Survivor:
    """One test, or one row of a table, in both versions."""

    def __init__(self, old: DeclaredCase, new: DeclaredCase, differences: CheckDifferences) -> None:
        self.old = old
        self.new = new
        self._differences = differences
        self._old_checks, self._new_checks = differences.between(old.test, new.test)
        self.has_the_same_row = (old.row and old.row.code) == (new.row and new.row.code)

    @cached_property
    def changes(self) -> tuple[list[Assertion], list[Assertion]]:
        """The assertions that only the old version has, and those that only the new one has."""
        if self.has_the_same_row and _columns(self.old) == _columns(self.new):
            had, has = self._old_checks.assertions, self._new_checks.assertions
            had, has = self.old.bound_assertions(had), self.new.bound_assertions(has)
        else:
            had = self._differences.before.assertions(self.old)
            has = self._differences.after.assertions(self.new)
        key = "written" if self._has_a_moved_fixture() else "comparison_key"
        return without_common(had, has, attrgetter(key))

    def _has_a_moved_fixture(self) -> bool:
        """Whether an unchanged fixture moved into or out of the test's file. cco knows its value only there, so
        the two versions cannot be compared by value."""
        old, new = self.old.test, self.new.test
        moved = [
            name for name in new.parameters if (name in old.outline.helpers) != (name in new.outline.helpers)
        ]
        if not moved or old.text != new.text:
            return False
        was = [each.text for name in moved for each in self._differences.before.shared_helper(old, name)]
        now = [each.text for name in moved for each in self._differences.after.shared_helper(new, name)]
        return bool(was) and was == now

    @cached_property
    def assertion_pairs(self) -> list[AssertionPair]:
        lost, gained = self.changes
        if not lost:
            return []
        old, new = self.old.test, self.new.test
        renamed = (old.variables.history.keys() - new.words) | (new.variables.history.keys() - old.words)
        kept = self.new.bound_assertions(new.body.assertions)
        if self.new.row:  # what a row's own values keep it from is lost like any other assertion
            is_dead = {each.position for each in new.body.assertions if each.condition == NEVER}
            gained = [each for each in gained if each.condition != NEVER or each.position in is_dead]
        lost = [each for each in lost if not self._is_unwrapped(each)]
        return pair_assertions(lost, gained, kept, renamed)

    def _is_unwrapped(self, lost: Assertion) -> bool:
        """Whether Rust's `result.unwrap()` now asks what `assert!(result.is_ok())` did."""
        subject = "".join(lost.written.subject)
        return form(lost.claim) == "exists" and any(
            subject + each in self.new.test.text for each in (".unwrap()", ".expect(")
        )

    def new_skip(self) -> tuple[Skip, bool] | None:
        """A skip that turns the test off where it used to run, and whether the text proves that."""
        had = self._skips(self.old, self._old_checks.skips)
        has = [
            each for each in self._skips(self.new, self._new_checks.skips) if self._spares_an_old_check(each)
        ]
        # An `if` around all the assertions is a skip in other words.
        was_off = any_of(each.condition for each in had)
        if assertions := self.old.test.body.assertions:
            was_off = any_of([was_off, all_of(each.condition.negated() for each in assertions)])
        wider = [each for each in has if not implies(each.condition, was_off)]
        is_disabled = any_of(each.condition for each in has)
        dropped = [each.condition for each in had if not implies(each.condition, is_disabled)]
        for skip in wider:
            if len(wider) > len(dropped) or _subjects(skip.condition) <= _subjects(any_of(dropped)):
                return skip, True
        # A condition that took the place of an unrelated one may be the same one, spelt another way.
        return (wider[0], False) if wider else None

    @property
    def old_skips(self) -> list[Skip]:
        return self._skips(self.old, self._old_checks.skips)

    def _skips(self, case: DeclaredCase, with_helpers: Sequence[Skip]) -> list[Skip]:
        through_helpers = (each.rewritten(case.bound) for each in with_helpers if each.helper)
        return [each for each in (*case.skips, *through_helpers) if each.condition != NEVER]

    def _spares_an_old_check(self, skip: Skip) -> bool:
        """Whether the skip keeps an old check from running. A return before new assertions alone takes nothing away."""
        if not skip.is_return or not skip.position:
            return True
        later = [each for each in self.new.test.body.assertions if each.position >= skip.position]
        new_ones = without(
            self._new_checks.assertions, [pair.new for pair in self.assertion_pairs if pair.new], _position
        )
        has_calls = any(call.link.node.start_byte >= skip.position for call in self.new.test.body.calls)
        return bool(without(later, new_ones, _position)) or (not later and has_calls)

    def weakenings(self) -> Iterator[tuple[str, int]]:
        """The weakenings that the text proves, whatever else the change does. Each is a phrase and a line."""
        for old, new, how in self.assertion_pairs:
            if not new:
                continue
            if new.is_swallowed:
                yield f"no longer fails when {quote(new)} does", new.line
            elif new.condition == NEVER:
                yield f"can no longer reach {quote(new)}", new.line
            elif new.is_vacuous and old.written == new.written:
                yield f"now gives {quote(new)} a fixed value to check", new.line
            elif new.is_vacuous or how is ClaimChange.WEAKER:
                yield before_and_after(old, new), new.line
            elif self._runs_less_often(old, new) and not self._depends_on_the_row(new):
                yield f"now checks {quote(new)} only under a condition", new.line
        for name in self._newly_swallowed_calls():
            yield f"no longer fails when `{clipped(name)}` raises", self.new.line
        for mock in self._new_mocks():
            yield f"now asserts on `{clipped(mock.name)}`, which `{clipped(mock.text)}` replaces", mock.line

    def _newly_swallowed_calls(self) -> list[str]:
        """A test with no assertions checks that its last call does not raise. These are now caught."""
        old_calls = [each for each in self.old.test.body.calls if each.link.is_called]
        new_calls = [each for each in self.new.test.body.calls if each.link.is_called]
        if self.old.test.body.assertions or not old_calls or any(each.is_swallowed for each in old_calls):
            return []
        last = old_calls[-1].link.name
        return [last for each in new_calls if each.is_swallowed and each.link.name == last]

    def unsettled_conditions(self) -> Iterator[Assertion]:
        """The assertions under a new condition that a row may or may not still meet."""
        for old, new, _ in self.assertion_pairs:
            if new and new.can_fail and self._runs_less_often(old, new) and self._depends_on_the_row(new):
                yield new

    def _depends_on_the_row(self, new: Assertion) -> bool:
        unbound = self._differences.after.checks(self.new.test).assertions if self.new.row else ()
        is_in_the_test = any(each.position == new.position for each in unbound)
        return is_in_the_test and all(each.condition != new.condition for each in unbound)

    @property
    def checks_the_same(self) -> bool:
        return all(pair.new and pair.how is ClaimChange.NONE for pair in self.assertion_pairs)

    @property
    def is_renamed(self) -> bool:
        return self.old.name != self.new.name and self.old.test.kind == "test" and self.old.test.has_a_title

    def _runs_less_often(self, old: Assertion, new: Assertion) -> bool:
        if new.condition in (ALWAYS, old.condition):
            return False
        ran = all_of([old.condition, *(each.condition.negated() for each in self.old_skips)])
        alike = [
            each for each in self.changes[1] if each.written.subject == new.written.subject and each.can_fail
        ]
        runs = any_of(each.condition for each in alike)
        covers_each_branch = any(each.condition.negated() in _terms(runs) for each in alike)
        if covers_each_branch or implies(ran, runs):
            return False
        return old.condition == ALWAYS or implies(new.condition, old.condition)

    def _new_mocks(self) -> Iterator[Mock]:
        """The new mocks that replace a function whose result the old test asserted on, and the new one still does."""
        old, new = self.old.test, self.new.test
        had = {(each.owner, each.name) for each in (*old.outer_mocks, *self._old_checks.mocks)}
        shadows = [
            Mock("", name, helpers[0].text.strip().partition("\n")[0], helpers[0].line)
            for name in new.calls & old.calls
            if (helpers := new.outline.helpers.get(name))
            and name not in old.outline.helpers
            and not helpers[0].owner
            and _gives_its_own_answer(helpers[0])
        ]
        shadows += [
            Mock("", name, f"an import from {'.'.join(new.outline.imported_names[name][:-1])}", new.line)
            for name in new.calls & old.outline.imported_names.keys() & new.outline.imported_names.keys()
            if old.outline.imported_names[name] != new.outline.imported_names[name]
            and self._differences.after.is_helper(new, name)
        ]
        for mock in (*new.outer_mocks, *self._new_checks.mocks, *shadows):
            replaced = mock.owner, mock.name
            if replaced in had or replaced not in _asserted_on(self.new):
                continue
            # To reach the mock, the test may now call the function through its module, or on another object.
            real = _asserted_on(self.old) - had
            was_real = replaced in real or mock.name in {name for _, name in real} - {name for _, name in had}
            if was_real and not self._differences.before.is_helper(old, mock.name):
                yield mock

    def new_retry(self) -> Retry | None:
        had, has = ([*each.test.outer_retries, *each.test.body.retries] for each in (self.old, self.new))
        return has[-1] if len(has) > len(had) else None

    def lost_input(self) -> str | None:
        """A step or a value that it no longer has, or a fixture that another has replaced."""
        old, new = self.old, self.new
        if (old.test.text == new.test.text and self.has_the_same_row) or old.test.body.is_partial:
            return None
        lost = [each for each in old.inputs if each not in new.inputs and each not in new.code]
        moved = self._differences.after.tokens_reached(new) if lost else set()
        is_own = (each for each in lost if not self._differences.before.is_helper(old.test, each))
        lost = [each for each in is_own if each not in moved and each.strip('"') not in new.name]
        unused = old.fixtures - new.fixtures - set(old.test.code) if new.fixtures - old.fixtures else ()
        return next(iter([*lost, *sorted(unused)]), None)


def _position(assertion: Assertion) -> int:
    return assertion.position


def _columns(case: DeclaredCase) -> Sequence[str]:
    return case.row.table.columns if case.row else ()


def _terms(claim: Claim) -> set[Claim]:
    return {claim, *(term for part in claim.parts for term in _terms(part))}


def _subjects(claim: Claim) -> set[object]:
    return {term.subject or term.expected for term in _terms(claim) if not term.parts and term != ALWAYS}


def _gives_its_own_answer(function: Declaration) -> bool:
    """Whether the function makes up a result. An abstract method gives none, and a wrapper passes the call on
    to the real thing."""
    is_abstract = "NotImplemented" in function.text
    passes_it_on = any(call.link.name == function.name for call in function.body.calls)
    result = function.variables.result
    is_fixed = result is not None and result.node is not None and not names(function.syntax.code(result.node))
    return not is_abstract and (is_fixed or not passes_it_on)


def _asserted_on(case: DeclaredCase) -> set[tuple[str, str]]:
    claims = (
        term for each in case.test.body.assertions for term in _terms(each.claim) | _terms(each.written)
    )
    needs_brackets = case.test.syntax.language.name != "ruby"
    calls = (call for claim in claims for call in outer_calls(claim.subject, needs_brackets))
    return {(owner.lower(), name) for owner, name in calls}


def before_and_after(old: Assertion, new: Assertion) -> str:
    """A phrase that quotes both versions of an assertion. Long ones are quoted from near where they differ."""
    before, after = (" ".join(each.text.split()) for each in (old, new))
    if before == after and old.claim.code == new.claim.code:
        return f"still has {quote(new)}, but it now asks something else, since a value has changed"
    if before == after:  # what differs is in a variable, a row or an argument
        was, now = _differing_parts(old.claim.code, new.claim.code)
        return f"still has {quote(new)}, but with {now} in place of {was}"
    before, after = _from_near_the_difference(before, after)
    return f"checked `{clipped(before)}` and now checks `{clipped(after)}`"


def _from_near_the_difference(*texts: str) -> list[str]:
    start = len(commonprefix(texts)) - _LEAD
    return [f"...{text[start:]}" if start > _LEAD else text for text in texts]


def _differing_parts(old: Code, new: Code) -> list[str]:
    start = len(commonprefix([old, new]))
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    parts = (code[start : len(code) - end] for code in (old, new))
    texts = _from_near_the_difference(*(as_text(part).strip(", ") for part in parts))
    return [f"`{clipped(text)}`" if text else "nothing" for text in texts]


def part_of(assertion: Assertion) -> str:
    """Quotes an assertion for a message, and says so if the claim is only about the message of an exception."""
    is_the_message = assertion.claim.subject[-2:] == MESSAGE and "raises" in assertion.text.lower()
    return f"the message in {quote(assertion)}" if is_the_message else quote(assertion)


def quote(assertion: Assertion) -> str:
    place = f" in `{clipped(assertion.helper)}`" if assertion.helper else ""
    return f"`{clipped(assertion.text)}`{place}"
