"""Whether one assertion provably asks less than another of the same subject."""

import re

from cco_action.content.inventory.model import Assertion, Matcher

_VAGUE = {Matcher.EXISTS, Matcher.IS_TRUE, Matcher.HAS_TYPE}
_WEAKER_MATCHERS = {
    Matcher.EQUALS: _VAGUE | {
        Matcher.APPROXIMATES, Matcher.ONE_OF, Matcher.CONTAINS, Matcher.BELOW, Matcher.ABOVE, Matcher.DIFFERS,
    },
    Matcher.APPROXIMATES: _VAGUE | {Matcher.DIFFERS, Matcher.BELOW, Matcher.ABOVE},
    Matcher.ONE_OF: _VAGUE,
    Matcher.CONTAINS: _VAGUE,
    Matcher.BELOW: _VAGUE,
    Matcher.ABOVE: {Matcher.EXISTS, Matcher.HAS_TYPE},
    Matcher.HAS_TYPE: {Matcher.EXISTS, Matcher.IS_TRUE},
    Matcher.IS_TRUE: {Matcher.EXISTS},
}  # fmt: skip
_ANY_EXCEPTION = {"", "Exception", "BaseException", "Error", "Throwable", "RuntimeException"}
_ROUNDING_ERROR = "2e-6"  # the tools' own default tolerances are all below this
_NOTHING = {"None", "null", "nil", "undefined", "false", "False", "0", '""', "[]", "{}"}
# Ways to look at only the size or the type of a value.
_OUTLINES = ("len({})", "{}.length", "{}.len()", "{}.size()", "{}.size", "type({})", "typeof{}")
_NUMBER = r"(?<![\w.])-?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_WILDCARD = re.compile(r"expect\.any(?:thing)?\(\w*\)|\b(?:mock\.)?ANY\b|mock\.Anything")
# `true`, `a or True`, and Python's `assert (a, "why")`, which asserts a tuple.
_ALWAYS_TRUE = r'[Tt]rue|1|.*(orTrue|\|\|true)|(Trueor|true\|\|).*|\([^"]*,"[^"]*"\)'
_LITERAL = rf"{_NUMBER}|{_STRING}|[Tt]rue|[Ff]alse|None|null|nil|undefined"


def is_tautology(assertion: Assertion) -> bool:
    """It holds whatever the code under test does."""
    subject, expected = assertion.subject, assertion.expected
    if assertion.matcher is Matcher.EQUALS and subject == expected:
        return "(" not in subject  # two calls can give two results
    if assertion.matcher is Matcher.IS_TRUE:
        return re.fullmatch(_ALWAYS_TRUE, subject) is not None
    if assertion.matcher is Matcher.IS_FALSE:
        return subject in ("false", "False")
    return bool(re.fullmatch(rf"{_LITERAL}|[\d+*/-]+", subject) and re.fullmatch(f"({_LITERAL})?", expected))


def is_trivial(assertion: Assertion) -> bool:
    """It asks only that something is there."""
    if assertion.matcher is Matcher.IS_TRUE:
        is_bare = re.fullmatch(r"\w+|(callable|hasattr)\(.*", assertion.subject) is not None
        return is_bare or is_tautology(assertion)
    if assertion.matcher is Matcher.ABOVE:
        allows_equal = re.search(r">= ?0|OrEqual|GreaterEqual", assertion.text) is not None
        return assertion.expected == "0" and allows_equal
    return assertion.matcher in (Matcher.EXISTS, Matcher.HAS_TYPE) or is_tautology(assertion)


def is_weaker(old: Assertion, new: Assertion) -> bool:
    if old.matcher is not new.matcher:
        return new.matcher in _WEAKER_MATCHERS.get(old.matcher, ()) and not _says_something_else(old, new)
    match old.matcher:
        case Matcher.BELOW:
            return _has_grown(old.expected, new.expected)
        case Matcher.ABOVE:
            return _has_grown(new.expected, old.expected)
        case Matcher.APPROXIMATES:
            return _has_wider_tolerance(old.tolerance, new.tolerance)
        case Matcher.ONE_OF:
            return _items(old.expected) < _items(new.expected)
        case Matcher.RAISES:
            return _has_wider_exception(old.expected, new.expected)
    return False


def expects_less(old: Assertion, new: Assertion) -> bool:
    """The same matcher looks for a part of what it did: a shorter text, fewer keys, or a wildcard for a value."""
    if old.matcher is not new.matcher or old.subject != new.subject:
        return False
    if old.matcher is Matcher.EQUALS:
        return _is_the_same_but_for_wildcards(old.expected, new.expected)
    if old.matcher not in (Matcher.CONTAINS, Matcher.RAISES):
        return False
    if re.fullmatch(_STRING, old.expected) and re.fullmatch(_STRING, new.expected):
        return new.expected != old.expected and new.expected[1:-1] in old.expected
    return old.expected.startswith("{") and _items(new.expected) < _items(old.expected)


def _is_the_same_but_for_wildcards(old: str, new: str) -> bool:
    kept = _WILDCARD.split(new)
    if len(kept) <= len(_WILDCARD.split(old)):
        return False
    position = 0
    for part in kept:
        position = old.find(part, position)
        if position < 0:
            return False
        position += len(part) + 1  # the wildcard stands for at least one character
    return old.startswith(kept[0]) and old.endswith(kept[-1])


