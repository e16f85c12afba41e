"""What a change did to a test that is still there: it may be turned off, emptied, or check less."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cco_action.content.inventory.assertions import weakenings
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.conditions import added_switch
from cco_action.content.inventory.files import Pair, Placed, State
from cco_action.content.inventory.model import Assertion, Helper, Switch, Test
from cco_action.content.inventory.product import Product
from cco_action.model.finding import Finding

# A function from a file that is not read, whose name says what it does.
_SKIPS_BY_NAME = re.compile(r"_?(maybe_?)?skip_?(if|on|unless|when|without)", re.IGNORECASE)


class Survivors:
    def __init__(
        self, before: State, after: State, product: Product, pairs: Sequence[Pair], fresh: Iterable[Placed]
    ) -> None:
        self._product = product
        self._before = before
        self._after = after
        self._same_helpers: dict[tuple[int, int], bool] = {}
        self.changed = [pair for pair in pairs if not self._is_unchanged(pair)]
        self._gained = _gained_claims(self.changed, fresh)

    def findings(self) -> Iterator[Finding]:
        for pair in self.changed:
            if not pair.old.is_off and (finding := self._judge(pair)):
                yield finding

    def _judge(self, pair: Pair) -> Finding | None:
        old, new = pair
        old_helpers = _helpers(old, old.test.calls - new.test.calls, self._before)
        new_helpers = _helpers(new, new.test.calls - old.test.calls, self._after)
        if skipped := _skipped(pair, old_helpers, new_helpers):
            return skipped
        checked, checks = _assertions(old.test, old_helpers), _assertions(new.test, new_helpers)
        if not new.test.is_table or old.test.is_table:
            for line, message in weakenings(checked, checks, self._may_go):
                return _about(new, "assertion_weakened", line or new.test.line, f"{_named(new)} {message}.")
        if (checked or old.test.calls) and not checks and _is_empty(new.test):
            return _about(
                new,
                "test_removed",
                new.test.line,
                f"{_named(new)} is still there, but its body is now empty.",
            )
        return None

    def _may_go(self, assertion: Assertion) -> bool:
        """Another test now checks it, as after a split, or what it checked is gone."""
        if _claim(assertion) in self._gained:
            return True
        return self._product.lost_any_of([assertion.subject, assertion.expected])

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


def _skipped(
    pair: Pair, old_helpers: Mapping[str, Helper], new_helpers: Mapping[str, Helper]
) -> Finding | None:
    old, new = pair
    had = _switches(old, old_helpers)
    has = [switch for switch in _switches(new, new_helpers) if _takes_away(switch, old.test)]
    switch = added_switch(had, has)
    if not switch:
        return None
    was = f"had `{clipped(had[0].text)}`" if had else "always ran"
    now = "returns early at" if switch.is_return else "has"
    return _about(
        new, "test_skipped", switch.line, f"{_named(new)} {was}, and now {now} `{clipped(switch.text)}`."
    )


def _switches(each: Placed, helpers: Mapping[str, Helper]) -> list[Switch]:
    switches = list(each.test.switches)
    for name, helper in helpers.items():
        for switch in helper.switches:
            if not switch.is_return:  # which leaves only the helper
                line = switch.line if name in each.file.inventory.helpers else each.test.line
                switches.append(switch._replace(line=line, condition=switch.condition or f"{name}()"))
    for name in sorted(each.test.calls - helpers.keys()):
        if _SKIPS_BY_NAME.match(name) and not any(name in switch.text for switch in switches):
            switches.append(Switch(f"{name}()", each.test.line, f"{name}()"))
    return switches


def _takes_away(switch: Switch, old: Test) -> bool:
    """Not for a mark on a new row of a table, nor for an `if` around the assertions that became a return."""
    if switch.case:
        return "\0".join(("", *switch.case, "")) in "\0".join(("", *old.words, ""))
    if switch.is_return and switch.condition and old.assertions:
        return not all(each.is_conditional for each in old.assertions)
    return True


def _helpers(each: Placed, changed_calls: Iterable[str], state: State) -> dict[str, Helper]:
    helpers = each.helpers
    for name in sorted(changed_calls):
        if name not in helpers:
            helpers = state.helpers_elsewhere(name, each.file.path) | helpers
    return helpers


def _assertions(test: Test, helpers: Mapping[str, Helper]) -> list[Assertion]:
    return [*test.assertions, *(each for helper in helpers.values() for each in helper.assertions)]


def _gained_claims(changed: Iterable[Pair], fresh: Iterable[Placed]) -> set[tuple[str, ...]]:
    gained = {_claim(each) for new in fresh if not new.is_off for each in new.test.assertions}
    for old, new in changed:
        gained |= set(map(_claim, new.test.assertions)) - set(map(_claim, old.test.assertions))
    return gained


def _claim(assertion: Assertion) -> tuple[str, ...]:
    return assertion.subject, assertion.matcher.name, assertion.expected


def _essence(code: Test | Helper) -> object:
    """All that counts of it, without where it stands."""
    assertions = [each._replace(line=0, text="") for each in code.assertions]
    switches = [each._replace(line=0, text="") for each in code.switches]
    return list(code.words), assertions, switches, code.calls


def _is_empty(test: Test) -> bool:
    return not any(word in test.calls for word in test.words) and not test.switches and len(test.words) <= 2


def _named(each: Placed) -> str:
    return f"The test `{clipped(each.subject)}`"


def _about(each: Placed, kind: str, line: int, message: str) -> Finding:
    return Finding(kind, each.file.path, line=line, subject=each.subject, message=message)
