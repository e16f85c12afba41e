"""Code in the form that is compared: tokens, without layout or comments, and with one spelling for each literal."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise

from cco_action.content.reporting import one_line

Code = tuple[str, ...]

NULL: Code = ("null",)
TRUE: Code = ("true",)
FALSE: Code = ("false",)
ZERO: Code = ("0",)
LENGTH: Code = (".", "length")
CALLS: Code = (".", "calls")  # of a mock

_STRING = re.compile(r"""([a-zA-Z$@]{0,3})(#*)("{3}|'{3}|["'`/])(.*)\3\2|:(\w.*)""", re.DOTALL)
_HEX_ESCAPE = re.compile(r"\\(?:x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8})")
_BINARY_OPERATORS = {"+", "-", "*", "/", "%", "^", "&&", "||", "??", "and", "or"}
_NEGATIONS = {"-", "!", "not", "~"}
_STANDS_FOR_ITS_OWNER = ("new", "Object")  # as in Ruby's `Cart.new.total`, and Moq's `mock.Object.Total()`
_LONGEST_QUOTE = 80


def unquoted(text: str) -> str:
    """What a string holds. Any other text stays as it is."""
    found = _STRING.fullmatch(text)
    if not found:
        return text
    return found[5] or found[4].replace("\\'", "'").replace('\\"', '"')


def quoted(content: str) -> str:
    """The token for a string. Its indentation does not count, nor the case of its escapes, nor whether it was a
    raw one."""
    content = _HEX_ESCAPE.sub(lambda found: found[0].lower(), content)
    return '"' + re.sub(r"\s*\n\s*", "\n", content.strip("\n")).replace("\\\\", "\\") + '"'


@cache
def is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit() or token in ("true", "false", "null", "undefined")


def is_name(token: str) -> bool:
    return token.isidentifier() and not is_literal(token)


def literals(code: Iterable[str]) -> list[str]:
    return list(filter(is_literal, code))


def names(code: Iterable[str]) -> list[str]:
    return list(filter(is_name, code))


def operators(code: Code) -> list[str]:
    """Its arithmetic, signs and negations. A `+` beside a string only joins the pieces of a text."""
    found = []
    for before, token, after in zip(("(", *code), code, (*code[1:], ")"), strict=False):
        follows_a_value = before[-1].isalnum() or before[-1] in ')]"'
        if token == "+" and '"' in (before[0], after[0]):
            continue
        if token in (_BINARY_OPERATORS if follows_a_value else _NEGATIONS):
            found.append(token)
    return sorted(found)


def words(text: str) -> set[str]:
    """A quick answer to which names a text may use."""
    return set(re.findall(r"\w+", text))


def shape(code: Code) -> Code:
    """The code with all its literals alike."""
    return tuple("0" if is_literal(token) else token for token in code)


def contains(code: Code, part: Code) -> bool:
    return bool(part) and "\0".join(("", *part, "")) in "\0".join(("", *code, ""))


def has_subsequence(whole: Iterable[str], rest: Iterable[str]) -> bool:
    """Whether `rest` is `whole` with some tokens taken out and none added."""
    remaining = iter(whole)
    return all(token in remaining for token in rest)


def substituted(code: Code, values: Mapping[str, Code]) -> Code:
    """The code with values in place of variables. A key may also be `row.field`, or `row.*` for the row's other
    fields."""
    if values.keys().isdisjoint(code):
        return code
    padded = ("", *code, "", "")
    result: list[str] = []
    index = 1
    while index <= len(code):
        before, token, after, member = padded[index - 1 : index + 3]
        is_label = before == "." or after == "=" or (after == ":" and before in ("{", ",", "("))
        if token not in values or is_label:
            result.append(token)
        elif after == "." and (field := values.get(f"{token}.{member}", values.get(f"{token}.*"))):
            result += field
            index += 2
        else:
            result += values[token]
        index += 1
    return tuple(result)


def arguments_at(code: Code, opening: int) -> tuple[list[Code], int]:
    """What stands between the commas of the bracket at this index, and the index after its end."""
    arguments: list[list[str]] = [[]]
    depth, end = 0, opening
    for end, token in enumerate(code[opening:], opening + 1):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth <= 0:
            break
        if token == "," and depth == 1:
            arguments.append([])
        elif end > opening + 1:
            arguments[-1].append(token)
    return [tuple(each) for each in arguments if each], end


def outer_calls(code: Code, needs_brackets: bool = True) -> list[tuple[str, str]]:
    """The calls that stand outside all brackets, each as the name before its dot and its own name."""
    found = []
    depth, owner, last = 0, "", ""
    for before, token, after in zip(("", *code), code, (*code[1:], ""), strict=False):
        depth += (token in "([{") - (token in ")]}")
        if depth == 0 and is_name(token):
            owner, last = (last if before == "." else ""), token
            if after in ("(", "<") or (owner and not needs_brackets):
                found.append((owner, token))
            if owner and token in _STANDS_FOR_ITS_OWNER:
                last = owner
    return found


def as_text(code: Code) -> str:
    """The tokens as text for a message, with a space after a comma and between two words."""
    pieces = []
    for before, token in pairwise(("", *code)):
        is_between_words = bool(before) and (before[-1] + token[0]).isalnum()
        pieces.append(f" {token}" if before == "," or is_between_words else token)
    return "".join(pieces)


def clipped(text: str) -> str:
    """The text on one line, and short enough for a message."""
    return one_line(text[: _LONGEST_QUOTE * 20], _LONGEST_QUOTE)
