"""What the calls of testify, and the calls in Go's conditions, claim."""

import re

from cco_action.content.inventory.claims import Form, claims_of
from cco_action.content.inventory.code import last_name, normalised
from cco_action.content.inventory.model import Claim, Matcher
from cco_action.content.syntax import Node, parts_of

TESTER = re.compile(r"(\w+\.)*(t|tb|tt|b|f|t\d|\w*T|T\(\))")
TESTIFY_OBJECT = re.compile(r"assert|require|s|suite|\w+\.(Assert|Require)\(\)|(assert|require)\.New\(\w+\)")

_LONGEST_OWNER = 80
_EQUAL = Form(Matcher.EQUALS, "{1}", "{0}")
_CLOSE = Form(Matcher.APPROXIMATES, "{1}", "{0}", "{2}")
_TESTIFY = {
    **dict.fromkeys(("Equal", "EqualValues", "Exactly", "Same", "JSONEq", "YAMLEq", "ElementsMatch"), _EQUAL),
    **dict.fromkeys(("InDelta", "InEpsilon", "WithinDuration"), _CLOSE),
    **dict.fromkeys(("NotEqual", "NotEqualValues", "NotSame"), Form(Matcher.DIFFERS, "{1}", "{0}")),
    **dict.fromkeys(("Nil", "NoError"), Form(Matcher.EQUALS, expected="nil")),
    **dict.fromkeys(("NotNil", "Error"), Form(Matcher.EXISTS, expected="")),
    **dict.fromkeys(("EqualError", "ErrorIs"), Form(Matcher.EQUALS)),
    **dict.fromkeys(("Contains", "Subset", "ErrorContains"), Form(Matcher.CONTAINS)),
    **dict.fromkeys(("Less", "LessOrEqual"), Form(Matcher.BELOW)),
    **dict.fromkeys(("Greater", "GreaterOrEqual"), Form(Matcher.ABOVE)),
    **dict.fromkeys(("PanicsWithValue", "PanicsWithError"), Form(Matcher.RAISES, "{1}", "{0}")),
    "Panics": Form(Matcher.RAISES, expected=""),
    "Len": Form(Matcher.EQUALS, "len({0})"),
    "Empty": Form(Matcher.EQUALS, expected='""'),
    "NotEmpty": Form(Matcher.DIFFERS, expected='""'),
    "Zero": Form(Matcher.EQUALS, expected="0"),
    "NotZero": Form(Matcher.DIFFERS, expected="0"),
    "Positive": Form(Matcher.ABOVE, expected="0"),
    "Negative": Form(Matcher.BELOW, expected="0"),
    "NotContains": Form(Matcher.LACKS),
    "Regexp": Form(Matcher.CONTAINS, "{1}", "{0}"),
    "IsType": Form(Matcher.HAS_TYPE, "{1}", "{0}"),
    "ErrorAs": Form(Matcher.HAS_TYPE),
    "True": Form(Matcher.IS_TRUE, expected=""),
    "False": Form(Matcher.IS_FALSE, expected=""),
}
_UNKNOWN = Form(Matcher.OTHER, expected="")
_PREDICATES = {
    **dict.fromkeys(("DeepEqual", "Equal", "Is"), Form(Matcher.EQUALS)),
    **dict.fromkeys(("Contains", "HasPrefix", "HasSuffix"), Form(Matcher.CONTAINS)),
    "As": Form(Matcher.HAS_TYPE),
}


def library_claims(owner: str, name: str, arguments: list[Node]) -> list[Claim]:
    takes_tester = bool(arguments) and TESTER.fullmatch(_if_short(arguments[0])) is not None
    operands = arguments[1:] if takes_tester else arguments
    if not operands:
        return []
    form = _TESTIFY.get(name) or _TESTIFY.get(name.removesuffix("f"))
    if form and (takes_tester or TESTIFY_OBJECT.fullmatch(owner)):
        if form.matcher in (Matcher.IS_TRUE, Matcher.IS_FALSE):
            return claims_of(operands[0], form.matcher is Matcher.IS_TRUE, predicate)
        return [form.claim([normalised(operand) for operand in operands[:3]])]
    if owner in ("assert", "require") or name.lower().startswith("assert"):
        return [_UNKNOWN.claim([normalised(operands[0])])]
    return []


def call_parts(call: Node) -> tuple[str, str, list[Node]]:
    """What it is called on, its name and its arguments. The owner is left out if it is a long chain."""
    function = call.child_by_field_name("function")
    arguments = parts_of(call.child_by_field_name("arguments"))
    if not function or function.type not in ("identifier", "selector_expression"):
        return "", "", arguments
    return _if_short(function.child_by_field_name("operand")), last_name(function), arguments


def _if_short(node: Node | None) -> str:
    """To read all of it for each of many nested calls would take quadratic time."""
    if node is None or node.end_byte - node.start_byte >= _LONGEST_OWNER:
        return ""
    return normalised(node)


def predicate(node: Node) -> Claim | None:
    if node.type != "call_expression":
        return None
    owner, name, arguments = call_parts(node)
    if name not in _PREDICATES:
        return None
    operands = [normalised(argument) for argument in arguments]
    return _PREDICATES[name].claim([owner, *operands] if len(operands) == 1 else operands)
