"""How one claim compares with another about the same subject."""

import builtins
import re
from enum import Enum

from cco_action.content.inventory.claims import EMPTY_VALUES, Claim, Matcher
from cco_action.content.inventory.code import (
    LENGTH,
    NULL,
    Code,
    contains,
    is_literal,
    literals,
    names,
    shape,
)
from cco_action.content.inventory.values import (
    count_wildcards,
    fits,
    in_one_spelling,
    is_part_of,
    items_of,
    length_of_list,
    may_be_respelt,
    number_of,
    order_of,
)


class ClaimChange(Enum):
    """How a new claim differs from an old one. Of several new claims, the first in this order is the old one's
    successor."""

    NONE = 0  # it asks as much, or more
    OTHER_INPUT = 1
    OTHER_VALUE = 2  # it expects something else
    OTHER_WORDS = 3  # it expects something that may be the same, or not
    UNKNOWN = 4  # it may ask less
    SMALLER_PART = 5  # the same matcher looks for less: a shorter text, fewer keys, a wildcard
    WEAKER = 6


_VAGUE = {"exists", "true", "type", "runs"}
_WEAKER_FORMS = {
    "equals": _VAGUE | {"close", "one of", "contains", "lacks", "at most", "at least", "differs", "false"},
    "close": _VAGUE | {"differs", "at most", "at least"},
    "one of": _VAGUE | {"differs", "at most", "at least"},
    "contains": _VAGUE | {"differs"},
    "at most": _VAGUE,
    "at least": {"exists", "type", "differs"},
    "type": {"exists", "true"},
    "true": {"exists"},
}
_FORMS = {
    Matcher.EQUALS: ("equals", "differs"),
    Matcher.BELOW: ("at most", "at least"),
    Matcher.ABOVE: ("at least", "at most"),
    Matcher.CONTAINS: ("contains", "lacks"),
    Matcher.IS_TRUE: ("true", "false"),
    Matcher.CLOSE: ("close", "other"),
    Matcher.ONE_OF: ("one of", "none of"),
    Matcher.HAS_TYPE: ("type", "other"),
    Matcher.RAISES: ("raises", "runs"),
}
_ANY_EXCEPTION = {"Exception", "BaseException", "Error", "Throwable", "RuntimeException", "StandardError"}
_ROUNDING_ERROR = 2e-6  # the tools' own default tolerances are all below this
_SIZE_OR_TYPE = (LENGTH, (".", "keys", "(", ")"), (".", "class"), (".", "__class__"))
_FALLBACKS = {"??", "||", "or", "min", "max"}


def form(claim: Claim) -> str:
    """The kind of a claim in a word or two, such as "equals" or "at most", with its negation taken into account."""
    if claim.matcher is Matcher.EQUALS and not claim.holds and claim.expected in (NULL, ("undefined",)):
        return "exists"
    plain, negated = _FORMS.get(claim.matcher, ("other", "other"))
    return plain if claim.holds else negated


def compare_claims(old: Claim, new: Claim) -> ClaimChange | None:
    """How the new claim differs from the old. None if they are not about the same thing."""
    old, new = _as_one_of(old), _as_one_of(new)
    if old.parts or new.parts:
        return _compare_alternatives(old, new)
    if old.subject == new.subject:
        return _compare_expectations(old, new)
    if old.matcher is Matcher.EQUALS and new == old._replace(subject=old.expected, expected=old.subject):
        return ClaimChange.NONE
    if form(old) in ("equals", "contains") and _checks_size_or_type(new, old):
        says_it_is_empty = old.expected in EMPTY_VALUES or (new.expected == ("0",) and new.holds)
        return ClaimChange.NONE if says_it_is_empty else ClaimChange.WEAKER
    is_about_emptiness = old.expected == ("0",) and new.matcher is Matcher.IS_TRUE and new.holds != old.holds
    if (form(new) == "equals" or is_about_emptiness) and _checks_size_or_type(old, new):
        return ClaimChange.NONE
    if form(old) == "equals" and contains(new.subject, old.subject) and contains(new.subject, old.expected):
        gains_a_fallback = not _FALLBACKS.isdisjoint(set(new.subject) - set(old.subject))
        return ClaimChange.WEAKER if form(new) in ("close", "at most") or gains_a_fallback else None
    all_became_any = old.subject[:1] == ("all",) and new.subject == ("any", *old.subject[1:])
    return ClaimChange.WEAKER if all_became_any else None


def implies(strong: Claim, weak: Claim) -> bool:
    """Whether `weak` is sure to hold whenever `strong` does."""
    if weak.matcher is Matcher.ALL:
        return all(implies(strong, part) for part in weak.parts)
    if strong.matcher is Matcher.ANY:
        return all(implies(part, weak) for part in strong.parts)
    if weak.matcher is Matcher.ANY and any(implies(strong, part) for part in weak.parts):
        return True
    if strong.matcher is Matcher.ALL:
        return any(implies(part, weak) for part in strong.parts)
    if weak.matcher is Matcher.ANY or strong.subject != weak.subject:
        return False
    return _compare_expectations(weak, strong) is ClaimChange.NONE


