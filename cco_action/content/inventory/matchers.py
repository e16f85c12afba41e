"""What the name of a matcher means. Libraries spell one idea in many ways, so a name is first cut down to its words."""

import re
from functools import cache
from typing import NamedTuple

from cco_action.content.inventory.claims import Matcher
from cco_action.content.inventory.code import CALLS, FALSE, LENGTH, NULL, TRUE, ZERO, Code


class MatcherMeaning(NamedTuple):
    """The claim that a matcher's name stands for, apart from its arguments."""

    matcher: Matcher
    expected: Code | None = None  # None if an argument gives it
    part: Code = ()  # of the subject, that it looks at
    holds: bool = True
    words: str = ""  # the name, cut down


MESSAGE: Code = (".", "message")
_FILLERS = {
    "assert", "debug", "prop", "expect", "should", "must", "to", "be", "been", "is", "are", "does", "has", "have",
    "that", "a", "an", "of", "than", "deep", "strict", "and", "resolves", "eventually", "async", "exactly",
}  # fmt: skip
_NEGATIONS = {"not", "no", "refute", "wont"}

_MEANINGS = {
    "equal, equals, eq, eql, same, same as, same instance, same instance as, equivalent, equal values, "
    "text, value": MatcherMeaning(Matcher.EQUALS),
    "ne": MatcherMeaning(Matcher.EQUALS, holds=False),
    "elements match, match array": MatcherMeaning(Matcher.CLOSE),  # in any order
    "snapshot, match snapshot, match inline snapshot": MatcherMeaning(Matcher.EQUALS),
    "true, truthy, ok": MatcherMeaning(Matcher.EQUALS, TRUE),
    "false, falsy, falsey": MatcherMeaning(Matcher.EQUALS, FALSE),
    "null, nil, none, null value": MatcherMeaning(Matcher.EQUALS, NULL),
    "undefined": MatcherMeaning(Matcher.EQUALS, ("undefined",)),
    "defined, exist, present, anything": MatcherMeaning(Matcher.EQUALS, NULL, holds=False),
    "zero": MatcherMeaning(Matcher.EQUALS, ZERO),
    "positive": MatcherMeaning(Matcher.ABOVE, ZERO),
    "negative": MatcherMeaning(Matcher.BELOW, ZERO),
    "length, len, size, count": MatcherMeaning(Matcher.EQUALS, part=LENGTH),
    "empty, blank": MatcherMeaning(Matcher.EQUALS, ZERO, LENGTH),
    "single": MatcherMeaning(Matcher.EQUALS, ("1",), LENGTH),
    "size greater, count greater": MatcherMeaning(Matcher.ABOVE, part=LENGTH),
    "close, close places, almost equal, almost equals, approx, approximately, in delta, in epsilon, isclose, "
    "allclose, within duration": MatcherMeaning(Matcher.CLOSE),
    "in, one, any of": MatcherMeaning(Matcher.ONE_OF),
    "contain, contains, include, includes, match, matches, regex, regexp, regexp matches, startswith, endswith, "
    "starts with, ends with, start with, end with, contain equal, match object, subset, item, items, key, "
    "contains key, contains entry, contains string, contain text, object containing, array containing, "
    "string containing, string matching, partial equal": MatcherMeaning(Matcher.CONTAINS),
    "less, below, lt": MatcherMeaning(Matcher.BELOW),
    "greater, above, gt": MatcherMeaning(Matcher.ABOVE),
    "less or equal, less equal, at most, most, lte": MatcherMeaning(Matcher.ABOVE, holds=False),
    "greater or equal, greater equal, at least, least, gte": MatcherMeaning(Matcher.BELOW, holds=False),
    "instance, isinstance, instanceof, type, kind, any": MatcherMeaning(Matcher.HAS_TYPE),
    "raise, raises, raises regex, raises regexp, raise error, throw, throws, throws any, throw error, rejects, "
    "rejected with, panics, panics with value, panics with error": MatcherMeaning(Matcher.RAISES),
    "fails": MatcherMeaning(Matcher.RAISES, ()),
    "message, with message": MatcherMeaning(Matcher.EQUALS, part=MESSAGE),
    "message containing, message starting with": MatcherMeaning(Matcher.CONTAINS, part=MESSAGE),
    "called, awaited": MatcherMeaning(Matcher.EQUALS, ZERO, CALLS + LENGTH, holds=False),
    "called once, awaited once": MatcherMeaning(Matcher.EQUALS, ("1",), CALLS + LENGTH),
    "called times": MatcherMeaning(Matcher.EQUALS, part=CALLS + LENGTH),
    "called with, called once with, awaited with, awaited once with, last called with": MatcherMeaning(
        Matcher.EQUALS, part=CALLS
    ),
}
_BY_WORDS = {words: meaning for listed, meaning in _MEANINGS.items() for words in listed.split(", ")}


@cache
def meaning_of(name: str) -> MatcherMeaning:
    """What a matcher's name means. One with only filler words, such as `toBe` or `assertIs`, means "equals"."""
    found = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    kept = [word for word in found if word not in _FILLERS and word not in _NEGATIONS]
    words = " ".join(kept)
    meaning = _BY_WORDS.get(words) or _BY_WORDS.get(words.removesuffix("f"))  # testify has `Equalf`
    if not meaning and (not kept or kept[-1] in ("equal", "equals", "eq", "snapshot")):
        meaning = MatcherMeaning(Matcher.EQUALS)
    meaning = meaning or MatcherMeaning(Matcher.OTHER)
    is_negated = not _NEGATIONS.isdisjoint(found)
    return meaning._replace(holds=meaning.holds != is_negated, words=words)
