"""An audit, summed up by rule and by path."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from cco_action.adopt.audit import Audit
from cco_action.escape import markdown_code, markdown_text, printable
from cco_action.model.finding import Finding
from cco_action.text import counted

SHOWN = 15
K = TypeVar("K", bound=Hashable)
_MAX_SUBJECT = 70


class Row(NamedTuple):
    lead: str  # a count or a commit id
    name: str
    remark: str


def text(audit: Audit) -> str:
    lines = [f"cco: {_title(audit)}."]
    for heading, rows in _sections(audit).items():
        width = max(len(row.lead) for row in rows)
        lines += ["", f"{heading}:"]
        lines += [f"  {row.lead:>{width}}  {row.name}  ({row.remark})" for row in rows[:SHOWN]]
        if len(rows) > SHOWN:
            lines.append(f"  ... and {len(rows) - SHOWN:,} more")
    if notes := _notes(audit):
        lines += ["", *notes]
    return "".join(f"{printable(line)}\n" for line in lines)


def markdown(audit: Audit) -> str:
    blocks = [f"### cco: {markdown_text(_title(audit))}"]
    for heading, rows in _sections(audit).items():
        items = [_markdown_item(row) for row in rows[:SHOWN]]
        if len(rows) > SHOWN:
            items.append(f"- ... and {len(rows) - SHOWN:,} more")
        blocks += [f"#### {heading}", "\n".join(items)]
    return "\n\n".join(blocks + _notes(audit)) + "\n"


def _markdown_item(row: Row) -> str:
    name = markdown_code(row.name or " ")  # a code span cannot be empty
    return f"- {row.lead}: {name} ({markdown_text(row.remark)})"


def _title(audit: Audit) -> str:
    refused = sum(1 for change in audit.changes if change.findings)
    changes = counted(len(audit.changes), "change")
    return f"{refused:,} of {changes} on {audit.branch} would have been refused from an agent"


def _sections(audit: Audit) -> dict[str, list[Row]]:
    """The rows under each heading that has any."""
    sections = {"By rule": _by_rule(audit), "By path": _by_path(audit), "Newest": _newest(audit)}
    return {heading: rows for heading, rows in sections.items() if rows}


def _by_rule(audit: Audit) -> list[Row]:
    counts = _count_changes(audit, lambda finding: (finding.kind, finding.rule, finding.source))
    return [Row(f"{count:,}", rule, f"{kind}, {source}") for (kind, rule, source), count in counts]


def _by_path(audit: Audit) -> list[Row]:
    counts = _count_changes(audit, lambda finding: (finding.path, finding.kind))
    return [Row(f"{count:,}", path or "", kind) for (path, kind), count in counts]


def _newest(audit: Audit) -> list[Row]:
    rows = []
    for change in audit.changes:
        if change.findings:
            subject = change.commit.message.partition("\n")[0][:_MAX_SUBJECT]
            rows.append(Row(change.commit.id[:10], subject, counted(len(change.findings), "finding")))
    return rows


def _count_changes(audit: Audit, key: Callable[[Finding], K]) -> list[tuple[K, int]]:
    """How many changes have a finding with each key, the most common first."""
    counts: Counter[K] = Counter()
    for change in audit.changes:
        for distinct_key in dict.fromkeys(map(key, change.findings)):
            counts[distinct_key] += 1
    return counts.most_common()


def _notes(audit: Audit) -> list[str]:
    notes = []
    if audit.is_cut_short:
        notes.append(
            "This clone is shallow, so older changes are left out; git fetch --unshallow brings them."
        )
    if any(change.findings for change in audit.changes):
        notes.append(
            "People's changes are never refused for these. Edit .cco.yaml and audit again; --json lists every finding."
        )
    return notes
