"""Places where code compares with literals and then gives a literal.

The patterns read tokens, each with a space after it. The literal at position N is written §N.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.inventory.code import Code, is_literal

_LITERAL = r"(?:- )?§\d+ "
_TYPE = r"(?:(?:new|vec|[A-Z]\w*|\. \w+|\[ \] \w+|\w+ \[ \]|!) ){0,5}"  # as in `Ok(1)` or `[]int{1}`
_ITEM = r"(?:§\d+ |null (?!:)|\w+ (?=:)|[-,:] |=> )"
# The few lines that are read first may end inside the brackets.
_VALUE = rf"(?:{_LITERAL}|{_TYPE}[(\[{{] (?:{_ITEM}|[(\[{{] {_ITEM}+[)\]}}] )+(?:[)\]}}] |$))"
_RESULT = rf"(?P<result>{_VALUE})(?![-+*/%.<>\[|&] |== )"

_COMPARISON = (
    rf"(?:(?:==|[Ee]quals \(|eql \? \(|\b(?:in|is|case|when)) {_VALUE}(?:[,|] {_LITERAL})*"
    rf"|(?<!! )(?:{_LITERAL}|[(\[] {_ITEM}+[)\]] )(?:== |\. (?:[Ee]quals|includes?|[Cc]ontains|has) (?:\? )?))"
)
_MORE = r"(?:(?!return |if |else )[^ {}:?]+ ){0,40}?"  # of the same condition
_NOT_WITH_AN_INPUT = (
    r"(?:!|\bnot) (?:\w+ \. )*(?:[Ee]quals|in) "  # negated
    r"|(?:\blen \( [^()]*\)|\. (?i:len|length|size|count)(?: \( \))?) == "
    rf"|\b(\w+) == (?={_MORE}[:{{] \1 = )"  # a value is only replaced, as a default is
)
_INDEX = r"(?<=[\w)\]] )(?<!\bif )\[ §\d+ \] (?=== )"  # the 0 of `items[0] == 5` is no input
_THEN = r"(?:(?:[:{?]|->|then) (?:return |\w+ = )?|(?<=[)\d] )(?:return |(?=§\d+ (?:end|els|when))))"

_BRANCH = rf"(?P<condition>{_COMPARISON}{_MORE})(?=(?:: case {_LITERAL})*{_THEN}{_RESULT}(?!, (?!null|§)))"
_ARM = rf"(?P<compared>{_VALUE}(?:\| {_LITERAL})*)=> (?:return )?{_RESULT}"
_CONDITION_LAST = {
    "python": rf"(?:return|=) {_RESULT}if (?P<condition>{_MORE})else ",
    "ruby": rf"return {_RESULT}if (?P<condition>{_MORE}{_COMPARISON}(?:&& {_MORE}{_COMPARISON})*)",
}

_TABLE = (
    r"\b(?P<name>\w+) (?:: [^={}()]{0,80})?= (?P<map>[^=§{}]{0,40}(?:[Mm]ap|Dictionary)[^=§{}(]{0,40}(?:\( )?)?"
    rf"(?P<entries>(?(map)|\{{ )(?:{_ITEM}|[=()\[\]{{}}] )+)"
)
_UNNAMED_TABLE = r"\{ ([^{}]+)\} (?:\[|\. (?:get|fetch) \() \w"
_LOOK_UP = r"(\[|\.(get|fetch|TryGetValue|GetValue)\w*\()[(&]?[a-zA-Z_]"
_KEY = rf"({_LITERAL}|\b\w+(?= :) |\( {_ITEM}+\) )(?:\] )?"

_EMPTY = {"0", '""', "true", "false"}  # comparing with these is how any function starts


class LiteralAnswer(NamedTuple):
    """The literals that code compares with, and those that it then gives."""

    inputs: tuple[str, ...]
    results: tuple[str, ...]


def answers_in(code: Code, language: str, file_text: str) -> Iterator[LiteralAnswer]:
    """The answers in the code's branches and tables. A table counts if its file looks it up by a variable."""
    masked = "".join(f"§{index} " if _is_value(token) else f"{token} " for index, token in enumerate(code))
    masked = re.sub(_NOT_WITH_AN_INPUT, "!= ", re.sub(_INDEX, "", masked))

    def values(part: str) -> tuple[str, ...]:
        if part.strip().isidentifier() and language == "javascript":  # a key needs no quotes there
            return (f'"{part.strip()}"',)
        return tuple(_value_at(int(index), code) for index in re.findall(r"§(\d+)", part))

    for compared, result in (*_branches(masked, language), *_entries(masked, file_text)):
        answer = LiteralAnswer(values(compared), values(result))
        if answer.results and not _EMPTY.issuperset(answer.inputs):
            yield answer


def values_in(code: Code) -> set[str]:
    return {_value_at(index, code) for index, token in enumerate(code) if _is_value(token)}


def _branches(masked: str, language: str) -> Iterator[tuple[str, str]]:
    forms = [_CONDITION_LAST[language], _BRANCH] if language in _CONDITION_LAST else [_BRANCH]
    for form in forms:
        for branch in re.finditer(form, masked):
            yield "".join(re.findall(_COMPARISON, branch["condition"])), branch["result"]
        masked = re.sub(form, "", masked)
    if language in ("rust", "c_sharp"):
        yield from re.findall(_ARM, masked)


def _entries(masked: str, file_text: str) -> Iterator[tuple[str, str]]:
    tables = [(entries, False) for entries in re.findall(_UNNAMED_TABLE, masked)]
    for name, map_type, entries in re.findall(_TABLE, masked):
        if "§" in entries and re.search(name + _LOOK_UP, file_text):
            tables.append((entries, bool(map_type)))
    for entries, may_use_commas in tables:
        separator = "[:=,]" if may_use_commas else "(?::|=>)"
        yield from re.findall(rf"{_KEY}{separator} ({_VALUE})", entries)


def _is_value(token: str) -> bool:
    return is_literal(token) and token not in ("null", "undefined")


def _value_at(index: int, code: Code) -> str:
    """The literal at this index. A number gets its sign, and loses the suffix for its type."""
    if not code[index][0].isdigit():
        return code[index]
    sign = "-" if code[index - 1 : index] == ("-",) else ""
    return sign + re.sub(r"([iuf]\d+|[iu]size|[mnu])$", "", code[index])
