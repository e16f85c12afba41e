"""The verdict for a job summary or a comment."""

import re
from collections.abc import Sequence

from cco_action.escape import markdown_code, markdown_text
from cco_action.model.finding import Finding
from cco_action.model.verdict import TestAccount, Verdict
from cco_action.report import outline
from cco_action.text import counted, encode

SHOWN_IN_A_GROUP = 25
_SHOWN_WHEN_SHORT_OF_ROOM = 3
MAX_BYTES = 60_000  # a GitHub comment holds 65,536 characters, a job summary 1 MiB
_MAX_UNDO_LENGTH = MAX_BYTES // 8
_MAX_TEXT = 500
_BLOCK_SEPARATOR = "\n\n"
SHOWN_OF_THE_ACCOUNT = 10  # of the explained tests, and of the unread files
_MAX_CELL = 100
_REASONS = {
    "code_removed": "Removed with the code that it used",
    "checked_elsewhere": "Removed; what it checked is still checked elsewhere",
}


def render(verdict: Verdict, notes: Sequence[str] = ()) -> str:
    """`notes` are Markdown already. They are kept however many findings there are."""
    head = _headline(verdict)
    account = _account(verdict.tests) if verdict.tests else []
    if verdict.retest:
        account.append(_prose(outline.retest(verdict.retest)))
    tail = [*account, *_undo(verdict), *_how_to_approve(verdict), *map(_prose, verdict.notes), *notes]
    room = MAX_BYTES - _size("".join(head + tail))
    return _BLOCK_SEPARATOR.join(head + _findings(verdict, room) + tail) + "\n"


def _headline(verdict: Verdict) -> list[str]:
    name = _code(verdict.branch) if verdict.branch else "this change"
    blocks = [f"### cco: {outline.outcome(verdict)} {name}{_prose(outline.details(verdict))}"]
    if verdict.findings and not verdict.skipped:
        blocks.append(_prose(outline.comparison(verdict)))
    if verdict.error:
        blocks.append(f"**{verdict.error.kind}**: {_prose(verdict.error.cause)}")
        blocks.append(f"Fix: {_prose(verdict.error.fix)}")
    return blocks


def _account(account: TestAccount) -> list[str]:
    """The line, and a table of what no finding names."""
    blocks = [outline.tests(account, names_unread=False)]
    rows = [
        f"| {_cell(test.path)} | {_cell(test.subject)} | {_REASONS[test.reason]} |"
        for test in account.explained[:SHOWN_OF_THE_ACCOUNT]
    ]
    rows += [
        f"| {_cell(path)} | | Changed, and could not be read |"
        for path in account.unread[:SHOWN_OF_THE_ACCOUNT]
    ]
    if left_out := len(account.explained) + len(account.unread) - len(rows):
        rows.append(f"| ... and {left_out:,} more | | The JSON verdict lists them all |")
    if rows:
        blocks.append("\n".join(["| File | Test | What became of it |", "|---|---|---|", *rows]))
    return blocks


def _cell(text: str) -> str:
    """A `|` would end the cell, even inside a code span."""
    text = _clipped(text, _MAX_CELL)
    return markdown_text(text) if "|" in text else markdown_code(text)


def _undo(verdict: Verdict) -> list[str]:
    prose, command = outline.undo(verdict)
    if not prose or len(command) >= _MAX_UNDO_LENGTH:
        return []
    if not command:
        return [prose]
    return [prose, f"```sh\n{command}\n```"]


def _how_to_approve(verdict: Verdict) -> list[str]:
    if not verdict.approval_id:
        return []
    lifted = counted(sum(finding.approvable for finding in verdict.findings), "finding")
    return [
        f"To approve exactly this content, which lifts {lifted}, a maintainer comments:",
        f"```\n/cco approve {verdict.approval_id}\n```",
    ]


def _findings(verdict: Verdict, room: int) -> list[str]:
    """As many groups as fit in `room` bytes, and a count of the findings that do not."""
    blocks = []
    left_out = 0
    for group in outline.groups(verdict):
        block = _group(group, SHOWN_IN_A_GROUP)
        if _size(block) > room:
            block = _group(group, _SHOWN_WHEN_SHORT_OF_ROOM)
        if _size(block) > room:
            left_out += len(group)
            continue
        blocks.append(block)
        room -= _size(block + _BLOCK_SEPARATOR)
    if left_out:
        blocks.append(f"... and {left_out:,} more findings; the JSON verdict lists them all.")
    return blocks


def _group(group: Sequence[Finding], shown: int) -> str:
    rows = [_row(finding) for finding in group[:shown]]
    if len(group) > shown:
        rows.append(f"- ... and {len(group) - shown:,} more; the JSON verdict lists them all")
    first = group[0]
    return _BLOCK_SEPARATOR.join([_prose(first.message), "\n".join(rows), f"Fix: {_prose(first.advice)}"])


def _row(finding: Finding) -> str:
    words = [f"- **{finding.kind}**"]
    if finding.severity != "error":
        words.append("(warning)")
    if finding.path:
        words.append(_code(finding.path))
    if origin := outline.origin(finding):
        words.append(f"({_prose(origin)})")
    if finding.detail:
        words.append(f"\n  {_code(finding.detail)}")
    return " ".join(words)


def _size(text: str) -> int:
    return len(encode(text))


def _clipped(text: str, length: int = _MAX_TEXT) -> str:
    """A long text loses its middle."""
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]}...{text[-half:]}"


def _prose(text: str) -> str:
    """What stands between backticks is shown as code."""
    pieces = re.split(r"`([^`]+)`", _clipped(text))
    return "".join(
        markdown_code(piece) if at % 2 else markdown_text(piece) for at, piece in enumerate(pieces)
    )


def _code(text: str) -> str:
    return markdown_code(_clipped(text))
