"""What a change did to a test that is still there: it may be turned off, emptied, or check less."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from cco_action.content.inventory.assertions import Weakening, weakenings
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.files import Pair, PlacedTest, State
from cco_action.content.inventory.helpers import helpers_of
from cco_action.content.inventory.model import Assertion, Claim, Helper, Test
from cco_action.content.inventory.rewrites import Rewrite
from cco_action.content.inventory.skips import skipped
from cco_action.model.finding import Finding


class Survivors:
    def __init__(
        self,
        before: State,
        after: State,
        code: CodeUnderTest,
        pairs: Sequence[Pair],
        fresh: Iterable[PlacedTest],
    ) -> None:
        self._code = code
        self._before = before
        self._after = after
        self._same_helpers: dict[tuple[int, int], bool] = {}
        self.changed = [pair for pair in pairs if not self._is_unchanged(pair)]
        self._gained = _gained_claims(self.changed, fresh)

    def findings(self) -> Iterator[Finding]:
        judged = ((pair.new, self._judge(pair)) for pair in self.changed if not pair.old.is_off)
        found = [(new, finding) for new, finding in judged if finding]
        skips = {
            (finding.path, finding.line, *new.test.scope, new.test.name)
            for new, finding in found
            if finding.kind == "test_skipped"
        }
        for new, finding in found:  # a parent's skip is reported once, not for each of its subtests
            if finding.kind != "test_skipped" or (finding.path, finding.line, *new.test.scope) not in skips:
                yield finding

    def _judge(self, pair: Pair) -> Finding | None:
        old, new = pair
        old_helpers, new_helpers = helpers_of(pair, self._before, self._after)
        if finding := skipped(pair, old_helpers, new_helpers):
            return finding
        checked, checks = _assertions(old.test, old_helpers), _assertions(new.test, new_helpers)
        is_folded = new.test.is_table and not old.test.is_table and new.test.name != old.test.name
        if not is_folded:
            for line, message in self._weakenings(Rewrite(old.test, new.test, new_helpers), checked, checks):
                return new.finding("assertion_weakened", message, line or new.test.line)
        if (checked or old.test.calls) and not checks and _is_empty(new.test):
            return new.finding("test_removed", "is still there, but its body is now empty", new.test.line)
        return None

    def _weakenings(
        self, rewrite: Rewrite, old: Sequence[Assertion], new: Sequence[Assertion]
    ) -> list[Weakening]:
        return weakenings(old, rewrite.comparable(new), lambda each: self._may_go(each, rewrite))

    def _may_go(self, assertion: Assertion, rewrite: Rewrite) -> bool:
        """Another test now checks it, as after a split, or what it checked is gone."""
        if assertion.claim in self._gained or rewrite.explains_loss_of(assertion):
            return True
        if self._code.has_changed and (rewrite.has_new_purpose or rewrite.is_in_a_helper(assertion)):
            return True
        if rewrite.lost_the_step_of(assertion) and self._code.is_rewritten:
            return True
        if self._code.gives_less_often(assertion.expected):
            return True
        return self._code.lost_any_of([assertion.subject, assertion.expected])

    def _is_unchanged(self, pair: Pair) -> bool:
        if _essence(pair.old.test) != _essence(pair.new.test):
            return False
        old, new = pair.old.helpers, pair.new.helpers
        return old.keys() == new.keys() and all(self._is_same(old[name], new[name]) for name in old)

    def _is_same(self, old: Helper, new: Helper) -> bool:
        key = id(old), id(new)  # many tests can share one large helper
        if key not in self._same_helpers:
            self._same_helpers[key] = _essence(old) == _essence(new)
        return self._same_helpers[key]


def _assertions(test: Test, helpers: Mapping[str, Helper]) -> list[Assertion]:
    return [*test.assertions, *(each for helper in helpers.values() for each in helper.assertions)]


def _gained_claims(changed: Iterable[Pair], fresh: Iterable[PlacedTest]) -> set[Claim]:
    gained = {each.claim for new in fresh if not new.is_off for each in new.test.assertions}
    for old, new in changed:
        gained |= {each.claim for each in new.test.assertions} - {each.claim for each in old.test.assertions}
    return gained


def _essence(code: Test | Helper) -> object:
    """All that counts of it, without where it stands."""
    assertions = [each.without_position() for each in code.assertions]
    switches = [each._replace(line=0, text="") for each in code.switches]
    return list(code.words), assertions, switches, code.calls


def _is_empty(test: Test) -> bool:
    return not any(word in test.calls for word in test.words) and not test.switches and len(test.words) <= 2
