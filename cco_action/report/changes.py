"""The content that an approval covers, as a diff. It is made from the blobs, so no attribute can hide a line."""

import difflib
import re
from typing import NamedTuple

from cco_action.engine.approvals.ids import ApprovalRequest, versions
from cco_action.escape import printable
from cco_action.model.tree import LINK, Objects, TreeEntry
from cco_action.report.style import Paint
from cco_action.text import decode

MAX_SHOWN_BYTES = 1024 * 1024
_MAX_NULS_IN_TEXT = 100  # a few NUL bytes must not be enough to hide a file from its approver
_DIFF_HEADER_LINES = 2
_COLOURS = {"+": "green", "-": "red", "@": "dim"}


class _ShownDiff(NamedTuple):
    """Two versions of a file to show, under a label."""

    label: str
    old: TreeEntry | None
    new: TreeEntry | None


def render(request: ApprovalRequest, paint: Paint) -> str:
    lines = []
    for path in request.paths:
        for label, old, new in _comparisons(request, path):
            heading = f"=== {printable(path)}{label}: {_described(old)} -> {_described(new)}"
            lines.append(paint(heading, "bold"))
            lines += [_painted(line, paint) for line in _diff(request.change.head.objects, old, new)]
    return "".join(f"{line}\n" for line in lines)


def _comparisons(request: ApprovalRequest, path: str) -> list[_ShownDiff]:
    """Every version of the path that the approval covers, each beside what it replaces."""
    fork, between, head, merged = versions(request.change, path)
    found = [_ShownDiff("", fork, head)]
    found += [_ShownDiff(" (only in an earlier commit)", fork, entry) for entry in between]
    if merged != head:
        found.append(_ShownDiff(" (what the merge would write)", request.change.base.entry(path), merged))
    return [each for each in found if each.old != each.new]


def _described(entry: TreeEntry | None) -> str:
    return f"{entry.mode} {entry.oid[:12]}" if entry else "absent"


def _painted(diff_line: str, paint: Paint) -> str:
    shown = printable(diff_line.removesuffix("\n").expandtabs())
    colour = _COLOURS.get(diff_line[0])
    return paint(shown, colour) if colour else shown


def _diff(objects: Objects, old: TreeEntry | None, new: TreeEntry | None) -> list[str]:
    before = _content(objects, old)
    after = _content(objects, new)
    if not _can_be_shown(before) or not _can_be_shown(after):
        return ["(binary or over 1 MiB, so not shown: read it with git show and the id above)"]
    return list(difflib.unified_diff(_lines(before), _lines(after)))[_DIFF_HEADER_LINES:]


def _content(objects: Objects, entry: TreeEntry | None) -> bytes:
    if entry and (entry.is_file or entry.mode == LINK):
        return objects.blob(entry.oid, MAX_SHOWN_BYTES + 1)
    return b""


def _can_be_shown(content: bytes) -> bool:
    return len(content) <= MAX_SHOWN_BYTES and content.count(b"\0") <= _MAX_NULS_IN_TEXT


def _lines(content: bytes) -> list[str]:
    """Split at line feeds only, as git does. `splitlines` would also split at a carriage return."""
    return re.findall(r"[^\n]*\n|[^\n]+", decode(content))
