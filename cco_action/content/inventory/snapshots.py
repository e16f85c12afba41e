"""Snapshots and golden files, which hold what a test expects."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.code import clipped, words
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.model.finding import Finding

_ENTRY = re.compile(r"^exports\[`(.*)`\] = |^# name: (.*)", re.MULTILINE)  # of jest and vitest, or of syrupy
_HEADER = re.compile(r"\A---\n(?:.*\n)*?---\n")  # insta says there where a snapshot comes from


def findings(
    comparison: Comparison, paths: Sequence[str], code: CodeUnderTest, before: OutlinedFiles
) -> Iterator[Finding]:
    modified = [path for path in paths if comparison.diff[path].old and comparison.diff[path].new]
    comparison.expect(modified)
    after = OutlinedFiles(comparison.new_text)
    for path in (each for each in paths if not comparison.diff[each].new and not code.is_edited):
        if "snapshot" in after.text(_test_file(path)).lower() and _test_file(path) not in comparison.diff:
            message = "The snapshots are deleted and their tests stay, so the next run records whatever the code gives."
            yield Finding("expectation_changed", path, subject=basename(path), message=message)
    for path in modified:
        if code.is_edited and _may_follow_the_source(path, code, before):
            continue
        was, now = _entries(path, before.text(path)), _entries(path, after.text(path))
        changed = [name for name, output in was.items() if now.get(name, output) != output]
        if before.is_too_large(path) or after.is_too_large(path):
            changed = [basename(path)]
        where = "The change edits no source"
        if code.is_edited:
            where += " that the test reaches"
        for name in changed:
            message = f"The expected output `{clipped(name)}` is now another. {where}."
            cause = f"Expected outputs are now others. {where}."
            finding = Finding("expectation_changed", path, subject=name, message=message, cause=cause)
            yield finding.as_warning() if code.is_edited else finding


def _may_follow_the_source(path: str, code: CodeUnderTest, before: OutlinedFiles) -> bool:
    """Whether an edit of the source may explain the new snapshot. It may, unless the test's file is found and
    reaches no edit."""
    outline = before.outline(_test_file(path))
    return not outline or code.edits_any_of(outline, words(outline.text))


def _test_file(path: str) -> str:
    """The path of a snapshot's test file, by the layout of jest, vitest and syrupy."""
    return join(dirname(dirname(path)), re.sub(r"\.ambr$", ".py", basename(path)).removesuffix(".snap"))


def _entries(path: str, text: str) -> dict[str, str]:
    start, *rest = _ENTRY.split(_HEADER.sub("", text))
    if not rest:
        return {basename(path): start.strip()}
    entries = zip(rest[0::3], rest[1::3], rest[2::3], strict=True)
    return {jest or syrupy: body.strip().removesuffix("# ---").strip() for jest, syrupy, body in entries}
