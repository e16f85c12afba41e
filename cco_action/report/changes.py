"""The content that an approval covers, as a diff. It is made from the blobs, so no attribute can hide a line."""

import difflib
import re
from collections.abc import Iterator
from itertools import islice

from cco_action.engine.approvals.ids import ApprovalRequest, versions
from cco_action.escape import printable
from cco_action.model.tree import LINK, Entry, Objects
from cco_action.report.style import Paint

MAX_SHOWN_BYTES = 1024 * 1024
_COLOURS = {"+": "green", "-": "red", "@": "dim"}


def render(request: ApprovalRequest, paint: Paint) -> str:
    change, lines = request.change, []
    for path in request.paths:
        fork, between, head, merged = versions(change, path)
        pairs = [("", fork, head), *((" (only in an earlier commit)", fork, entry) for entry in between)]
        if merged != head:
            pairs.append((" (what the merge would write)", change.base.entry(path), merged))
        for label, old, new in pairs:
            if old != new:
                lines.append(
                    paint(f"=== {printable(path)}{label}: {_described(old)} -> {_described(new)}", "bold")
                )
                for line in _diff(change.head.objects, old, new):
                    shown = printable(line.removesuffix("\n").expandtabs())
                    lines.append(paint(shown, _COLOURS[line[0]]) if line[0] in _COLOURS else shown)
    return "".join(f"{line}\n" for line in lines)


def _described(entry: Entry | None) -> str:
    return f"{entry.mode} {entry.oid[:12]}" if entry else "absent"


def _diff(objects: Objects, old: Entry | None, new: Entry | None) -> Iterator[str]:
    sides = [
        objects.blob(e.oid, MAX_SHOWN_BYTES + 1) if e and (e.is_file or e.mode == LINK) else b""
        for e in (old, new)
    ]
    texts = [data.decode("utf-8", "surrogateescape") for data in sides]
    if max(map(len, sides)) > MAX_SHOWN_BYTES or any(text.count("\0") > 100 for text in texts):
        yield "(binary or over 1 MiB, so not shown: read it with git show and the id above)"
        return
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in texts)
    yield from islice(difflib.unified_diff(before, after), 2, None)
