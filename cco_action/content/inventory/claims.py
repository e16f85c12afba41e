"""What an assertion or a condition says, whatever its language and style."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

from cco_action.content.inventory.code import (
    CALLS,
    FALSE,
    LENGTH,
    NULL,
    TRUE,
    ZERO,
    Code,
    arguments_at,
    is_literal,
    names,
)


class Matcher(str, Enum):
    """The relation that a claim states between its subject and what it expects."""

    EQUALS = "equals"
    CLOSE = "is close to"
    ONE_OF = "is one of"
    CONTAINS = "contains"  # also a prefix, a suffix, a pattern or a part of an object
    BELOW = "is below"
    ABOVE = "is above"
    HAS_TYPE = "has the type"
    IS_TRUE = "is true"  # or truthy
    RAISES = "raises"
    OTHER = "passes"  # a matcher that cco does not know; its name starts `expected`
    ALL = "all of"
    ANY = "any of"


class Claim(NamedTuple):
    """A statement about a value, such as "`total()` equals 4", or several joined by "and" or "or"."""

    matcher: Matcher
    subject: Code = ()
    expected: Code = ()
    holds: bool = True  # False for the opposite: `a != b` does not equal, and `a >= b` is not below
    tolerance: Code = ()
    parts: tuple["Claim", ...] = ()  # of ALL and ANY

    def negated(self) -> "Claim":
        if self.matcher is Matcher.ALL:
            return any_of(part.negated() for part in self.parts)
        if self.matcher is Matcher.ANY:
            return all_of(part.negated() for part in self.parts)
        return self._replace(holds=not self.holds)

    def rewritten(self, rewrite: Callable[[Code], Code]) -> "Claim":
        if self.matcher in (Matcher.ALL, Matcher.ANY):
            join = all_of if self.matcher is Matcher.ALL else any_of
            return join(part.rewritten(rewrite) for part in self.parts)
        subject, expected, tolerance = rewrite(self.subject), rewrite(self.expected), rewrite(self.tolerance)
        return canonical(Claim(self.matcher, subject, expected, self.holds, tolerance))

    @property
    def code(self) -> Code:
        in_parts = [token for part in self.parts for token in part.code]
        return (*self.subject, *self.expected, *self.tolerance, *in_parts)

    @property
    def conjuncts(self) -> tuple["Claim", ...]:
        """The claims that must all hold for this one to hold."""
        return self.parts if self.matcher is Matcher.ALL and self.parts else (self,)


ALWAYS = Claim(Matcher.ALL)
NEVER = Claim(Matcher.ANY)

EMPTY_VALUES = {NULL, FALSE, ZERO, ("undefined",), ('""',), ("[", "]"), ("{", "}"), ("(", ")")}
MIRRORS = {Matcher.EQUALS: Matcher.EQUALS, Matcher.BELOW: Matcher.ABOVE, Matcher.ABOVE: Matcher.BELOW}
_SAME_PARTS: dict[Code, Code] = {
    **dict.fromkeys([(".", name, "(", ")") for name in ("len", "size", "length", "Count", "Len")], LENGTH),
    **dict.fromkeys([(".", name) for name in ("size", "Count", "Length")], LENGTH),
    **dict.fromkeys([(".", name) for name in ("called", "call_count", "callCount")], CALLS + LENGTH),
    **dict.fromkeys(
        [(".", "to_h"), (".", "to_a"), (".", "ToList", "(", ")"), (".", "ToArray", "(", ")")], ()
    ),
    (".", "call_args_list"): CALLS,
    (".", "call_args"): CALLS,
    (".", "mock", ".", "calls"): CALLS,
}


def all_of(claims: Iterable[Claim]) -> Claim:
    return _joined(ALWAYS, NEVER, claims)


def any_of(claims: Iterable[Claim]) -> Claim:
    return _joined(NEVER, ALWAYS, claims)


def _joined(neutral: Claim, decisive: Claim, claims: Iterable[Claim]) -> Claim:
    parts: dict[Claim, None] = {}
    for claim in claims:
        parts |= dict.fromkeys(claim.parts if claim.matcher is neutral.matcher else [claim])
    if decisive in parts:
        return decisive
    return next(iter(parts)) if len(parts) == 1 else neutral._replace(parts=tuple(parts))


def canonical(claim: Claim) -> Claim:
    """One form for claims that say the same, such as `len(a) > 0` and `a.length != 0`."""
    matcher, expected, holds = claim.matcher, claim.expected, claim.holds
    subject = _plain_subject(claim.subject)
    if subject[:4] == ("cmp", ".", "Diff", "(") and expected == ('""',):
        expected, subject, *_ = [*arguments_at(subject, 3)[0], (), ()]
    if matcher is Matcher.EQUALS and expected in (TRUE, FALSE):
        matcher, expected, holds = Matcher.IS_TRUE, (), holds == (expected == TRUE)
    if subject[-2:] == LENGTH:
        if (matcher, expected) in ((Matcher.IS_TRUE, ()), (Matcher.ABOVE, ZERO)):
            matcher, expected, holds = Matcher.EQUALS, ZERO, not holds
        elif (matcher, expected) == (Matcher.BELOW, ("1",)):
            matcher, expected = Matcher.EQUALS, ZERO
    return Claim(matcher, subject, expected, holds, claim.tolerance)


def _plain_subject(subject: Code) -> Code:
    if subject[:2] == ("len", "(") and _closes_at_the_end(subject[1:]):
        return _plain_subject(subject[2:-1]) + LENGTH
    for size in (2, 4):
        if subject[-size:] in _SAME_PARTS:
            return subject[:-size] + _SAME_PARTS[subject[-size:]]
    return subject


def _closes_at_the_end(code: Code) -> bool:
    depth = 0
    for token in code[:-1]:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth == 0:
            return False
    return True


def folded(claim: Claim) -> Claim:
    """ALWAYS or NEVER in place of each part that its text alone decides."""
    if claim.parts:
        join = all_of if claim.matcher is Matcher.ALL else any_of
        return join(map(folded, claim.parts))
    truth = _truth(claim)
    if truth is None:
        return claim
    return ALWAYS if truth == claim.holds else NEVER


def _truth(claim: Claim) -> bool | None:
    subject, expected = claim.subject, claim.expected
    if claim.matcher is Matcher.BELOW and subject[-2:] == LENGTH and expected == ZERO:
        return False
    if claim.matcher is Matcher.IS_TRUE and subject[:1] in (("[",), ("{",)) and _closes_at_the_end(subject):
        may_be_empty = "for" in subject or subject[1] in ("*", ".")
        return None if may_be_empty else subject not in EMPTY_VALUES
    if subject == NULL + LENGTH:  # of a field that a row leaves out
        subject = ZERO
    if subject in EMPTY_VALUES or (len(subject) == 1 and is_literal(subject[0])):
        if claim.matcher is Matcher.IS_TRUE:
            return subject not in EMPTY_VALUES
        if claim.matcher is Matcher.EQUALS and not names(expected):
            return subject == expected or {subject, expected} <= EMPTY_VALUES
        if claim.matcher in MIRRORS and len(expected) == 1 and (subject[0] + expected[0]).isdecimal():
            low, high = (subject, expected) if claim.matcher is Matcher.BELOW else (expected, subject)
            return float(low[0]) < float(high[0])
    return None
