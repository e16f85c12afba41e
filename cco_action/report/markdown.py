"""The verdict for a job summary or a comment."""

from collections.abc import Sequence

from cco_action.escape import markdown_code, markdown_text
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.report import outline
from cco_action.text import counted

SHOWN_IN_A_GROUP = 25
MAX_BYTES = 60_000  # a GitHub comment holds 65,536 characters, a job summary 1 MiB
_MAX_TEXT = 500


def render(verdict: Verdict, notes: Sequence[str] = ()) -> str:
    """`notes` are Markdown already. They are kept however many findings there are."""
    name = markdown_code(_clipped(verdict.branch)) if verdict.branch else "this change"
    head = [f"### cco: {outline.WORDS[verdict.outcome]} {name}{_prose(outline.details(verdict))}"]
    if verdict.error:
        head += [
            f"**{verdict.error.kind}**: {_prose(verdict.error.cause)}",
            f"Fix: {_prose(verdict.error.fix)}",
        ]
    tail = [*map(_prose, verdict.notes), *notes]
    if verdict.approval_id:
        lifted = counted(sum(finding.approvable for finding in verdict.findings), "finding")
        how = f"To approve exactly this content, which lifts {lifted}, a maintainer comments:"
        tail[:0] = [how, f"```\n/cco approve {verdict.approval_id}\n```"]
    prose, command = outline.undo(verdict)
    if prose and len(command) < MAX_BYTES // 8:
        tail[:0] = [prose, f"```sh\n{command}\n```"] if command else [prose]
    room = MAX_BYTES - len("".join(head + tail).encode())
    body, left_out = [], 0
    for group in outline.groups(verdict):
        block = next(
            (text for n in (SHOWN_IN_A_GROUP, 3) if len((text := _group(group, n)).encode()) <= room), ""
        )
        body += [block] if block else []
        left_out += 0 if block else len(group)
        room -= len(block.encode()) + 2
    if left_out:
        body.append(f"... and {left_out:,} more findings; the JSON verdict lists them all.")
    return "\n\n".join(head + body + tail) + "\n"


def _group(group: Sequence[Finding], shown: int) -> str:
    first = group[0]
    kind = f"**{first.kind}**" + ("" if first.severity == "error" else " (warning)")
    rows = [
        f"- {kind} {markdown_code(_clipped(each.path)) + ' ' if each.path else ''}({_prose(outline.origin(each))})"
        for each in group[:shown]
    ]
    if len(group) > shown:
        rows.append(f"- ... and {len(group) - shown:,} more; the JSON verdict lists them all")
    return "\n\n".join([_prose(first.message), "\n".join(rows), f"Fix: {_prose(first.advice)}"])


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else f"{text[: _MAX_TEXT // 2]}...{text[-_MAX_TEXT // 2 :]}"


def _prose(text: str) -> str:
    return markdown_text(_clipped(text))
