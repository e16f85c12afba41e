"""Reads TOML."""

import re
from collections import Counter
from typing import Any

import tomli

from cco_action.content.formats.document import MAX_DEPTH, Key, LineCollector, ParsedFile, Unreadable

_PART = r"""[\w-]+|"[^"]*"|'[^']*'"""
_NAME = rf"(?:{_PART})(?:\s*\.\s*(?:{_PART}))*"
_HEADER = re.compile(rf"\s*(\[\[?)\s*({_NAME})\s*\]\]?\s*(?:#|$)")
_ASSIGNMENT = re.compile(rf"\s*({_NAME})\s*=")


def read(text: str) -> ParsedFile:
    lines = _lines(text)  # first, since the parser is slow on a key of thousands of parts
    try:
        data = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid TOML: {error}") from error
    _check_depth(data, 0)
    return ParsedFile(data, lines, text)


def _check_depth(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(f"it nests more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _check_depth(item, depth + 1)


def _lines(text: str) -> dict[Key, int]:
    """The line of each header and key. The parser keeps no positions, so they are found by their spelling."""
    lines = LineCollector()
    table: Key = ()
    repeats: Counter[Key] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            table = _parts(header[2])
            if header[1] == "[[":
                repeats[table] += 1
                table = (*table, repeats[table] - 1)
            key = table
        elif assignment := _ASSIGNMENT.match(line):
            key = table + _parts(assignment[1])
        else:
            continue
        for length in range(1, len(key) + 1):
            lines.note(key[:length], number)
    return lines.by_key


def _parts(name: str) -> Key:
    return tuple(part.strip("\"'") for part in re.findall(_PART, name))
