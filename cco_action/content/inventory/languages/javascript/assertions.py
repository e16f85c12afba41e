"""Assertions in the styles of jest, vitest, chai and `node:assert`, read into one form."""

import re

from cco_action.content.inventory.languages.javascript.nodes import Link, bare, chain_of, code_of, operator_of
from cco_action.content.inventory.model import OPPOSITES, Assertion, Claim, Matcher
from cco_action.content.syntax import Node, line_of, text_of

_NAMES = {
    Matcher.EQUALS: "toBe toEqual toStrictEqual equal equals eq eql strictEqual deepEqual deepStrictEqual === == "
    "toHaveBeenCalledWith toBeCalledWith toHaveBeenLastCalledWith toHaveBeenCalledTimes toBeCalledTimes "
    "toMatchSnapshot toMatchInlineSnapshot",
    Matcher.APPROXIMATES: "toBeCloseTo closeTo approximately",
    Matcher.DIFFERS: "notEqual notStrictEqual notDeepEqual notDeepStrictEqual !== !=",
    Matcher.ONE_OF: "toBeOneOf oneOf",
    Matcher.CONTAINS: "toContain toContainEqual toMatch toMatchObject include includes contain contains match "
    "startsWith endsWith partialDeepStrictEqual objectContaining arrayContaining stringContaining stringMatching",
    Matcher.LACKS: "doesNotMatch notInclude notMatch",
    Matcher.BELOW: "toBeLessThan toBeLessThanOrEqual below lessThan lt lte most isBelow isAtMost < <=",
    Matcher.ABOVE: "toBeGreaterThan toBeGreaterThanOrEqual above greaterThan gt gte least isAbove isAtLeast > >=",
    Matcher.HAS_TYPE: "toBeInstanceOf toBeTypeOf instanceOf instanceof typeOf a an any",
    Matcher.IS_TRUE: "toBeTruthy ok isOk assert",
    Matcher.IS_FALSE: "toBeFalsy isNotOk notOk",
    Matcher.EXISTS: "toBeDefined exist exists isDefined isNotNull toHaveBeenCalled toBeCalled anything",
    Matcher.RAISES: "toThrow toThrowError throw throws rejects rejectedWith",
}
_MATCHERS = {name: matcher for matcher, names in _NAMES.items() for name in names.split()}
# Matchers whose name holds the expected value.
_VALUES = {
    "toBeNull": "null", "null": "null", "isNull": "null",
    "toBeUndefined": "undefined", "undefined": "undefined", "isUndefined": "undefined",
    "true": "true", "isTrue": "true", "false": "false", "isFalse": "false",
    "toHaveBeenCalledOnce": "1",
}  # fmt: skip
_PROPERTIES = {"true", "false", "null", "undefined", "ok", "exist", "empty", "NaN", "called", "calledOnce"}
_WITHOUT_VALUE = {Matcher.IS_TRUE, Matcher.IS_FALSE, Matcher.EXISTS}
_IMPORTED_FROM_ASSERT = {
    "ok",
    "equal",
    "strictEqual",
    "deepEqual",
    "deepStrictEqual",
    "notStrictEqual",
    "throws",
    "rejects",
}
_OWN_ASSERTION = re.compile(r"(assert|expect(?!TypeOf))[A-Z]\w*")


def assertion_of(node: Node) -> Assertion | None:
    chain = chain_of(node)
    if not chain or not (chain[-1].calls or chain[-1].name in _PROPERTIES):
        return None
    if chain[-1].name in ("then", "catch", "finally"):
        return None
    claim = _expectation(chain) or _assert_call(chain)
    if not claim:
        return None
    return Assertion(
        claim.subject, claim.matcher, claim.expected, text_of(node), line_of(node), claim.tolerance
    )


def guard_of(statement: Node) -> Assertion | None:
    """`if (a !== 1) throw ...` asserts that `a` is 1."""
    condition, branch = (statement.child_by_field_name(field) for field in ("condition", "consequence"))
    throws = branch is not None and any(each.type == "throw_statement" for each in (branch, *branch.children))
    if not condition or not throws:
        return None
    claim = _negated(_truth(bare(condition)))
    if claim.matcher in _WITHOUT_VALUE:
        return None  # it is there to narrow a type
    return Assertion(
        claim.subject, claim.matcher, claim.expected, f"if {text_of(condition)} throw", line_of(statement)
    )


