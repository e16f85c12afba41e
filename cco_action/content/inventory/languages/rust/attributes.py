"""What Rust's attributes say: which functions are tests, and when they are off or meant to panic."""

import re
from collections.abc import Iterator, Sequence

from cco_action.content.inventory.code import clipped, last_name
from cco_action.content.inventory.languages.rust.assertions import operands_of
from cco_action.content.inventory.model import Assertion, Matcher, Switch
from cco_action.content.syntax import Node, line_of, parts_of, text_of

_TEST_ATTRIBUTE = re.compile(r"\w*test|test_case|test_matrix|quickcheck")


def _attribute_parts(item: Node) -> tuple[str, list[str]]:
    """`cfg_attr` and `["unix", "ignore"]` for `#[cfg_attr(unix, ignore)]`."""
    for attribute in parts_of(item):
        path = parts_of(attribute)[:1]
        if path:
            return last_name(path[0]), operands_of(attribute.child_by_field_name("arguments"))
    return "", []


def marks_a_test(attribute: Node) -> bool:
    name, operands = _attribute_parts(attribute)
    if name == "cfg_attr":
        return any(_TEST_ATTRIBUTE.fullmatch(operand.rpartition(":")[2]) for operand in operands[1:])
    return _TEST_ATTRIBUTE.fullmatch(name) is not None


def switches_in(attributes: Sequence[Node]) -> Iterator[Switch]:
    for attribute in attributes:
        for condition in _conditions_to_skip(attribute):
            yield Switch(clipped(text_of(attribute)), line_of(attribute), condition)


def _conditions_to_skip(attribute: Node) -> list[str]:
    name, operands = _attribute_parts(attribute)
    if name == "ignore":
        return [""]
    if name == "should_panic":
        return ["panics"]
    if name == "cfg_attr" and any(operand.startswith(("ignore", "should_panic")) for operand in operands[1:]):
        return ["" if operands[0] in ("test", "all()") else operands[0]]
    if name != "cfg" or not operands:
        return []
    if operands[0].startswith("all("):  # each term alone, so that dropping one adds no switch
        arguments = parts_of(parts_of(attribute)[0].child_by_field_name("arguments"))
        operands = operands_of(arguments[-1])
    return [_opposite(term) for term in operands if term != "test"]


def _opposite(term: str) -> str:
    """When a `cfg` leaves its item out. Empty if it always does."""
    if term in ("any()", "false", "not(test)"):
        return ""
    if term.startswith("not("):
        return term.removeprefix("not(").removesuffix(")")
    return f"not({term})"


def expected_panics(attributes: Sequence[Node]) -> Iterator[Assertion]:
    for attribute in attributes:
        name, operands = _attribute_parts(attribute)
        if name == "should_panic":
            message = "".join(operands).removeprefix("expected=")
            yield Assertion("panic", Matcher.RAISES, message, clipped(text_of(attribute)), line_of(attribute))
