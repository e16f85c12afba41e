"""An audit, summed up by rule and by path."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import TypeVar

from cco_action.adopt.audit import Audit
from cco_action.escape import markdown_code, markdown_text, printable
from cco_action.model.finding import Finding
from cco_action.text import counted

SHOWN = 15
K = TypeVar("K", bound=Hashable)
Row = tuple[str, str, str]  # a count or an id, a name, and a remark


def _tally(audit: Audit, key: Callable[[Finding], K]) -> list[tuple[K, int]]:
    """A change counts once for each key, however many of its paths share it."""
    return Counter(
        each for change in audit.changes for each in dict.fromkeys(map(key, change.findings))
    ).most_common()


def _outline(audit: Audit) -> tuple[str, dict[str, list[Row]], list[str]]:
    refused = [change for change in audit.changes if change.findings]
    title = f"{len(refused):,} of {counted(len(audit.changes), 'change')} on {audit.branch} would have been refused from an agent"
    sections = {
        "By rule": [
            (f"{n:,}", rule, f"{kind}, {source}")
            for (kind, rule, source), n in _tally(audit, lambda f: (f.kind, f.rule, f.source))
        ],
        "By path": [
            (f"{n:,}", path or "", kind) for (path, kind), n in _tally(audit, lambda f: (f.path, f.kind))
        ],
        "Newest": [
            (
                each.commit.id[:10],
                each.commit.message.partition("\n")[0][:70],
                counted(len(each.findings), "finding"),
            )
            for each in refused
        ],
    }
    notes = []
    if audit.is_cut_short:
        notes.append(
            "This clone is shallow, so older changes are left out; git fetch --unshallow brings them."
        )
    if refused:
        notes.append(
            "People's changes are never refused for these. Edit .cco.yaml and audit again; --json lists every finding."
        )
    return title, {name: rows for name, rows in sections.items() if rows}, notes


def _more(rows: list[Row]) -> list[str]:
    return [f"... and {len(rows) - SHOWN:,} more"] if len(rows) > SHOWN else []


def text(audit: Audit) -> str:
    title, sections, notes = _outline(audit)
    lines = [f"cco: {title}."]
    for name, rows in sections.items():
        width = max(len(row[0]) for row in rows)
        lines += [
            "",
            f"{name}:",
            *(f"  {first:>{width}}  {what}  ({remark})" for first, what, remark in rows[:SHOWN]),
        ]
        lines += [f"  {line}" for line in _more(rows)]
    return "".join(f"{printable(line)}\n" for line in [*lines, *([""] if notes else []), *notes])


def markdown(audit: Audit) -> str:
    title, sections, notes = _outline(audit)
    blocks = [f"### cco: {markdown_text(title)}"]
    for name, rows in sections.items():
        items = [
            f"- {first}: {markdown_code(what or ' ')} ({markdown_text(remark)})"
            for first, what, remark in rows[:SHOWN]
        ]
        blocks += [f"#### {name}", "\n".join([*items, *(f"- {line}" for line in _more(rows))])]
    return "\n\n".join([*blocks, *notes]) + "\n"
