"""What the assert macros of Rust and insta, and the methods in their conditions, claim."""

from cco_action.content.inventory.claims import Form, claims_of
from cco_action.content.inventory.code import last_name, normalised
from cco_action.content.inventory.model import Claim, Matcher
from cco_action.content.syntax import Node, parse, parts_of, text_of

_CONDITION_MACROS = {"assert", "debug_assert", "prop_assert"}

_MACROS = {
    **dict.fromkeys(
        ("assert_eq", "debug_assert_eq", "prop_assert_eq", "assert_str_eq"), Form(Matcher.EQUALS)
    ),
    **dict.fromkeys(("assert_ne", "debug_assert_ne", "prop_assert_ne"), Form(Matcher.DIFFERS)),
    "assert_matches": Form(Matcher.OTHER),
}
IS_ERROR = Form(Matcher.RAISES, expected="")
_PREDICATES = {
    **dict.fromkeys(("contains", "contains_key", "starts_with", "ends_with"), Form(Matcher.CONTAINS)),
    **dict.fromkeys(("is_some", "is_ok"), Form(Matcher.EXISTS, expected="")),
    "is_none": Form(Matcher.EQUALS, expected="None"),
    "is_empty": Form(Matcher.EQUALS, "{0}.len()", "0"),
    "is_err": IS_ERROR,
    "eq": Form(Matcher.EQUALS),
}


def is_known_macro(name: str) -> bool:
    return name in _MACROS or name in _CONDITION_MACROS


def macro_claims(name: str, tokens: Node) -> list[Claim]:
    if name in _CONDITION_MACROS:
        return _condition_claims(tokens)
    if name in _MACROS:
        return [_MACROS[name].claim([operand.lstrip("&*") for operand in operands_of(tokens)[:2]])]
    if name.endswith("snapshot"):
        values = [operand for operand in operands_of(tokens) if not operand.startswith("@")]
        return [Claim(value.lstrip("&*"), Matcher.EQUALS, "snapshot") for value in values[-1:]]
    if name.startswith("assert"):
        return [Claim(operand, Matcher.OTHER) for operand in operands_of(tokens)[:1]]
    return []


def _condition_claims(tokens: Node) -> list[Claim]:
    """The tokens are parsed again, as the arguments of a call."""
    node = parse("rust", f"f({text_of(tokens)[1:-1]});")
    while node.type != "arguments" and node.named_child_count:
        node = node.named_children[-1]
    if node.type != "arguments":
        return [Claim(normalised(tokens), Matcher.OTHER)]
    return [claim for condition in parts_of(node)[:1] for claim in claims_of(condition, True, predicate)]


def operands_of(tokens: Node | None) -> list[str]:
    """What stands between the commas of a macro or an attribute."""
    operands: list[list[str]] = [[]]
    for token in tokens.children[1:-1] if tokens else ():
        if token.type == ",":
            operands.append([])
        else:
            operands[-1].append(normalised(token))
    return [operand for operand in map("".join, operands) if operand]


def call_parts(call: Node) -> tuple[str, list[Node]]:
    """Its name and its operands. Those of a method start with what it is called on."""
    function = call.child_by_field_name("function")
    if function and function.type == "generic_function":
        function = function.child_by_field_name("function")
    receiver = function.child_by_field_name("value") if function else None
    arguments = parts_of(call.child_by_field_name("arguments"))
    return last_name(function), [receiver, *arguments] if receiver else arguments


def predicate(node: Node) -> Claim | None:
    name, operands = call_parts(node)
    if name not in _PREDICATES:
        return None
    return _PREDICATES[name].claim([normalised(operand).lstrip("&*") for operand in operands])
