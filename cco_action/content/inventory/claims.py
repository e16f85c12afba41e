"""What a condition claims, in Go, Rust and Java. Their grammars give operators the same shape."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.content.inventory.code import normalised
from cco_action.content.inventory.model import OPPOSITES, Claim, Matcher
from cco_action.content.syntax import Node, parts_of, text_of


class Form(NamedTuple):
    """What a library's function claims. `{0}`, `{1}` and so on stand for its operands."""

    matcher: Matcher
    subject: str = "{0}"
    expected: str = "{1}"
    tolerance: str = ""

    def claim(self, operands: Sequence[str]) -> Claim:
        padded = [*operands, "", "", ""]
        subject, expected = self.subject.format(*padded), self.expected.format(*padded)
        return plainest(Claim(subject, self.matcher, expected, self.tolerance.format(*padded)))


# A language's reading of a call such as `a.contains(b)`, or None if it does not know the call.
Predicate = Callable[[Node], Claim | None]

_OPERATORS = {
    "==": Matcher.EQUALS, "!=": Matcher.DIFFERS,
    "<": Matcher.BELOW, "<=": Matcher.BELOW, ">": Matcher.ABOVE, ">=": Matcher.ABOVE,
}  # fmt: skip
_MIRRORS = {
    Matcher.EQUALS: Matcher.EQUALS, Matcher.DIFFERS: Matcher.DIFFERS,
    Matcher.BELOW: Matcher.ABOVE, Matcher.ABOVE: Matcher.BELOW,
}  # fmt: skip
_LITERAL = re.compile(r'-?\d[\w.]*|"[^"]*"|true|false|nil|null|None')
_NAMED_AS_EXPECTED = re.compile(r"(\w+\.)?(want|expect)\w*", re.IGNORECASE)


def claims_of(condition: Node, holds: bool, predicate: Predicate) -> list[Claim]:
    """All that follows if the condition holds, or if it does not: `a && b` makes two claims."""
    claims = []
    todo = [(condition, holds)]
    while todo:
        node, holds = todo.pop()
        parts = parts_of(node)
        operator = text_of(node.child_by_field_name("operator"))
        if node.type == "parenthesized_expression" and parts:
            todo.append((parts[0], holds))
        elif node.type == "unary_expression" and node.children[0].type == "!" and parts:
            todo.append((parts[0], not holds))
        elif (operator, holds) in (("&&", True), ("||", False)):
            todo += [(part, holds) for part in reversed(parts)]
        else:
            claim = _comparison(parts, operator) or predicate(node)
            claim = claim or Claim(normalised(node), Matcher.IS_TRUE)
            claims.append(plainest(claim if holds else negated(claim)))
    return claims


def negated(claim: Claim) -> Claim:
    if claim.matcher is Matcher.EXISTS:
        return Claim(claim.subject, Matcher.EQUALS, "null")
    return claim._replace(matcher=OPPOSITES.get(claim.matcher, Matcher.OTHER))


def plainest(claim: Claim) -> Claim:
    """One form for claims that say the same, such as `4 == a` and `a == 4`."""
    subject, matcher, expected, _ = claim
    if matcher in _MIRRORS and expected and _constancy(subject) > _constancy(expected):
        subject, matcher, expected = expected, _MIRRORS[matcher], subject
    if matcher is Matcher.DIFFERS and expected in ("nil", "null", "None"):
        return Claim(subject, Matcher.EXISTS)
    if matcher is Matcher.EQUALS and expected == "true":
        return Claim(subject, Matcher.IS_TRUE)
    if matcher is Matcher.EQUALS and expected == "false":
        return Claim(subject, Matcher.IS_FALSE)
    return Claim(subject, matcher, expected, claim.tolerance)


def _comparison(parts: list[Node], operator: str) -> Claim | None:
    if operator not in _OPERATORS or len(parts) != 2:
        return None
    return Claim(normalised(parts[0]), _OPERATORS[operator], normalised(parts[1]))


def _constancy(operand: str) -> int:
    """How much an operand looks like the expected value."""
    if _LITERAL.fullmatch(operand):
        return 2
    return int(_NAMED_AS_EXPECTED.fullmatch(operand) is not None)
