"""Turns text into tokens, so that two layouts of the same code compare equal."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, pairwise

from cco_action.content.inventory.code import Code, quoted, unquoted
from cco_action.content.inventory.languages.record import Language

_SPELLINGS = {
    "True": "true", "TRUE": "true", "False": "false", "FALSE": "false", "None": "null", "nil": "null",
    "===": "==", "!==": "!=", "::": ".",
}  # fmt: skip
_NOISE = r";|,(?=\s*(?:(?://|#).*\s*)?[)\]}])|(?<=[\w)\]])!(?=[.\[)])|\?(?=\.)|\.?\bawait\b|\b(?:self|this)\.(?=\w)"
# A dot starts a number, as in `f(.5)`, unless it follows a value or starts a wrapped line.
_NUMBER_START = r"\d\w*(?:\.\d+|\.(?![\w.]))?|\.(?:(?<![\w)\].\s]\.)|(?<=\S \.))\d+"
_NUMBER = rf"(?:{_NUMBER_START})(?:[eE][-+]?\d+|(?<=[eE])[-+]\d+)?"
_TOKEN = rf"[^\W\d]\w*|{_NUMBER}|[=!]==?|[-=]>|::|&&|\|\||\?\?|\S"
_NUMBER_TRIMMINGS = re.compile(r"\.0*$|(?<=\.\d)0+$|(?<=\.\d\d)0+$")
_SPLIT_STRING = re.compile(r'"\0(?:\+\0)?"')  # in tokens that are joined by NUL
_PRODUCTS = ("*", "/", "%")  # these bind tighter than `+`, so `"a" + "b" * 2` is not `"ab" * 2`


def lexer(language: Language) -> Callable[[str], Code]:
    """A function that turns the language's text into tokens. It uses a regular expression, which is several
    times as fast as a walk through a syntax tree."""
    # Spaces are taken in runs, or else every alternative would be tried at each of them.
    pattern = re.compile(rf"(?:({language.strings})|{language.ignored}|{_NOISE}|({_TOKEN})|\n)[ \t]*")
    placeholders = re.compile(language.placeholders)

    @lru_cache(maxsize=20_000)
    def spelling(found: tuple[str, str]) -> Code:
        string, token = found
        if not string:
            return (_plain_token(token),) if token else ()
        if language.name == "python" and "f" not in string[:2].lower().rstrip("'\""):
            return (quoted(unquoted(string)),)
        text, *rest = placeholders.split(unquoted(string))
        tokens = [quoted(text)]
        for inside, after in zip(rest[::2], rest[1::2], strict=True):
            tokens += ["+", *tokens_of(inside), "+", quoted(after)]
        return tuple(tokens)

    def tokens_of(text: str) -> Code:
        code = tuple(chain.from_iterable(map(spelling, pattern.findall(text))))
        return _with_whole_strings(code) if _SPLIT_STRING.search("\0".join(code)) else code

    return tokens_of


def _with_whole_strings(code: Code) -> Code:
    """The code with `"ab"` for `"a" + "b"` and for `"a" "b"`, which is how formatters wrap a long string."""
    result = [""]
    for token, after in pairwise((*code, "")):
        is_a_whole_operand = _is_string(token) and after not in (".", "[", *_PRODUCTS)
        if _is_string(token) and _is_string(result[-1]):
            result[-1] = result[-1][:-1] + token[1:]
        elif is_a_whole_operand and _ends_with_a_string_and_plus(result):
            result[-2:] = [result[-2][:-1] + token[1:]]
        else:
            result.append(token)
    return tuple(result[1:])


def _ends_with_a_string_and_plus(tokens: list[str]) -> bool:
    return tokens[-1] == "+" and _is_string(tokens[-2]) and tokens[-3] not in _PRODUCTS


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'


def _plain_token(token: str) -> str:
    number = ("0" + token if token[0] == "." and token[1:] else token).lower()
    if not number[0].isdigit():
        return _SPELLINGS.get(token, token)
    if number.startswith("0x"):
        return number
    without_type = re.sub(r"_|[iuf]\d+$|[lfm]$|(?<=e)\+", "", number)
    return _NUMBER_TRIMMINGS.sub("", without_type)
