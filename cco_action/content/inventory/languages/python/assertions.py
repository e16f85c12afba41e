"""Assertions in Python: the statement, unittest's methods, pytest's helpers and those of mocks."""

import re
from collections.abc import Iterator

from cco_action.content.inventory.code import normalised
from cco_action.content.inventory.languages.python.nodes import Spot, arguments, bare, callee
from cco_action.content.inventory.model import Assertion, Claim, Matcher
from cco_action.content.syntax import Node, line_of, parts_of, text_of

_OPERATORS = {
    "==": Matcher.EQUALS, "is": Matcher.EQUALS, "!=": Matcher.DIFFERS, "is not": Matcher.DIFFERS,
    "<": Matcher.BELOW, "<=": Matcher.BELOW, ">": Matcher.ABOVE, ">=": Matcher.ABOVE,
    "in": Matcher.CONTAINS, "not in": Matcher.LACKS,
}  # fmt: skip
_OPPOSITES = {
    "==": "!=", "!=": "==", "is": "is not", "is not": "is", "in": "not in", "not in": "in",
    "<": ">=", "<=": ">", ">": "<=", ">=": "<",
}  # fmt: skip
_MIRRORED = {Matcher.BELOW: Matcher.ABOVE, Matcher.ABOVE: Matcher.BELOW}
# Methods of unittest that stand for an operator.
_COMPARING = {
    "assertEqual": "==", "assertEquals": "==", "assertNotEqual": "!=", "assertNotEquals": "!=",
    "assertListEqual": "==", "assertDictEqual": "==", "assertSetEqual": "==", "assertTupleEqual": "==",
    "assertSequenceEqual": "==", "assertMultiLineEqual": "==", "assertIs": "is", "assertIsNot": "is not",
    "assertLess": "<", "assertLessEqual": "<=", "assertGreater": ">", "assertGreaterEqual": ">=",
    "assertIn": "in", "assertNotIn": "not in",
}  # fmt: skip
# Functions whose arguments are the subject and what is expected of it.
_MATCHING = {
    "assertIsInstance": Matcher.HAS_TYPE, "isinstance": Matcher.HAS_TYPE, "assertIsNotNone": Matcher.EXISTS,
    "assertRegex": Matcher.CONTAINS, "assertRegexpMatches": Matcher.CONTAINS, "assertNotRegex": Matcher.LACKS,
    "assertStartsWith": Matcher.CONTAINS, "assertEndsWith": Matcher.CONTAINS,
}  # fmt: skip
_APPROXIMATING = {"assertAlmostEqual", "assertAlmostEquals", "assert_allclose", "isclose", "allclose"}
_RAISING = {"raises", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp"}
_MOCK_CHECK = re.compile(r"assert_(not_)?(called|awaited|any_|has_)")
_OTHER_CHECK = re.compile(r"assert|warns$|deprecated_call$")
_COLLECTIONS = ("list", "tuple", "set")
_LITERALS = ("string", "integer", "float", "true", "false", "none", "dictionary", *_COLLECTIONS)


def assertions_at(spot: Spot) -> Iterator[Assertion]:
    node, conditions = spot.node, spot.conditions
    if _always_fails(node):
        if not spot.guard:
            claims = [Claim("", Matcher.OTHER)]
        else:  # `if wrong: fail()` asserts the opposite of its condition
            claims, conditions = list(_claims(spot.guard, holds=False)), conditions[:-1]
    elif node.type == "assert_statement":
        claims = [claim for asked in parts_of(node)[:1] for claim in _claims(asked)]
    elif node.type == "call":
        claims = _call_claims(node)
    else:
        return
    text = text_of(node)[:400] if claims else ""
    for subject, matcher, expected, tolerance in claims:
        yield Assertion(
            subject, matcher, expected, text, line_of(node), tolerance, spot.is_swallowed, bool(conditions)
        )


def _always_fails(node: Node) -> bool:
    if node.type == "call":
        return callee(node) in ("self.fail", "pytest.fail")
    if node.type == "raise_statement":
        return text_of(node).startswith("raise AssertionError")
    return node.type == "assert_statement" and [each.type for each in parts_of(node)[:1]] == ["false"]


def _claims(asked: Node, holds: bool = True) -> Iterator[Claim]:
    todo = [(asked, holds)]
    while todo:
        node, holds = todo.pop()
        node = bare(node)
        operands = parts_of(node)
        joint = text_of(node.child_by_field_name("operator")) if node.type == "boolean_operator" else ""
        if node.type == "not_operator" and operands:
            todo.append((operands[0], not holds))
        elif joint == ("and" if holds else "or"):
            todo += [(each, holds) for each in reversed(operands)]
        elif node.type == "comparison_operator" and (holds or len(operands) == 2):
            operators = [each.type for each in node.children_by_field_name("operators")]
            for left, operator, right in zip(operands, operators, operands[1:], strict=False):
                yield _comparison(
                    bare(left), operator if holds else _OPPOSITES.get(operator, ""), bare(right)
                )
        elif holds:
            yield _truth(node)
        else:
            yield Claim(normalised(node), Matcher.IS_FALSE)


def _truth(node: Node) -> Claim:
    if node.type == "call":
        name, given = callee(node).rpartition(".")[2], arguments(node)[0]
        if name in ("startswith", "endswith") and given:
            return Claim(_receiver(node), Matcher.CONTAINS, normalised(given[0]))
        if name in _MATCHING or name in _APPROXIMATING:
            return _function_claim(name, node)
    if node.type == "attribute" and text_of(node.child_by_field_name("attribute")) == "called":
        return Claim(normalised(node.child_by_field_name("object")), Matcher.IS_TRUE)  # as `assert_called()`
    if node.type == "boolean_operator" and (choice := _choice(node)):
        return choice
    return Claim(normalised(node), Matcher.IS_TRUE)


def _choice(node: Node) -> Claim | None:
    """`x == 1 or x == 2` asks what `x in (1, 2)` does."""
    sides = [bare(each) for each in parts_of(node)]
    if any(each.type != "comparison_operator" for each in sides):
        return None
    claims = [claim for side in sides for claim in _claims(side)]
    if len({claim[:2] for claim in claims}) != 1 or claims[0].matcher != Matcher.EQUALS:
        return None
    return Claim(claims[0].subject, Matcher.ONE_OF, f"({','.join(claim.expected for claim in claims)})")


def _comparison(left: Node, operator: str, right: Node) -> Claim:
    matcher = _OPERATORS.get(operator, Matcher.OTHER)
    if matcher == Matcher.CONTAINS and right.type in _COLLECTIONS:
        return Claim(normalised(left), Matcher.ONE_OF, normalised(right))
    if matcher in (Matcher.CONTAINS, Matcher.LACKS):
        return Claim(normalised(right), matcher, normalised(left))
    if _is_approx(left) or (left.type in _LITERALS and right.type not in _LITERALS and not _is_approx(right)):
        left, right, matcher = right, left, _MIRRORED.get(matcher, matcher)
    if matcher == Matcher.DIFFERS and right.type == "none":
        return Claim(normalised(left), Matcher.EXISTS)
    if matcher == Matcher.EQUALS and right.type in ("true", "false"):
        return Claim(normalised(left), Matcher.IS_TRUE if right.type == "true" else Matcher.IS_FALSE)
    if matcher == Matcher.EQUALS and _is_approx(right):
        given, named = arguments(right)
        return Claim(
            normalised(left), Matcher.APPROXIMATES, normalised(given[0]), _tolerance(given[1:], named)
        )
    return Claim(normalised(left), matcher, normalised(right))


def _call_claims(call: Node) -> list[Claim]:
    name = callee(call).rpartition(".")[2]
    if name not in _RAISING and not _OTHER_CHECK.match(name):
        return []
    given, named = arguments(call)
    if name in _COMPARING and len(given) >= 2:
        return [_comparison(given[0], _COMPARING[name], given[1])]
    if name in ("assertTrue", "assert_", "assertFalse") and given:
        return list(_claims(given[0], holds=name != "assertFalse"))
    if name == "assertIsNone" and given:
        return [Claim(normalised(given[0]), Matcher.EQUALS, "None")]
    if name in _RAISING and given:
        pattern = named.get("match") or next(iter(given[1:2] if "Regex" in name else ()), None)
        message = [Claim("the error's message", Matcher.CONTAINS, normalised(pattern))] if pattern else []
        return [Claim("", Matcher.RAISES, normalised(given[0])), *message]
    if _MOCK_CHECK.match(name):
        return [_mock_claim(name, call)]
    return [_function_claim(name, call)]


def _function_claim(name: str, call: Node) -> Claim:
    given, named = arguments(call)
    subject, expected, *_ = [*map(normalised, given[:2]), "", ""]
    if name in _APPROXIMATING:
        if name.startswith("assertAlmost") and "delta" not in named:
            places = text_of(named.get("places") or next(iter(given[2:]), None)) or "7"
            return Claim(subject, Matcher.APPROXIMATES, expected, f"1e-{places}")
        return Claim(subject, Matcher.APPROXIMATES, expected, _tolerance(given[2:], named))
    matcher = _MATCHING.get(name, Matcher.OTHER)
    return Claim(subject, matcher, "" if matcher == Matcher.EXISTS else expected)


def _mock_claim(name: str, call: Node) -> Claim:
    if name.endswith("_with"):
        return Claim(_receiver(call), Matcher.EQUALS, normalised(call.child_by_field_name("arguments")))
    if name in ("assert_called", "assert_called_once", "assert_awaited", "assert_awaited_once"):
        return Claim(_receiver(call), Matcher.IS_TRUE)
    return Claim(_receiver(call), Matcher.OTHER, name + normalised(call.child_by_field_name("arguments")))


def _tolerance(given: list[Node], named: dict[str, Node]) -> str:
    names = ("abs", "delta", "abs_tol", "atol", "rel", "rel_tol", "rtol")
    stated = [*(named[name] for name in names if name in named), *given]
    return normalised(stated[0]) if stated else "1e-6"


def _is_approx(node: Node) -> bool:
    return node.type == "call" and callee(node).endswith("approx") and bool(arguments(node)[0])


def _receiver(call: Node) -> str:
    function = call.child_by_field_name("function")
    return normalised(function and function.child_by_field_name("object"))
