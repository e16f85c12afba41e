"""Validate a file's values with jsonschema, and give its first error a line and a fix."""

import difflib
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError

from cco_action.policy.document import Keys
from cco_action.policy.reading.schemas import Schema, types_of

_MAX_ERRORS_COMPARED = 100
_TYPE_WORDS = {
    "array": "a list",
    "object": "a mapping of keys to values",
    "string": "one piece of text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}


class Mistake(NamedTuple):
    """What a file has against its schema, and how to mend it."""

    line: int
    problem: str
    fix: str


def first_mistake(data: Any, schema: Schema, lines: Mapping[Keys, int]) -> Mistake | None:
    errors = list(islice(Draft202012Validator(schema).iter_errors(data), _MAX_ERRORS_COMPARED))
    if not errors:
        return None
    # A key is often missing because it is misspelt, and the misspelling is the better thing to show.
    other_errors = [error for error in errors if error.validator != "required"]
    mistakes = [_explain(error, lines) for error in other_errors or errors]
    return min(mistakes, key=lambda mistake: mistake.line)


def _explain(error: ValidationError, lines: Mapping[Keys, int]) -> Mistake:
    at = tuple(error.absolute_path)
    level: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        known = list(level["properties"])
        unknown = next(key for key in value if key not in known)
        return Mistake(lines[(*at, unknown)], f"Unknown key '{unknown[:80]}'.", _suggestion(unknown, known))
    if error.validator == "enum":
        problem = f"{_subject(at)} cannot be '{str(value)[:80]}'."
        return Mistake(lines[at], problem, _suggestion(str(value), list(map(str, level["enum"]))))
    if error.validator == "type":
        wanted = _TYPE_WORDS[types_of(level)[0]]
        fix = f"Write {wanted} there."
        if isinstance(value, dict) and "string" in types_of(level):
            fix += " Text that holds ': ' or starts with '{' needs quotes."
        return Mistake(lines[at], f"{_subject(at)} must be {wanted}.", fix)
    fix = level.get("description", "Correct the value.")
    return Mistake(lines[at], f"{_subject(at)}: {error.message[-200:]}.", fix)


def _subject(at: Keys) -> str:
    if not at:
        return "The file"
    name = ".".join(key for key in at if isinstance(key, str))
    if isinstance(at[-1], int):
        return f"Each item of '{name}'"
    return f"'{name}'"


def _suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word[:80].lower(), known, n=1)
    if close:
        return f"Correct it; did you mean '{close[0]}'?"
    return f"Use one of: {', '.join(known)}."
