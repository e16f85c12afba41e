"""What the assertions of JUnit, AssertJ, Truth, Hamcrest and Mockito claim."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.inventory.bodies import MAX_NESTING
from cco_action.content.inventory.claims import Form, claims_of, negated, plainest
from cco_action.content.inventory.code import STRINGS, last_name, normalised
from cco_action.content.inventory.model import Claim, Matcher
from cco_action.content.syntax import Node, parts_of

_CHAIN_START = re.compile(r"assert(That\w*|WithMessage)|verify")

_EXISTS = Form(Matcher.EXISTS, expected="")
_JUNIT = {
    **dict.fromkeys(
        ("assertEquals", "assertSame", "assertArrayEquals", "assertIterableEquals"),
        Form(Matcher.EQUALS, "{1}", "{0}"),
    ),
    **dict.fromkeys(("assertNotEquals", "assertNotSame"), Form(Matcher.DIFFERS, "{1}", "{0}")),
    **dict.fromkeys(("assertThrows", "assertThrowsExactly"), Form(Matcher.RAISES, "{1}", "{0}")),
    "assertInstanceOf": Form(Matcher.HAS_TYPE, "{1}", "{0}"),
    "assertNull": Form(Matcher.EQUALS, expected="null"),
    "assertNotNull": _EXISTS,
}
# The steps of AssertJ and Truth, the matchers of Hamcrest, and methods in conditions.
_MATCHERS = {
    name: form
    for names, form in {
        "isEqualTo isSameAs isSameInstanceAs containsExactly containsExactlyElementsOf": Form(Matcher.EQUALS),
        "containsExactlyInAnyOrder containsExactlyElementsIn equalTo is sameInstance equals": Form(
            Matcher.EQUALS
        ),
        "isNotEqualTo isNotSameAs": Form(Matcher.DIFFERS),
        "isCloseTo closeTo": Form(Matcher.APPROXIMATES, tolerance="{2}"),
        "isIn isAnyOf oneOf": Form(Matcher.ONE_OF),
        "contains containsKey containsEntry containsIgnoringCase containsAtLeast startsWith": Form(
            Matcher.CONTAINS
        ),
        "endsWith matches containsMatch containsString hasItem hasItems hasKey": Form(Matcher.CONTAINS),
        "doesNotContain doesNotContainKey": Form(Matcher.LACKS),
        "isLessThan isLessThanOrEqualTo isAtMost lessThan lessThanOrEqualTo": Form(Matcher.BELOW),
        "isGreaterThan isGreaterThanOrEqualTo isAtLeast greaterThan greaterThanOrEqualTo": Form(
            Matcher.ABOVE
        ),
        "isInstanceOf isExactlyInstanceOf instanceOf": Form(Matcher.HAS_TYPE),
        "isTrue": Form(Matcher.IS_TRUE, expected=""),
        "isFalse": Form(Matcher.IS_FALSE, expected=""),
        "isNotNull notNullValue isPresent": _EXISTS,
        "isNull nullValue": Form(Matcher.EQUALS, expected="null"),
        "isZero": Form(Matcher.EQUALS, expected="0"),
        "isPositive": Form(Matcher.ABOVE, expected="0"),
        "hasSize": Form(Matcher.EQUALS, "{0}.size()"),
        "hasSizeGreaterThan hasSizeGreaterThanOrEqualTo": Form(Matcher.ABOVE, "{0}.size()"),
        "isEmpty": Form(Matcher.EQUALS, "{0}.size()", "0"),
        "isNotEmpty isNotBlank": Form(Matcher.DIFFERS, "{0}.size()", "0"),
        "hasMessage": Form(Matcher.EQUALS, "{0}.getMessage()"),
        "hasMessageContaining hasMessageStartingWith": Form(Matcher.CONTAINS, "{0}.getMessage()"),
    }.items()
    for name in names.split()
}
_DESCRIPTIONS = {"as", "describedAs", "withFailMessage", "overridingErrorMessage", "inOrder"}
_NARROWS_THE_SUBJECT = re.compile(r"extracting|filteredOn|first|last|element|get|cause|rootCause|has\w+That")


class Call(NamedTuple):
    name: str
    arguments: list[Node]


def name_of(node: Node) -> str:
    return last_name(node.child_by_field_name("name"))


def call_of(node: Node) -> Call:
    return Call(name_of(node), parts_of(node.child_by_field_name("arguments")))


def is_known_assertion(name: str) -> bool:
    return name in _JUNIT or name in ("assertTrue", "assertFalse") or _CHAIN_START.fullmatch(name) is not None


def chain_claims(chain: list[Call]) -> list[Claim]:
    for index, call in enumerate(chain):
        steps = chain[index + 1 :] if _CHAIN_START.fullmatch(call.name) else []
        if steps and call.name == "verify":
            return [_verification(call, steps[0])]
        if steps:
            return list(_fluent_claims(call, steps))
        if call.name.startswith(("assert", "verifyNo", "expectNext", "expectError")) and call.arguments:
            return _plain_claims(call)
    return []


def _verification(verify: Call, step: Call) -> Claim:
    mock = "".join(normalised(node) for node in verify.arguments[:1])
    return Claim(f"{mock}.{step.name}", Matcher.OTHER, ",".join(map(normalised, step.arguments)))


def _fluent_claims(start: Call, steps: list[Call]) -> Iterator[Claim]:
    """One for each step of `assertThat(a).isNotNull().contains(b)`."""
    subject = ",".join(map(_operand, start.arguments))
    raises = start.name in ("assertThatThrownBy", "assertThatExceptionOfType")
    for name, arguments in steps[:MAX_NESTING]:
        operands = [_operand(argument) for argument in arguments]
        form = _MATCHERS.get(name, Form(Matcher.OTHER, expected=name + "({1})"))
        if name == "that":
            subject = ",".join(operands)
        elif _NARROWS_THE_SUBJECT.fullmatch(name):
            subject += f".{name}({','.join(operands)})"
        elif name == "isThrownBy":
            yield Claim("".join(operands), Matcher.RAISES, subject)
        elif raises and form.matcher is Matcher.HAS_TYPE:
            yield Claim(subject, Matcher.RAISES, "".join(operands))
        elif name in ("isTrue", "isFalse") and len(start.arguments) == len(steps) == 1:
            yield from claims_of(start.arguments[0], name == "isTrue", predicate)
        elif form.matcher is Matcher.CONTAINS:
            yield from (form.claim([subject, operand]) for operand in operands)
        elif name not in _DESCRIPTIONS:
            yield form.claim([subject, *operands] if form.tolerance else [subject, ",".join(operands)])


def _plain_claims(call: Call) -> list[Claim]:
    name, arguments = call
    if name == "assertAll":
        return []
    if name == "assertThat" and len(arguments) > 1:
        return [_hamcrest_claim(*arguments[-2:])]
    form = _JUNIT.get(name)
    needed = 2 if form and form.subject == "{1}" else 1
    if len(arguments) > needed and arguments[0].type in STRINGS and arguments[-1].type not in STRINGS:
        arguments = arguments[1:]  # JUnit 4 takes the message first
    if name in ("assertTrue", "assertFalse"):
        return claims_of(arguments[0], name == "assertTrue", predicate)
    operands = [_operand(argument) for argument in arguments[:3]]
    has_tolerance = len(arguments) > 2 and arguments[2].type.endswith(("point_literal", "integer_literal"))
    if name == "assertEquals" and has_tolerance:
        return [Claim(operands[1], Matcher.APPROXIMATES, operands[0], operands[2])]
    return [(form or Form(Matcher.OTHER, expected="")).claim(operands)]


def _hamcrest_claim(subject: Node, matcher: Node) -> Claim:
    name, arguments = call_of(matcher)
    holds = True
    while name in ("is", "not") and arguments:
        holds ^= name == "not"
        inner = call_of(arguments[0])
        if inner.name not in (*_MATCHERS, "not"):
            name = "is"
            break
        name, arguments = inner
    form = _MATCHERS.get(name, Form(Matcher.OTHER))
    claim = form.claim([normalised(subject), *map(normalised, arguments)])
    return claim if holds else plainest(negated(claim))


def _operand(node: Node) -> str:
    """`f()` for `() -> f()` and for `() -> { f(); }`."""
    if node.type == "lambda_expression":
        return normalised(node.child_by_field_name("body")).strip("{};")
    return normalised(node)


def predicate(node: Node) -> Claim | None:
    if node.type == "instanceof_expression":
        subject, kind = node.child_by_field_name("left"), node.child_by_field_name("right")
        return Claim(normalised(subject), Matcher.HAS_TYPE, f"{normalised(kind)}.class")
    name, arguments = call_of(node)
    owner = node.child_by_field_name("object")
    if name not in _MATCHERS or not owner or len(arguments) > 1:
        return None
    return _MATCHERS[name].claim([normalised(owner), *map(normalised, arguments)])
