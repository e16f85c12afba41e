"""Comments and attributes that silence a linter, a type checker or coverage for one place in the code."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.counting import unmatched, without
from cco_action.content.reporting import start_of
from cco_action.content.sources import Language, language_of
from cco_action.model.finding import Finding

_KIND = "suppression_added"
_MAX_QUOTED = 80

# Each marker's name, which is a finding's subject, and how it is written.
_PYTHON = {
    "noqa": r"#\s*(?i:noqa)\b",
    "type: ignore": r"#\s*type:\s*ignore\b",
    "pyright: ignore": r"#\s*pyright:\s*ignore\b",
    "ty: ignore": r"#\s*ty:\s*ignore\b",
    "pyrefly: ignore": r"#\s*pyrefly:\s*ignore\b(?!-)",
    "pyre-ignore": r"#\s*pyre-(?:ignore|fixme)\b(?!-)",
    "pylint: disable": r"#\s*pylint:\s*disable\b(?!-)",
    "pylint: disable-next": r"#\s*pylint:\s*disable-next\b",
    "nosec": r"#\s*nosec\b",
    "nosemgrep": r"#\s*nosemgrep\b",
    "pragma: no cover": r"#\s*pragma:?\s*no\s*(?:cover|branch)\b",
}
_JAVASCRIPT = {
    "eslint-disable-next-line": r"/[/*]\s*eslint-disable-next-line\b",
    "eslint-disable-line": r"/[/*]\s*eslint-disable-line\b",
    "eslint-disable": r"/\*\s*eslint-disable\b(?!-)",
    "oxlint-disable": r"/[/*]\s*oxlint-disable-(?:next-)?line\b",
    "tslint:disable": r"/[/*]\s*tslint:disable-(?:next-)?line\b",
    "biome-ignore": r"/[/*]\s*biome-ignore(?:-start)?\b(?!-)",
    "deno-lint-ignore": r"//\s*deno-lint-ignore\b(?!-)",
    "@ts-ignore": r"/[/*][/*]?\s*@ts-ignore\b",
    "@ts-expect-error": r"/[/*][/*]?\s*@ts-expect-error\b",
    "coverage ignore": r"/[/*]\s*(?:istanbul|c8|v8|node:coverage) ignore (?!file|stop)",
    "nosemgrep": r"//\s*nosemgrep\b",
}
_GO = {
    "nolint": r"//\s*nolint\b",
    "lint:ignore": r"//lint:ignore\b",
    "nosec": r"/[/*]\s*(?:#nosec|gosec:disable)\b",
    "revive:disable": r"//\s*revive:disable\b",
}
_RUST = {
    "allow": r"#!?\[\s*(?:cfg_attr\([^\]]{0,200}?,\s*)?allow\s*\(",
    "expect": r"#!?\[\s*(?:cfg_attr\([^\]]{0,200}?,\s*)?expect\s*\(",
}
_JAVA = {
    "@SuppressWarnings": r"@(?:java\.lang\.)?SuppressWarnings\b",
    "@SuppressFBWarnings": r"@SuppressFBWarnings\b",
    "@SuppressLint": r"@SuppressLint\b",
    "NOSONAR": r"//\s*NOSONAR\b",
    "NOPMD": r"//\s*NOPMD\b",
    "noinspection": r"//\s*noinspection\b",
    "CHECKSTYLE:OFF": r"/[/*]\s*CHECKSTYLE[:.]\s*OFF\b",
}
_MARKERS: dict[Language, dict[str, str]] = {
    "python": _PYTHON,
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "go": _GO,
    "rust": _RUST,
    "java": _JAVA,
}
# Outside any block, these can exempt the whole file, which is check_weakened.
_FILE_WIDE_ABOVE_THE_CODE = {"type: ignore", "nolint"}
_FILE_WIDE_UNTIL_TURNED_ON = {"pylint: disable", "eslint-disable", "CHECKSTYLE:OFF"}
_TURNS_BACK_ON = r"lint-enable|pylint:\s*enable|CHECKSTYLE:\s?ON"

_COMMENTS = {"comment", "line_comment", "block_comment"}
_COMMENTS_AND_ATTRIBUTES = {
    *_COMMENTS,
    "attribute_item",
    "inner_attribute_item",
    "annotation",
    "marker_annotation",
}


class _Suppression(NamedTuple):
    marker: str
    line: int
    code: str  # its whole line, with even spacing


def findings(comparison: Comparison) -> list[Finding]:
    modified = [path for path, edit in comparison.diff.items() if edit.old and edit.new and language_of(path)]
    comparison.expect(modified)
    found = []
    grown = {}
    for path in modified:
        try:
            if markers := _markers_that_may_have_grown(comparison, path):
                grown[path] = markers
        except TooLarge:
            message = "cco cannot count the suppressions in this file: it is over 2 MiB."
            found.append(Finding(_KIND, path, message=message, subject="the whole file"))
    if grown:
        taken_out = _taken_out(comparison)
        for path, markers in grown.items():
            found += _in_file(comparison, path, markers, taken_out)
    return found


def last_turned_on(text: str) -> int:
    """The position of the last comment that turns a linter back on, or -1."""
    return max((match.start() for match in re.finditer(_TURNS_BACK_ON, text)), default=-1)


def _markers_that_may_have_grown(comparison: Comparison, path: str) -> list[str]:
    """By the text alone, which spares most files the parser."""
    new = Counter(each.marker for each in _mentions(path, comparison.new_text(path)))
    if not new:
        return []
    return list(new - Counter(each.marker for each in _mentions(path, comparison.old_text(path))))


def _taken_out(comparison: Comparison) -> Counter[str]:
    """The lines with a marker that have left a file. Where such a line arrives, it has only moved."""
    paths = [path for path, edit in comparison.diff.items() if edit.old and language_of(path)]
    comparison.expect(paths)
    lines: Counter[str] = Counter()
    for path in paths:
        with suppress(TooLarge):
            old, new = _mentions(path, comparison.old_text(path)), _mentions(path, comparison.new_text(path))
            lines += Counter(each.code for each in old) - Counter(each.code for each in new)
    return lines


def _in_file(
    comparison: Comparison, path: str, markers: list[str], taken_out: Counter[str]
) -> Iterator[Finding]:
    all_old, all_new = (
        _suppressions(path, comparison.old_text(path)),
        _suppressions(path, comparison.new_text(path)),
    )
    for marker in markers:
        old = [each for each in all_old if each.marker == marker]
        new = [each for each in all_new if each.marker == marker]
        arrived = without(new, old, key=lambda each: each.code)
        written = unmatched(arrived, taken_out, key=lambda each: each.code)
        moved_in = len(arrived) - len(written)
        if written and len(new) - moved_in > len(old):
            first = written[0]
            quoted = start_of(first.code, _MAX_QUOTED)
            message = f"`{marker}` went from {len(old)} to {len(new)} in this file: {quoted}"
            yield Finding(_KIND, path, message=message, line=first.line, subject=marker)


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    """Group N matches the language's Nth marker."""
    return re.compile("|".join(f"({pattern})" for pattern in _MARKERS[language].values()))


