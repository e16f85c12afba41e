"""What the tokens of an expected value show, so that two values can be compared."""

import math
import re
from itertools import chain, pairwise

from cco_action.content.inventory.code import (
    Code,
    arguments_at,
    has_subsequence,
    literals,
    names,
    operators,
    shape,
)

_AFTER_A_KEY = (":", "=", "=>")
_WILDCARD = re.compile(r"_|ANY|Anything|anything|any([A-Z]\w*)?|IsAny")


def in_one_spelling(value: Code) -> Code:
    """The value with the keys of its maps and calls sorted and unquoted, and no empty text joined to another."""
    if value[1:] and value[1] in _AFTER_A_KEY:  # Ruby lets a map go without its braces
        value = ("{", *value, "}")
    open_brackets: list[list[list[str]]] = [[[]]]  # for each, the items that it has so far
    for before, token, after in zip(("", *value), value, (*value[1:], ""), strict=False):
        items = open_brackets[-1]
        if token in ("(", "[", "{"):
            items[-1].append(token)
            open_brackets.append([[]])
        elif token in (")", "]", "}") and open_brackets[1:]:
            open_brackets.pop()
            if all(item[1:2] == [":"] for item in items):
                items.sort()
            open_brackets[-1][-1] += [*chain.from_iterable([*item, ","] for item in items), token]
        elif token == ",":
            items.append([])
        elif token in _AFTER_A_KEY and len(items[-1]) == 1:
            items[-1] = [before.strip('"'), ":"]
        elif (before, token) != ("+", '""') and (token, after) != ("+", '""'):
            items[-1].append(token)
    return tuple(token for items in open_brackets for item in items for token in (*item, ","))


def length_of_list(code: Code) -> int | None:
    """None unless the code is a list that spells out each of its items."""
    items, end = arguments_at(code, 0)
    is_computed = any(item[0] in ("*", ".") or "for" in item for item in items)
    return len(items) if code[0] == "[" and end == len(code) and not is_computed else None


def may_be_respelt(was: Code, now: Code) -> bool:
    """Whether the new value could be the old one, written another way."""
    has_the_same_parts = (
        _values(was) == _values(now)
        and has_subsequence(_names_of_values(was), _names_of_values(now))
        and operators(was) == operators(now)
    )
    return has_the_same_parts or _without_punctuation(was) == _without_punctuation(now)


def _without_punctuation(code: Code) -> list[str]:
    return [token for token in code if token[-1] not in "()[]{},=:>"]


def _names_of_values(code: Code) -> list[str]:
    """The names in a value, without the keys of maps, which one spelling quotes and another does not."""
    return sorted(names(tuple(token for token, after in pairwise((*code, "")) if after not in (":", "="))))


def _values(code: Code) -> list[str]:
    """Its literals with their signs and keys, whatever the order of a map, and however a text is cut into pieces."""
    items = [""]
    for before, token in zip(("", *code), code, strict=False):
        if token in (",", "{", "}", "(", ")", "[", "]"):
            items.append("")
        elif token in _AFTER_A_KEY:
            items[-1] = before.strip('"') + ":"
        elif token == "-" or literals([token]):
            items[-1] = (items[-1] + token).replace('""', "")
    found = [item for item in items if item]
    return sorted(found) if all(":" in item for item in found) else found


def is_part_of(part: Code, whole: Code) -> bool:
    if shape(part) == shape(whole) == ("0",):
        return part[0].strip('"') in whole[0]
    return part[:1] in (("{",), ("[",)) and items_of(part) < items_of(whole)


def count_wildcards(code: Code) -> int:
    return sum(_WILDCARD.fullmatch(token) is not None for token in code)


def fits(exact: Code, loose: Code) -> bool:
    return has_subsequence(literals(exact), literals(loose)) and len(items_of(exact)) >= len(items_of(loose))


def items_of(collection: Code) -> set[Code]:
    """What stands between the outermost commas."""
    has_brackets = collection[:1] in (("(",), ("[",), ("{",))
    return set(arguments_at(collection if has_brackets else ("(", *collection, ")"), 0)[0])


def number_of(code: Code) -> float | None:
    """The value of a number, or of a sum of products such as `60 * 60 + 1`."""
    try:
        terms = "".join(code).replace("-", "+-").split("+")
        return sum(math.prod(map(float, term.split("*"))) for term in terms if term)
    except ValueError:
        return None


def order_of(one: Code, other: Code) -> int | None:
    """1 if the first is greater, going by the first number that differs. None if more than numbers differ."""
    try:
        if len(one) <= 2 and len(other) <= 2 and one != other:
            difference = float("".join(one)) - float("".join(other))
            return (difference > 0) - (difference < 0)
        if shape(one) != shape(other):
            return None
        for before, left, right in zip(("", *one), one, other, strict=False):
            if left != right:
                return 1 if (float(left) > float(right)) != (before in ("-", "/")) else -1
    except ValueError:
        return None
    return 0