def is_implied_by_use(weak: Claim, other: Claim) -> bool:
    """Whether `weak` only checks that a value is there, which `other` shows by looking into it."""
    return (
        form(weak) in ("exists", "true")
        and weak.subject != other.subject
        and contains(other.code, weak.subject)
    )


def _as_one_of(claim: Claim) -> Claim:
    """Rewrites `a == 1 or a == 2` as `a in (1, 2)`."""
    questions = {(each.subject, form(each)) for each in claim.parts}
    if claim.matcher is Matcher.ANY and [kind for _, kind in questions] == ["equals"]:
        values = tuple(token for each in claim.parts for token in (",", *each.expected))
        return Claim(Matcher.ONE_OF, claim.parts[0].subject, ("(", *values[1:], ")"))
    return claim


def _compare_alternatives(old: Claim, new: Claim) -> ClaimChange | None:
    if implies(new, old):
        return ClaimChange.NONE
    if implies(old, new):
        return ClaimChange.WEAKER
    if len(new.parts) > len(old.parts) and any(
        compare_claims(old, part) for part in new.parts if not old.parts
    ):
        return ClaimChange.WEAKER
    shared = {each.subject for each in old.parts or [old]} & {each.subject for each in new.parts or [new]}
    return ClaimChange.UNKNOWN if shared else None


def _checks_size_or_type(outline: Claim, whole: Claim) -> bool:
    """Whether one looks only at the size or the type of the other's subject."""
    subject = whole.subject
    forms = [*(subject + each for each in _SIZE_OR_TYPE), ("type", "(", *subject, ")"), ("typeof", *subject)]
    return outline.subject in forms


def _compare_expectations(old: Claim, new: Claim) -> ClaimChange:
    if old == new:
        return ClaimChange.NONE
    if old.negated() == new:
        return ClaimChange.OTHER_VALUE
    was, now = form(old), form(new)
    if was == now:
        return _compare_same_form(was, old, new)
    if now in _WEAKER_FORMS.get(was, ()):
        if _contradicts(old, new):
            return ClaimChange.OTHER_VALUE
        is_restated = now == "false" or (
            now == "differs" and new.expected in EMPTY_VALUES and was == "at least"
        )
        return ClaimChange.NONE if is_restated else ClaimChange.WEAKER
    if was in _WEAKER_FORMS.get(now, ()):
        return ClaimChange.OTHER_VALUE if _contradicts(new, old) else ClaimChange.NONE
    if {was, now} == {"differs", "true"} and {old.expected, new.expected} & EMPTY_VALUES:
        return ClaimChange.NONE
    if {"other", "raises", "runs"} & {was, now}:
        return _compare_unknown_matchers(old, new)
    are_opposites = {was, now} in ({"at most", "at least"}, {"contains", "lacks"})
    return ClaimChange.OTHER_VALUE if are_opposites else ClaimChange.UNKNOWN


def _contradicts(strong: Claim, weak: Claim) -> bool:
    """Whether no value passes both."""
    now = form(weak)
    if form(strong) == "one of":
        return now == "differs" and weak.expected in items_of(strong.expected)
    if form(strong) != "equals":
        return False
    if now in ("at most", "at least"):
        order = order_of(strong.expected, weak.expected)
        return order == (1 if now == "at most" else -1) or (order == 0 and weak.holds)
    if now == "one of":
        return not names(strong.expected + weak.expected) and strong.expected not in items_of(weak.expected)
    if now == "contains" and shape(strong.expected) == shape(weak.expected) == ("0",):
        return _lacks(strong.expected[0], weak.expected[0].strip('"'))
    if strong.expected in EMPTY_VALUES:
        is_null = strong.expected[0] in ("null", "undefined")
        return now in ("true", "contains") or (is_null and now in ("exists", "type"))
    return now == "false" or (strong.expected == weak.expected and now == "differs")


def _lacks(text: str, part: str) -> bool:
    """Whether the text surely lacks the part. If that is a pattern, only the plain words at its start are
    looked for."""
    if not re.search(r"[\\*+^$|\[]", part):
        return part not in text
    start = re.match(r"\^?((?:[\w ](?![?*{]))*)", part)
    return "|" not in part and start is not None and start[1].lower() not in text.lower()