def _expectation(chain: list[Link]) -> Claim | None:
    """`expect(a).not.toBe(1)`, `expect.soft(a).to.equal(1)` or `a.should.equal(1)`."""
    names = [link.name for link in chain]
    if names[0] == "expectTypeOf" and len(chain) > 1:
        return Claim(code_of(chain[1].node.children[0]), Matcher.OTHER, ".".join(names))
    if names[0] == "expect":
        subjects = next((link.arguments for link in chain[:-1] if link.calls), [])
    elif "should" in names[1:-1]:
        subjects = chain[names.index("should")].node.named_children
    else:
        return None
    if not subjects:
        return None
    last = chain[-1]
    if "rejects" in names:
        return Claim(code_of(subjects[0]), Matcher.RAISES, _joined(last.arguments))
    claim = _claim(last.name, subjects[0], last.arguments)
    return _negated(claim) if "not" in names else claim


def _assert_call(chain: list[Link]) -> Claim | None:
    """`assert(a)`, `t.assert.equal(a, 1)`, or a project's own `expectValid(a)`."""
    last = chain[-1]
    if not last.arguments or any(link.calls for link in chain[:-1]):
        return None
    is_imported = len(chain) == 1 and last.name in _IMPORTED_FROM_ASSERT
    if is_imported or any(link.name == "assert" for link in chain):
        has_tolerance = _MATCHERS.get(last.name) is Matcher.APPROXIMATES
        return _claim(last.name, last.arguments[0], last.arguments[1 : 3 if has_tolerance else 2])
    if _OWN_ASSERTION.fullmatch(last.name):
        return Claim(code_of(last.arguments[0]), Matcher.OTHER, last.name)
    return None


def _claim(name: str, subject: Node, values: list[Node]) -> Claim:
    expected = _VALUES.get(name) or _joined(values)
    matcher = Matcher.EQUALS if name in _VALUES else _MATCHERS.get(name, Matcher.OTHER)
    if matcher is Matcher.IS_TRUE or (matcher is Matcher.EQUALS and expected == "true"):
        return _truth(bare(subject))
    if matcher is Matcher.EQUALS and expected == "false":
        return _negated(_truth(bare(subject)))
    return _comparison(name, matcher, subject, values, expected)


def _comparison(name: str, matcher: Matcher, subject: Node, values: list[Node], expected: str) -> Claim:
    code = code_of(subject)
    if name in ("toHaveLength", "lengthOf", "length"):
        return Claim(f"{code}.length", Matcher.EQUALS, expected)
    if name in ("toHaveProperty", "property") and values:
        member = code + "." + code_of(values[0]).strip('"')
        return Claim(member, Matcher.EQUALS if values[1:] else Matcher.EXISTS, _joined(values[1:]))
    if matcher is Matcher.CONTAINS and bare(subject).type == "array":
        return Claim(expected, Matcher.ONE_OF, code)
    if matcher is Matcher.APPROXIMATES:
        tolerance = _joined(values[1:])
        if name == "toBeCloseTo":
            tolerance = f"places={tolerance or 2}"
        return Claim(code, matcher, _joined(values[:1]), tolerance)
    loose = re.match(r"expect\.(\w+)\(", expected)  # as in `toEqual(expect.any(Date))`
    if loose and matcher is Matcher.EQUALS and "Called" not in name:
        return Claim(code, _MATCHERS.get(loose[1], Matcher.OTHER), expected)
    if matcher is Matcher.RAISES:
        return Claim(code.removeprefix("async").removeprefix("()=>"), matcher, expected)
    if matcher is Matcher.OTHER:
        return Claim(code, matcher, f"{name}({expected})")
    if matcher is Matcher.DIFFERS:
        return _negated(Claim(code, Matcher.EQUALS, expected))
    return Claim(code, matcher, "" if matcher in _WITHOUT_VALUE else expected)


def _truth(subject: Node) -> Claim:
    """What it says to call this true: `a === 1` is an equality, and `a.includes(b)` a containment."""
    operator = operator_of(subject)
    left, right = subject.child_by_field_name("left"), subject.child_by_field_name("right")
    if operator in _MATCHERS and left and right:
        return _comparison(operator, _MATCHERS[operator], left, [right], code_of(right))
    if operator == "!":
        return Claim(code_of(subject.child_by_field_name("argument")), Matcher.IS_FALSE)
    chain = chain_of(subject)
    is_containment = len(chain) > 1 and _MATCHERS.get(chain[-1].name) is Matcher.CONTAINS
    if is_containment and (values := chain[-1].arguments):
        return _comparison("", Matcher.CONTAINS, chain[-1].node.children[0], values, _joined(values))
    return Claim(code_of(subject), Matcher.IS_TRUE)


def _negated(claim: Claim) -> Claim:
    if claim.matcher is Matcher.EQUALS and claim.expected in ("null", "undefined"):
        return Claim(claim.subject, Matcher.EXISTS)
    if claim.matcher in OPPOSITES:
        return claim._replace(matcher=OPPOSITES[claim.matcher])
    return Claim(claim.subject, Matcher.OTHER, f"not {claim.matcher.value} {claim.expected}")


def _joined(values: list[Node]) -> str:
    return ",".join(code_of(each) for each in values)
