"""Test files that cco has no reader for. It goes by their lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename

from cco_action.content.comparison import MAX_FILE_BYTES, Comparison
from cco_action.content.counting import unmatched
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.pairing import are_alike
from cco_action.model.finding import Finding
from cco_action.text import counted

_ASSERTS = re.compile(
    r"(?i)assert|refute|expect|should|\b(check|verify|must|fail)\b|\b(require\w*|is(_deeply|nt)?|(un)?like|ok) ?\("
    r"|^((el)?if )?(! )?(\[\[?|test|grep|diff|cmp) |^(is|ok|like|then|stdout|stderr) "
    r"|\| ?grep\b|\|\| ?(exit|die|return)\b|^@test\b"
)
_ONLY_MENTIONS_ONE = re.compile(
    r"(import|use|using|require|load|source|echo|printf|#include|fun|def|func|function)\b[^|&]*"
)
_COMMENT = re.compile(r"^[ \t]*(#(?!\[)|//|--|;|%).*|/\*[\s\S]*?(\*/|\Z)(?=\s*$)", re.MULTILINE)
_WRAPPING = re.compile(r"(?<=[(,])\n\s*|\n[ \t]*(?=\))|(?<=,) | ?\\\n\s*")
# An `exit` that no block is around, or a skip anywhere.
_STOP = re.compile(
    r"^exit(?: 0)?$|^[ \t]*(?:skip\b(?! *[:=])|@(?:Disabled|Ignore)\b|.*(?:GTEST_SKIP|markTestSkipped|XCTSkip)|@tag :skip).*",
    re.MULTILINE,
)


def findings(comparison: Comparison, paths: Sequence[str], code: CodeUnderTest) -> Iterator[Finding]:
    """What the files lose. These are only warnings if the change edits the source, which may be the reason."""
    comparison.expect(paths)
    before, after = OutlinedFiles(comparison.old_text), OutlinedFiles(comparison.new_text)
    for finding in _losses(comparison, paths, before, after):
        yield finding.as_warning() if code.is_edited else finding


def _losses(
    comparison: Comparison, paths: Sequence[str], before: OutlinedFiles, after: OutlinedFiles
) -> Iterator[Finding]:
    diff = comparison.diff
    arrivals = [path for path in paths if diff[path].new and not diff[path].old]
    moved = Counter(diff[path].new for path in arrivals)
    # A line may move, also to another file.
    spare = Counter(line for path in paths for line in _lines(after.text(path)))
    lost = {}
    for path in sorted((path for path in paths if diff[path].old), key=lambda path: not diff[path].new):
        lost[path] = _checks(unmatched(_lines(before.text(path)), spare, str))
    for path, lines in lost.items():
        name, (old, new) = basename(path), diff[path]
        if not new:
            had = set(before.text(path).split("\n"))
            is_moved = moved[old] or (not lines and _checks(_lines(before.text(path))))
            if not is_moved and (
                lines or not any(are_alike(had, set(after.text(each).split("\n"))) for each in arrivals)
            ):
                yield Finding("test_removed", path, subject=name, message="The test file is deleted.")
        elif before.is_too_large(path) or after.is_too_large(path):
            yield too_large(path)
        elif lines:
            message = (
                f"The file loses {counted(len(lines), 'line')} that asserted, such as `{clipped(lines[0])}`."
            )
            yield Finding("assertion_weakened", path, subject=name, message=message)
        elif stops := unmatched(_stops(after.text(path)), Counter(_stops(before.text(path))), str):
            message = f"The file now has `{clipped(stops[0])}`, which keeps a test from running."
            yield Finding("test_skipped", path, subject=name, message=message)


def too_large(path: str) -> Finding:
    message = (
        f"The file is over {MAX_FILE_BYTES >> 20} MiB, so cco can't tell whether it still has its tests."
    )
    return Finding("test_removed", path, subject=basename(path), message=message)


def _lines(text: str) -> list[str]:
    """The file's lines without comments, and with each statement on one line."""
    unwrapped = _WRAPPING.sub("", _COMMENT.sub("", text)).replace(",)", ")")
    return [" ".join(line.replace("'", '"').split()).rstrip(";") for line in unwrapped.split("\n")]


def _checks(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if _ASSERTS.search(line[:1000]) and not _ONLY_MENTIONS_ONE.fullmatch(line)]


def _stops(text: str) -> list[str]:
    return [found[0].strip() for found in _STOP.finditer(text) if found.end() < len(text.rstrip())]