def _compare_same_form(both: str, old: Claim, new: Claim) -> ClaimChange:
    """Compares two claims that have one subject and one form."""
    was, now = old.expected, new.expected
    if both in ("at most", "at least") and (order := order_of(now, was)) is not None:
        is_wider = order == (1 if both == "at most" else -1) or (order == 0 and old.holds and not new.holds)
        return ClaimChange.WEAKER if is_wider else ClaimChange.NONE
    if both == "close" and was == now:
        is_wider = (
            order_of(new.tolerance, old.tolerance) == 1
            and order_of(new.tolerance, (str(_ROUNDING_ERROR),)) != -1
        )
        return ClaimChange.WEAKER if is_wider else ClaimChange.NONE
    if both in ("one of", "none of", "type"):
        narrow, wide = (items_of(was), items_of(now)) if both != "none of" else (items_of(now), items_of(was))
        if narrow < wide:
            return ClaimChange.WEAKER
        if narrow >= wide:
            return ClaimChange.NONE
    if both == "raises" and (how := _compare_exceptions(was, now)):
        return how
    if both == "exists":
        return ClaimChange.NONE
    if both in ("contains", "raises") and is_part_of(was, now):
        has_an_alternative = now[0].count("|") > was[0].count("|")  # in a pattern
        return ClaimChange.WEAKER if has_an_alternative else ClaimChange.NONE
    if both in ("contains", "raises") and is_part_of(now, was):
        return ClaimChange.SMALLER_PART
    if count_wildcards(now) > count_wildcards(was) and fits(was, now):
        return ClaimChange.WEAKER if len(literals(now)) < len(literals(was)) else ClaimChange.SMALLER_PART
    if now == new.subject and not names(was):
        return ClaimChange.WEAKER  # it expects whatever the code gives
    if both == "other" and was[:1] != now[:1]:
        return _compare_unknown_matchers(old, new)
    how = _compare_values(was, now)
    return (
        ClaimChange.UNKNOWN
        if how is ClaimChange.OTHER_WORDS and both in ("at most", "at least", "one of")
        else how
    )


def _compare_exceptions(was: Code, now: Code) -> ClaimChange | None:
    """Compares the kinds of exception that two claims expect. None if their names do not tell."""
    if _adds_a_message(now, was):
        return ClaimChange.SMALLER_PART
    if _adds_a_message(was, now):
        return ClaimChange.NONE
    was_any, is_any = (not each or "".join(each) in _ANY_EXCEPTION for each in (was, now))
    if was_any or (not is_any and items_of(now) < items_of(was)):
        return ClaimChange.NONE
    if is_any or items_of(was) < items_of(now):
        return ClaimChange.WEAKER
    old, new = (getattr(builtins, "".join(each), None) for each in (was, now))
    if not isinstance(old, type) or not isinstance(new, type):  # only Python's own exceptions are known
        return None
    if issubclass(new, old):
        return ClaimChange.NONE
    return ClaimChange.WEAKER if issubclass(old, new) else ClaimChange.OTHER_VALUE


def _adds_a_message(kind: Code, longer: Code) -> bool:
    """As RSpec's `raise_error(Full, "no room")` does to `raise_error(Full)`."""
    return longer[:-1] == (*kind, ",") and is_literal(longer[-1])


def _compare_values(was: Code, now: Code) -> ClaimChange:
    """Compares two expected values. Another value is proved only where both are plain data, or all but the
    literals or the last name is the same."""
    if not was or not now:  # a snapshot
        return ClaimChange.UNKNOWN if was else ClaimChange.NONE
    has_fewer_wildcards = count_wildcards(now) < count_wildcards(was) and fits(now, was)
    has_more_items = now[: len(was) + 1] == (*was, ",")
    if in_one_spelling(was) == in_one_spelling(now) or has_fewer_wildcards or has_more_items:
        return ClaimChange.NONE
    if number_of(was) is not None and number_of(was) == number_of(now):
        return ClaimChange.OTHER_WORDS
    lengths = length_of_list(was), length_of_list(now)
    if None not in lengths and lengths[0] != lengths[1]:
        return ClaimChange.OTHER_VALUE
    if may_be_respelt(was, now):
        return ClaimChange.OTHER_WORDS
    is_data = sorted(names(was)) == sorted(names(now)) or (
        was[0] in "[{" and "%" not in now and sorted(literals(was)) != sorted(literals(now))
    )
    is_other_constant = was[:-1] == now[:-1] and was[-2:-1] == (".",)
    return ClaimChange.OTHER_VALUE if is_data or is_other_constant else ClaimChange.OTHER_WORDS


def _compare_unknown_matchers(old: Claim, new: Claim) -> ClaimChange:
    """Compares claims where cco does not know a matcher. Nothing is lost if the new one keeps the old values."""
    values = old.expected[1:] if old.matcher is Matcher.OTHER else old.expected  # without the matcher's name
    keeps_the_values = contains(new.expected, values)
    return ClaimChange.NONE if form(old) in _VAGUE or keeps_the_values else ClaimChange.UNKNOWN
