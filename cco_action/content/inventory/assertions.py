"""What a surviving test checks less than it did. Whatever is not provably less passes."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.content.inventory.model import Assertion
from cco_action.content.inventory.strength import has_new_alternative, is_tautology, is_weaker

_QUOTE_LENGTH = 80


class Weakening(NamedTuple):
    line: int | None  # in the new file; None for an assertion that is gone
    message: str  # follows the test's name


def weakenings(
    old: Sequence[Assertion],
    new: Sequence[Assertion],
    may_go: Callable[[Assertion], bool] = lambda assertion: False,
) -> list[Weakening]:
    """`may_go` says whether the rest of the change explains the loss of an assertion: it stands in
    another test now, or the code that it checked is gone."""
    old = [each for each in old if not each.is_swallowed and not is_tautology(each)]
    lost, gained = _without(old, new), _without(new, old)
    found = []
    dropped = []
    for before in lost:
        successors = [each for each in gained if _is_about_the_same(before, each)]
        if not successors:
            dropped.append(before)
        elif weakening := _changed(before, successors):
            found.append(weakening)
    others = [each for each in gained if not any(_is_about_the_same(before, each) for before in lost)]
    if all(is_tautology(each) or each.is_swallowed for each in others):
        found += [Weakening(None, f"no longer checks {_quote(each)}") for each in dropped if not may_go(each)]
    return found


def _without(these: Sequence[Assertion], those: Sequence[Assertion]) -> list[Assertion]:
    spare = Counter(each._replace(text="", line=0) for each in those)
    left = []
    for each in these:
        key = each._replace(text="", line=0)
        spare[key] -= 1
        if spare[key] < 0:
            left.append(each)
    return left


def _is_about_the_same(old: Assertion, new: Assertion) -> bool:
    return old.subject == new.subject or has_new_alternative(old, new)


def _changed(old: Assertion, successors: Sequence[Assertion]) -> Weakening | None:
    messages = [_how_it_is_less(old, each) for each in successors]
    return Weakening(successors[0].line, messages[0]) if all(messages) else None


def _how_it_is_less(old: Assertion, new: Assertion) -> str:
    if new.is_swallowed:
        return f"no longer fails when {_quote(new)} does"
    if is_tautology(new) or has_new_alternative(old, new) or is_weaker(old, new):
        return f"checked {_quote(old)} and now checks {_quote(new)}"
    if new.is_conditional and not old.is_conditional:
        return f"now checks {_quote(new)} only under a condition"
    return ""


def _quote(assertion: Assertion) -> str:
    text = " ".join(assertion.text.split())
    if len(text) > _QUOTE_LENGTH:
        text = text[: _QUOTE_LENGTH - 3] + "..."
    return f"`{text}`"
