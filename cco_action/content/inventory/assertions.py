"""What a surviving test checks less than it did. Whatever is not provably less passes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.content.counting import without
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.model import Assertion, Matcher
from cco_action.content.inventory.strength import (
    expects_less,
    has_new_alternative,
    implies,
    is_tautology,
    is_trivial,
    is_weaker,
    keeps_only_the_outline,
    mentions,
)

_SPECIFIC = {Matcher.EQUALS, Matcher.APPROXIMATES, Matcher.BELOW, Matcher.CONTAINS, Matcher.RAISES}
_LEAD = 30  # characters
_MOST_CHANGES = 300  # judged in one test, since each lost assertion is compared with each gained one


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
    lost = without(old, new, Assertion.without_position)[:_MOST_CHANGES]
    gained = without(new, old, Assertion.without_position)
    is_rewritten = len(gained) > _MOST_CHANGES
    gained = gained[:_MOST_CHANGES]
    found = []
    dropped = []
    for before in lost:
        successors = [each for each in gained if _is_about_the_same(before, each)]
        if not successors:
            dropped.append(before)
        elif not _is_taken_apart(before, gained) and (weakening := _changed(before, successors)):
            found.append(weakening)
        elif all(expects_less(before, each) for each in successors) and not may_go(before):
            found.append(Weakening(successors[0].line, _before_and_after(before, successors[0])))
    if not dropped or is_rewritten or any(_could_replace_anything(each, lost) for each in gained):
        return found
    for before in dropped:
        if not _is_covered(before, new, gained) and not may_go(before):
            found.append(Weakening(None, f"no longer checks {_quote(before)}"))
    return found


def _could_replace_anything(new: Assertion, lost: Sequence[Assertion]) -> bool:
    """An assertion on a new subject may be any of the lost ones, in other words."""
    if is_tautology(new) or new.is_swallowed:
        return False
    if all(_is_too_vague_for(before, new) for before in lost):
        return False
    return not any(_is_about_the_same(before, new) for before in lost)


def _is_too_vague_for(old: Assertion, new: Assertion) -> bool:
    if old.matcher not in _SPECIFIC or old.expected in ("true", "True"):
        return False
    return is_trivial(new) or (new.matcher is Matcher.IS_TRUE and mentions(old.subject, new.subject))


def _is_taken_apart(old: Assertion, gained: Sequence[Assertion]) -> bool:
    """Its subject is now checked piece by piece."""
    return any(mentions(each.subject, old.subject) and not _is_about_the_same(old, each) for each in gained)


def _is_covered(old: Assertion, new: Sequence[Assertion], gained: Sequence[Assertion]) -> bool:
    """What is left asks as much, or its subject is now checked as part of a whole."""
    if any(implies(each, old) for each in new):
        return True
    return any(each.matcher is Matcher.EQUALS and mentions(old.subject, each.subject) for each in gained)


def _is_about_the_same(old: Assertion, new: Assertion) -> bool:
    return old.subject == new.subject or has_new_alternative(old, new) or keeps_only_the_outline(old, new)


def _changed(old: Assertion, successors: Sequence[Assertion]) -> Weakening | None:
    matchers = {each.matcher for each in successors}
    if old.matcher is Matcher.APPROXIMATES and {Matcher.ABOVE, Matcher.BELOW} <= matchers:
        return None  # a range is another way to write a tolerance
    if len(successors) > 1 and all(each.is_conditional for each in successors):
        successors = [each._replace(is_conditional=False) for each in successors]  # one for each branch
    messages = [_how_it_is_less(old, each) for each in successors]
    return Weakening(successors[0].line, messages[0]) if all(messages) else None


def _how_it_is_less(old: Assertion, new: Assertion) -> str:
    if new.is_swallowed:
        return f"no longer fails when {_quote(new)} does"
    if is_tautology(new) or old.subject != new.subject or is_weaker(old, new):
        return _before_and_after(old, new)
    if new.is_conditional and not old.is_conditional:
        return f"now checks {_quote(new)} only under a condition"
    return ""


def _before_and_after(old: Assertion, new: Assertion) -> str:
    """Long assertions are quoted from near where they differ, or the two could read the same."""
    before, after = (" ".join(each.text.split()) for each in (old, new))
    differences = (
        index for index, (one, other) in enumerate(zip(before, after, strict=False)) if one != other
    )
    start = next(differences, 0) - _LEAD
    if start > _LEAD:
        before, after = f"...{before[start:]}", f"...{after[start:]}"
    return f"checked `{clipped(before)}` and now checks `{clipped(after)}`"


def _quote(assertion: Assertion) -> str:
    return f"`{clipped(assertion.text)}`"
