"""The helpers that count with a test, before a change and after it."""

from collections.abc import Iterable

from cco_action.content.inventory.files import Pair, PlacedTest, State
from cco_action.content.inventory.model import Helper

Helpers = dict[str, Helper]


def helpers_of(pair: Pair, before: State, after: State) -> tuple[Helpers, Helpers]:
    """One that both sides call, and only one can read, is left out: it may well do what it did."""
    old, new = pair
    old_calls, new_calls = old.calls_with(old.helpers), new.calls_with(new.helpers)
    old_helpers = _with_those_elsewhere(old, old_calls - new_calls, before)
    new_helpers = _with_those_elsewhere(new, new_calls - old_calls, after)
    shared = old.calls_with(old_helpers) & new.calls_with(new_helpers)
    out_of_sight = shared & (old_helpers.keys() ^ new_helpers.keys())
    return _reached(old, old_helpers, out_of_sight), _reached(new, new_helpers, out_of_sight)


def _with_those_elsewhere(each: PlacedTest, calls: Iterable[str], state: State) -> Helpers:
    helpers = each.helpers
    for name in sorted(calls):
        if name not in helpers:
            helpers = state.helpers_elsewhere(name, each.file.path) | helpers
    return helpers


def _reached(each: PlacedTest, helpers: Helpers, not_through: frozenset[str]) -> Helpers:
    reached: Helpers = {}
    todo = sorted(each.test.calls)
    for name in todo:
        if name in helpers and name not in reached and name not in not_through:
            reached[name] = helpers[name]
            todo += sorted(helpers[name].calls)
    return reached
