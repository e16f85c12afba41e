"""Decides whether the loss of a test or an assertion is explained by the rest of the change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from cco_action.content.inventory.bodies import END, Assertion
from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.claims import Claim, all_of
from cco_action.content.inventory.code import NULL, Code, clipped, is_literal, literals, names, outer_calls
from cco_action.content.inventory.code_under_test import CodeUnderTest, ReachedCode
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.definitions import Definition, SourceEdit
from cco_action.content.inventory.duplicates import Duplicates
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.helpers import CheckDifferences
from cco_action.content.inventory.strength import implies
from cco_action.model.finding import Finding

_MOST_CANDIDATES = 50  # tests that one lost test or assertion is compared with


class GainedChecks(NamedTuple):
    """A new test, or what is new in a changed one."""

    case: DeclaredCase
    assertions: Sequence[Assertion]
    is_an_addition: bool  # else each of the assertions only takes an old one's place
    is_an_update: bool = False  # one of them expects another value than the old one did


class Explanation(NamedTuple):
    """Why something was lost. With a `reason` there is no finding, and with an `edit` only a warning."""

    reason: Literal["checked_elsewhere", "code_removed"] | None = None
    edit: str = ""  # a sentence on the edit of the source that makes the finding a warning

    def apply(self, finding: Finding) -> Finding:
        if not self.edit:
            return finding
        cause = f"{finding.cause or 'Tests go, or check less.'} {self.edit.replace(', which it ', ', which they ')}"
        return finding._replace(message=f"{finding.message} {self.edit}", cause=cause).as_warning()


class LossExplainer:
    """Looks for what explains a lost test or assertion: it is checked elsewhere, or its code is gone or edited."""

    def __init__(
        self,
        after: OutlinedFiles,
        code: CodeUnderTest,
        differences: CheckDifferences,
        gains: Iterable[GainedChecks],
    ) -> None:
        """`gains` is gone through only if something is lost."""
        self._after = after
        self._code = code
        self._before_helpers, self._after_helpers = differences.before, differences.after
        self._unread_gains = gains
        self._reach = lru_cache(maxsize=16)(self._find_reach)  # each can hold all the names of a project
        self._words = cache(self._before_helpers.names_reached)
        self._duplicates = Duplicates(after, differences)
        self._tokens = cache(self._after_helpers.tokens_reached)
        self._data_edits = cache(lambda test: code.data_edits_among(literals(test.code)))
        self._gain_words = cache(self._after_helpers.names_reached)
        self._gain_reach = cache(lambda test: set(code.reach(test.outline, self._gain_words(test)).edits))

    def of_test(self, gone: DeclaredCase) -> Explanation:
        checks = [each for each in self._before_helpers.assertions(gone) if each.can_fail]
        if gone.is_disabled or self._has_moved(gone, checks) or self._duplicates.has_one(gone):
            return Explanation("checked_elsewhere")
        code = (
            *gone.code,
            *(
                token
                for each in self._before_helpers.with_hooks_and_helpers(gone.test)[1:]
                for token in each.code
            ),
        )
        if self._uses_what_is_gone(gone, code) or self._code.deleted_file_among(literals(gone.code)):
            return Explanation("code_removed")
        return self._explain_by_source_edit(gone)

    def of_assertion(self, case: DeclaredCase, lost: Assertion, survivor: DeclaredCase) -> Explanation:
        if any(gain is not survivor for gain in self._cases_that_now_check(lost, case, lost.position)):
            return Explanation("checked_elsewhere")
        code = (*lost.claim.code, *lost.written.code, *lost.condition.code)
        if self._uses_what_is_gone(case, code) or self._error_result_is_gone(case, lost):
            return Explanation("code_removed")
        explanation = self._explain_by_source_edit(case)
        return explanation if explanation.edit else self._explain_by_an_update(case)

    def reaches_an_edit(self, test: Declaration) -> bool:
        return self._code.edits_any_of(test.outline, self._words(test)) or bool(self._data_edits(test))

    def _has_moved(self, gone: DeclaredCase, checks: Sequence[Assertion]) -> bool:
        """Whether new tests or assertions make each of its claims, from the same inputs."""
        if gone.row:  # what the table's other rows check too is still checked by them
            unbound = {each.claim for each in self._before_helpers.checks(gone.test).assertions}
            checks = [each for each in checks if each.claim not in unbound] or checks
        for lost in checks:
            others = self._cases_that_now_check(lost, gone, END)
            if not any(
                gone.fixtures <= each.fixtures or gone.fixtures <= self._tokens(each) for each in others
            ):
                return False
        return bool(checks)

    def _cases_that_now_check(
        self, lost: Assertion, case: DeclaredCase, before: int
    ) -> Iterator[DeclaredCase]:
        """The tests that now make this claim, as often, after the same steps, and on the real thing."""
        steps = {token for token, position in case.inputs.items() if position < before}
        steps = {
            each for each in steps if is_literal(each) or not self._before_helpers.is_helper(case.test, each)
        }
        ran = all_of([lost.condition, *(each.condition.negated() for each in case.skips)])
        for other, assertion in self._gains_by_claim.get(lost.claim, ())[:_MOST_CANDIDATES]:
            runs = all_of([assertion.condition, *(each.condition.negated() for each in other.skips)])
            mocked = _mocked_names(other) - _mocked_names(case)
            if implies(ran, runs) and mocked.isdisjoint(lost.claim.subject) and steps <= self._tokens(other):
                yield other

    def _uses_what_is_gone(self, case: DeclaredCase, code: Code) -> bool:
        test = case.test
        used = set(names(code)) - test.variables.history.keys() - test.outline.helpers.keys()
        only_labels = used - {name for name, after in pairwise((*code, "")) if after != "="}
        owners = set()
        for gone in self._code.gone_among(test.outline, used):
            if self._duplicates.is_still_used(gone.name, case.path):
                continue
            is_named = gone.owner in self._words(test) if gone.owner else gone.name not in only_labels
            if is_named:
                return True
            if gone.owner:
                owners.add(gone.owner)
        # A method or a field is this class's only if the test comes by the class. That is slow to find out.
        return bool(owners) and not owners.isdisjoint(self._reach(test, False).names)

    def _error_result_is_gone(self, case: DeclaredCase, lost: Assertion) -> bool:
        """Whether Go's `if err != nil` went with the function's error result, or with a call of the standard
        library."""
        if lost.claim.expected != NULL or case.test.syntax.language.name != "go":
            return False
        called = [name for _, name in outer_calls(lost.claim.subject)][-1:]
        standard = (
            each.module.rpartition("/")[2] for each in case.test.outline.imports if "." not in each.module
        )
        is_still_called = any(
            name in each.calls
            for name in called
            for each in self._after.tests(case.path)
            if each.name == case.test.name
        )
        if lost.claim.subject[0] in {"os", *standard} and not is_still_called:
            return True
        edits = (edit for edit in self._reach(case.test, False).edits if [edit.name] == called)
        return any(_returns_an_error(edit.old) and not _returns_an_error(edit.new) for edit in edits)

    def _explain_by_source_edit(self, gone: DeclaredCase) -> Explanation:
        for through_unchanged in (False, True):  # the quick way first
            reach = self._reach(gone.test, through_unchanged)
            reach.edits.sort(key=lambda edit: edit.name not in gone.test.words)
            for edit in reach.edits:
                if edit.only_cuts:
                    return Explanation(edit=f"The change only cuts from {self._describe_edit(edit, gone)}.")
            for edit in self._edits_checked_by(self._gaining_tests, gone, reach):
                return Explanation(
                    edit=f"The change edits {self._describe_edit(edit, gone)}, and adds a check of it."
                )
        for path, only_cuts in self._data_edits(gone.test):
            if only_cuts or any(path in dict(self._data_edits(test)) for test in self._gaining_tests):
                return Explanation(edit=f"The change edits `{clipped(path)}`, which it tested.")
        return Explanation()

    def _explain_by_an_update(self, case: DeclaredCase) -> Explanation:
        """Where tests now expect something else of a function, one assertion on it may well have no successor."""
        updated = list(dict.fromkeys(gain.case.test for gain in self._gains if gain.is_an_update))
        if not updated:
            return Explanation()
        for edit in self._edits_checked_by(updated, case, self._reach(case.test, True)):
            return Explanation(
                edit=f"The change edits {self._describe_edit(edit, case)}, and updates a check of it."
            )
        return Explanation()

    def _describe_edit(self, edit: SourceEdit, gone: DeclaredCase) -> str:
        """Names an edit for a message. Calls are followed by name alone, so only a function that the test names
        is sure to be one that it tested."""
        place = f"`{clipped(edit.path)}`"
        if edit.name:
            place = f"`{clipped(edit.name)}` in {place}"
        return f"{place}, which it {'tested' if edit.name in gone.test.words else 'may have tested'}"

    def _edits_checked_by(
        self, tests: Sequence[Declaration], gone: DeclaredCase, reach: ReachedCode
    ) -> Iterable[SourceEdit]:
        if not reach.edits:
            return
        gains = sorted(tests, key=lambda test: test.outline.path != gone.path)
        new_names = {edit.new.name: edit for edit in reach.edits if edit.new}
        for test in gains[:_MOST_CANDIDATES]:
            yield from (new_names[name] for name in sorted(self._gain_words(test) & new_names.keys()))
        for test in gains[:_MOST_CANDIDATES]:
            reached = self._gain_reach(test)
            yield from (edit for edit in reach.edits if edit in reached)

    def _find_reach(self, test: Declaration, through_unchanged: bool) -> ReachedCode:
        return self._code.reach(test.outline, self._words(test), through_unchanged)

    @cached_property
    def _gains(self) -> list[GainedChecks]:
        real = (
            gain._replace(assertions=[each for each in gain.assertions if each.can_fail])
            for gain in self._unread_gains
        )
        return [gain for gain in real if gain.assertions and not gain.case.is_disabled]

    @cached_property
    def _gaining_tests(self) -> list[Declaration]:
        return list(dict.fromkeys(gain.case.test for gain in self._gains if gain.is_an_addition))

    @cached_property
    def _gains_by_claim(self) -> dict[Claim, list[tuple[DeclaredCase, Assertion]]]:
        found = defaultdict(list)
        for gain in self._gains:
            for each in gain.assertions:
                found[each.claim].append((gain.case, each))
        return dict(found)


def _returns_an_error(function: Definition | None) -> bool:
    if function is None:
        return False
    signature = function.text.partition("\n\t")[0]
    return re.search(r"\berror\)? \{", signature) is not None


def _mocked_names(case: DeclaredCase) -> set[str]:
    return {each.name for each in case.test.body.mocks}