def has_new_alternative(old: Assertion, new: Assertion) -> bool:
    """`a` has become `a or b`, `all` has become `any`, or the subject now falls back on the expected value."""
    if old.subject.startswith("all(") and new.subject == old.subject.replace("all", "any", 1):
        return old.matcher is new.matcher is Matcher.IS_TRUE
    if new.subject in (old.subject + operator + old.expected for operator in ("??", "||", "or")):
        return old.matcher is new.matcher is Matcher.EQUALS
    if new.matcher is Matcher.IS_FALSE and "&&" not in old.text:  # `if a != 1 && a != 2`, and a failure
        return f"{old.subject}!={old.expected}" in new.subject.split("&&")[:-1]
    if new.matcher is not Matcher.IS_TRUE or _alternatives(new) <= _alternatives(old):
        return False
    if old.subject in new.subject and old.expected in new.subject:
        return True
    # A reader may have put a variable's value in the old subject, so look at the text as written too.
    first = _words(new.subject.partition("||")[0])
    return len(first) > 1 and first <= _words(old.text)


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def keeps_only_the_outline(old: Assertion, new: Assertion) -> bool:
    """A check of a value has become one of its size, its type, or its likeness to what it had to equal."""
    if old.matcher is not Matcher.EQUALS or old.expected in _NOTHING:
        return False
    if new.matcher is Matcher.EQUALS and new.expected == "0":
        return False  # all that is empty is alike
    is_distance = new.matcher is Matcher.BELOW and "abs(" in new.subject
    if (new.matcher is Matcher.APPROXIMATES or is_distance) and old.subject != new.subject:
        return mentions(new.subject, old.subject) and mentions(new.subject, old.expected)
    return any(new.subject == outline.format(old.subject) for outline in _OUTLINES)


def implies(strong: Assertion, weak: Assertion) -> bool:
    """The weak one adds nothing to the strong one."""
    if strong.is_swallowed or (strong.is_conditional and not weak.is_conditional):
        return False
    if weak.matcher in (Matcher.EXISTS, Matcher.IS_TRUE) and strong.subject != weak.subject:
        return mentions(strong.subject, weak.subject)
    if strong.subject == weak.subject and strong.matcher is Matcher.EQUALS:
        return weak.matcher is not Matcher.EQUALS
    if keeps_only_the_outline(strong, weak):
        return True
    return strong.subject == weak.subject and is_weaker(strong, weak)


def mentions(code: str, part: str) -> bool:
    """Whether the part stands in the code, other than inside a longer name."""
    start = code.find(part) if part else -1
    while start >= 0:
        end = start + len(part)
        if not code[start - 1 : start].isidentifier() and not code[end : end + 1].isidentifier():
            return True
        start = code.find(part, end)
    return False


def _alternatives(assertion: Assertion) -> int:
    return len(re.findall(r"\bor\b|\|\|", re.sub(_STRING, "", assertion.text)))


def _says_something_else(old: Assertion, new: Assertion) -> bool:
    """The matcher is weaker, but it is another style for the same claim, or the expected value has turned."""
    if old.matcher is not Matcher.EQUALS:
        return False
    if not old.expected:  # a snapshot, whose content is elsewhere
        return new.matcher not in _VAGUE
    if new.matcher is Matcher.DIFFERS:
        return old.expected == new.expected or old.expected in _NOTHING
    if new.matcher in (Matcher.ABOVE, Matcher.BELOW):
        low, high = (new, old) if new.matcher is Matcher.ABOVE else (old, new)
        return _has_grown(high.expected, low.expected) or old.expected == new.expected == "0"
    if old.expected in ("true", "True"):
        return new.matcher is Matcher.IS_TRUE
    return old.expected in _NOTHING and new.matcher is not Matcher.ONE_OF


def _has_grown(old: str, new: str) -> bool:
    """The two are the same but for one number, which is greater in the new one."""
    if re.sub(_NUMBER, "0", old) != re.sub(_NUMBER, "0", new):
        return False
    pairs = zip(re.finditer(_NUMBER, old), re.finditer(_NUMBER, new), strict=True)
    changed = [(before, after) for before, after in pairs if _value(before) != _value(after)]
    if len(changed) != 1:
        return False
    before, after = changed[0]
    lowers_the_whole = old[: before.start()].endswith(("-", "/"))
    return (_value(after) > _value(before)) != lowers_the_whole


def _value(number: re.Match[str]) -> float:
    return float(number[0].replace("_", ""))


def _has_wider_tolerance(old: str, new: str) -> bool:
    if re.match("places|digits", old):
        return _has_grown(new, old)
    return _has_grown(old, new) and not _has_grown(new, _ROUNDING_ERROR)


def _items(collection: str) -> set[str]:
    return set(collection.strip("()[]{}").split(",")) - {""}


def _has_wider_exception(old: str, new: str) -> bool:
    if new.removesuffix(".class") in _ANY_EXCEPTION:
        return old.removesuffix(".class") not in _ANY_EXCEPTION
    return new.startswith("(") and _items(old) < _items(new)
