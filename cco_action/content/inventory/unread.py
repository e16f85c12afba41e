"""Test files that cco has no reader for. It goes by their lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename

from cco_action.content.comparison import MAX_FILE_BYTES, Comparison
from cco_action.content.counting import unmatched
from cco_action.content.inventory.code import clipped, has_subsequence
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.pairing import are_alike
from cco_action.model.finding import Finding
from cco_action.text import counted

_ASSERTS = re.compile(
    r"(?i)assert|refute|expect|should|\b(check|verify|must|fail)\b|\b(require\w*|is(_deeply|nt)?|(un)?like|ok) ?\("
    r"|^((el)?if )?(! )?(\[\[?|test|grep|diff|cmp) |^(is|ok|like|then|stdout|stderr) "
    r"|\| ?grep\b|\|\| ?(exit|die|return)\b|^@test\b|^exit [1-9]"
)
_ONLY_MENTIONS_ONE = re.compile(
    r"(import|use|using|require|load|source|echo|printf|#include|fun|def|func|function)\b[^|&]*"
)
_COMMENT = re.compile(r"^[ \t]*(#(?!\[)|//|--|;|%).*|/\*[\s\S]*?(\*/|\Z)(?=\s*$)", re.MULTILINE)
_WRAPPING = re.compile(r"(?<=[(,])\n\s*|\n[ \t]*(?=\))|(?<=,) | ?\\\n\s*")
_ERREXIT = re.compile(r"^#!.* (-)\w*e|^[ \t]*set (?:[-+]\w+ )*?([-+])(?:[a-z]*e|o errexit)", re.MULTILINE)
_OPPOSITES = re.compile(r"(?i)not|echo|true| -\w*v")  # with one of these more, a check may mean the opposite
_MOST_EDITED_LINES = 200  # that each lost line is compared with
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
        elif finding := _in_a_file_that_stays(path, before.text(path), after.text(path), lines):
            yield finding


def _in_a_file_that_stays(path: str, old: str, new: str, lost: Sequence[str]) -> Finding | None:
    """`lost` are its lines that asserted, and that no test file has any more."""
    weakened = Finding("assertion_weakened", path, subject=basename(path))
    added = unmatched(_lines(new), Counter(_lines(old)), str)[:_MOST_EDITED_LINES]
    gone = [line for line in lost if not any(_may_be_restyled(line, each) for each in added)]
    if gone:
        message = f"The file loses or changes {counted(len(gone), 'line')} that asserted, such as `{clipped(gone[0])}`."
        return weakened._replace(message=message)
    if _stops_at_a_failure(old) and not _stops_at_a_failure(new):
        return weakened._replace(
            message="`set -e` no longer holds, so the script goes on after a command fails."
        )
    if stops := unmatched(_stops(new), Counter(_stops(old)), str):
        message = f"The file now has `{clipped(stops[0])}`, which keeps a test from running."
        return weakened._replace(kind="test_skipped", message=message)
    if lost:
        message = f"The file rewrites `{clipped(lost[0])}`. cco cannot tell whether that asks as much."
        return weakened._replace(message=message).as_warning()
    return None


def _may_be_restyled(old: str, new: str) -> bool:
    """Whether the new line keeps each word but for the names of variables, and joins and negates them as before."""
    was, now = (re.findall(r"\w+", re.sub(r"\$\{?\w+", "", line)) for line in (old, new))
    has_the_same_logic = all(old.count(sign) == new.count(sign) for sign in ("|", "&&", "!", "?", ";", "#"))
    return (
        has_the_same_logic
        and has_subsequence(now, was)
        and _OPPOSITES.findall(old) == _OPPOSITES.findall(new)
    )


def _stops_at_a_failure(script: str) -> bool:
    """Whether the last that it says of `set -e` is to turn it on."""
    signs = [first or other for first, other in _ERREXIT.findall(script)]
    return signs[-1:] == ["-"]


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
