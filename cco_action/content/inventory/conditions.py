"""Whether the conditions that turn a test off have grown. They are compared as text, and never evaluated."""

import re
from collections.abc import Sequence

from cco_action.content.inventory.model import Switch

Clause = frozenset[str]  # terms that must all hold

_COMPARISON = re.compile(r"(.+?)(===?|!==?|<=?|>=?| not in | in )(.+)")
_MOST_TERMS = 32  # and the most switches of one test that are compared with each other


def added_switch(old: Sequence[Switch], new: Sequence[Switch]) -> Switch | None:
    """The first switch that turns the test off where the old ones let it run."""
    known = {(switch.condition, switch.case) for switch in old}
    kept = {(switch.condition, switch.case) for switch in new}
    added = [switch for switch in new if (switch.condition, switch.case) not in known]
    dropped = [switch for switch in old if (switch.condition, switch.case) not in kept][:_MOST_TERMS]
    before = [clause for switch in old[:_MOST_TERMS] for clause in _clauses(switch.condition)]
    for switch in added[:_MOST_TERMS]:
        if not switch.condition:
            return switch
    wider = [switch for switch in added[:_MOST_TERMS] if not _is_within(_clauses(switch.condition), before)]
    if len(wider) > len(dropped):
        return wider[-1]
    # A condition that took the place of an unrelated one is most likely the same one, spelt another way.
    replaced = [clause for switch in dropped for clause in _clauses(switch.condition)]
    return next((switch for switch in wider if _builds_on(_clauses(switch.condition), replaced)), None)


def _is_within(new: Sequence[Clause], old: Sequence[Clause]) -> bool:
    return all(any(_implies(clause, other) for other in old) for clause in new)


def _implies(clause: Clause, other: Clause) -> bool:
    return all(any(_is_narrower(term, wanted) for term in clause) for wanted in other)


def _builds_on(new: Sequence[Clause], old: Sequence[Clause]) -> bool:
    """Whether all of the old condition is still there, or the new one asks only about what it did."""
    return _is_within(old, new) or _subjects(new) <= _subjects(old)


def _subjects(clauses: Sequence[Clause]) -> set[str]:
    return {_parts(term)[0].lstrip("!") for clause in clauses for term in clause}


def _is_narrower(term: str, other: str) -> bool:
    (subject, operator, value), (other_subject, other_operator, other_value) = _parts(term), _parts(other)
    if subject != other_subject:
        return False
    if operator in ("==", " in ") and other_operator in ("==", " in "):
        return _members(value) <= _members(other_value)
    if operator in ("!=", " not in ") and other_operator in ("!=", " not in "):
        return _members(value) >= _members(other_value)
    if operator.startswith("<") and other_operator.startswith("<"):
        return _numbers(value) <= _numbers(other_value)
    if operator.startswith(">") and other_operator.startswith(">"):
        return _numbers(value) >= _numbers(other_value)
    return term == other


def _parts(term: str) -> tuple[str, str, str]:
    found = _COMPARISON.match(term)
    if not found:
        return term, "", ""
    subject, operator, value = found.groups()
    if "=" in operator:
        operator = operator[:2]  # `===` counts as `==`
    return subject, operator, value


def _members(value: str) -> set[str]:
    return set(value.strip("()[]{}").split(","))


def _numbers(value: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", value)]


def _clauses(condition: str) -> list[Clause]:
    return [frozenset(_split(clause, "&&")) for clause in _split(condition, "||")]


def _split(text: str, operator: str) -> list[str]:
    """At the operator, where it stands outside all brackets."""
    parts: list[list[str]] = [[]]
    depth = 0
    for piece in _unwrapped(text).split(operator):
        parts[-1].append(piece)
        depth += piece.count("(") - piece.count(")")
        if depth == 0:
            parts.append([])
    return [_unwrapped(operator.join(pieces)) for pieces in parts[:_MOST_TERMS] if pieces]


def _unwrapped(text: str) -> str:
    """Without a pair of brackets around the whole."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return text[1:-1] if 0 < index == len(text) - 1 else text
    return text