def _mentions(path: str, text: str | None) -> list[_Suppression]:
    """All that looks like a suppression, also in a string."""
    language = language_of(path)
    if not language or not text:
        return []
    names, lines = list(_MARKERS[language]), text.split("\n")
    found = []
    line, position = 1, 0
    for match in _pattern(language).finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        code = " ".join(lines[line - 1][:1000].split())
        found.append(_Suppression(names[(match.lastindex or 1) - 1], line, code))
    return found


def _suppressions(path: str, text: str | None) -> list[_Suppression]:
    """Those that are a comment or an attribute, and that cover less than the whole file."""
    from cco_action.content import syntax  # most changes never get here, and load no parser

    language = language_of(path)
    if not language or not text:
        return []
    root = syntax.parse(language, text)
    first_code = next(
        (node.start_byte for node in root.children if node.type not in _COMMENTS), root.end_byte
    )
    turned_on = last_turned_on(text)
    outermost = {node.id for node in root.children if node.start_point[1] == 0}
    real = set()
    for node in syntax.descendants(root, not_into=_COMMENTS_AND_ATTRIBUTES):
        if node.type not in _COMMENTS_AND_ATTRIBUTES:
            continue
        markers = set(_markers_in(language, syntax.text_of(node)))
        if node.id in outermost:
            if node.type == "inner_attribute_item":
                continue
            if node.start_byte < first_code:
                markers -= _FILE_WIDE_ABOVE_THE_CODE
            if node.start_byte > turned_on:
                markers -= _FILE_WIDE_UNTIL_TURNED_ON
        real |= {(marker, syntax.line_of(node)) for marker in markers}
    return [each for each in _mentions(path, text) if (each.marker, each.line) in real]


def _markers_in(language: Language, comment: str) -> list[str]:
    """A marker starts its comment. Only Python's tools also find one after other words."""
    names = list(_MARKERS[language])
    return [
        names[(match.lastindex or 1) - 1]
        for match in _pattern(language).finditer(comment)
        if match.start() == 0 or (language == "python" and comment[match.start() - 1].isspace())
    ]
