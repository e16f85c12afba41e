"""An audit, summed up by agent, by rule and by path."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cco_action.adopt.audit import Audit, Replayed
from cco_action.escape import markdown_code, markdown_text, printable
from cco_action.model.finding import Finding
from cco_action.text import counted

SHOWN = 15
K = TypeVar("K", bound=Hashable)
_MAX_SUBJECT = 70


class Row(NamedTuple):
    """One line of a section of the report."""

    lead: str  # a count or a commit id
    name: str
    remark: str


def line(change: Replayed) -> str:
    """For a change with findings, while the audit goes on."""
    row = _row(change)
    return printable(f"{row.lead}  {row.name}  ({row.remark})") + "\n"


def text(audit: Audit) -> str:
    """What follows those lines."""
    lines = [f"cco: {_title(audit)}.", *_summary(audit)]
    for heading, rows in _sections(audit).items():
        width = max(len(row.lead) for row in rows)
        lines += ["", f"{heading}:"]
        lines += [f"  {row.lead:>{width}}  {row.name}  ({row.remark})" for row in rows[:SHOWN]]
        if len(rows) > SHOWN:
            lines.append(f"  ... and {len(rows) - SHOWN:,} more")
    for mark in audit.unknown_marks:
        lines += ["", mark.observation, mark.fix]
    if notes := _notes(audit):
        lines += ["", *notes]
    if any(change.findings for change in audit.changes):
        lines.insert(0, "")
    return "".join(f"{printable(each)}\n" for each in lines)


def markdown(audit: Audit) -> str:
    blocks = [f"### cco: {markdown_text(_title(audit))}", *_summary(audit)]
    sections = _sections(audit)
    if newest := [_row(change) for change in audit.changes if change.findings]:
        sections["Newest"] = newest
    for heading, rows in sections.items():
        items = [_markdown_item(row) for row in rows[:SHOWN]]
        if len(rows) > SHOWN:
            items.append(f"- ... and {len(rows) - SHOWN:,} more")
        blocks += [f"#### {heading}", "\n".join(items)]
    blocks += [markdown_text(f"{mark.observation} {mark.fix}") for mark in audit.unknown_marks]
    return "\n\n".join(blocks + _notes(audit)) + "\n"


def as_json(audit: Audit) -> dict[str, Any]:
    return {
        "version": 1,
        "branch": audit.branch,
        "shallow": audit.is_cut_short,
        "totals": audit.totals()._asdict(),
        "unknown_marks": [mark._asdict() for mark in audit.unknown_marks],
        "changes": [_change_as_json(change) for change in audit.changes],
    }


def _change_as_json(change: Replayed) -> dict[str, Any]:
    return {
        "commit": change.commit.id,
        "subject": change.commit.subject,
        "has_agent_work": change.has_agent_work,
        "agents": list(change.agents),
        "findings": [finding.as_json() for finding in change.findings],
    }


def _markdown_item(row: Row) -> str:
    name = markdown_code(row.name or " ")  # a code span cannot be empty
    return f"- {row.lead}: {name} ({markdown_text(row.remark)})"


def _title(audit: Audit) -> str:
    refused = audit.totals().refused
    changes = counted(len(audit.changes), "change")
    return f"{refused:,} of {changes} on {audit.branch} would have been refused from an agent"


def _summary(audit: Audit) -> list[str]:
    totals = audit.totals()
    lines = []
    if totals.refused:
        lines.append(f"A person could approve {totals.approvable:,} of {counted(totals.refused, 'refusal')}.")
    if totals.warned:
        lines.append(f"{counted(totals.warned, 'change')} would have passed with warnings.")
    if totals.examined:
        share = _share(totals.by_agents, totals.examined)
        lines.append(
            f"Agents worked on {totals.by_agents:,} of {counted(totals.examined, 'change')} ({share})."
        )
    return lines


def _share(part: int, whole: int) -> str:
    if 0 < part * 100 < whole:
        return "under 1%"
    return f"{part / whole:.0%}"


def _sections(audit: Audit) -> dict[str, list[Row]]:
    """The rows under each heading that has any."""
    sections = {
        "By agent": _by_agent(audit),
        "By rule": _by_rule(audit, "error"),
        "By path": _by_path(audit, "error"),
        "Warnings by rule": _by_rule(audit, "warning"),
        "Warnings by path": _by_path(audit, "warning"),
    }
    return {heading: rows for heading, rows in sections.items() if rows}


def _by_agent(audit: Audit) -> list[Row]:
    counts = audit.totals().by_agent
    if unnamed := sum(1 for change in audit.changes if change.has_agent_work and not change.agents):
        counts["unnamed"] = unnamed
    return [Row(f"{count:,}", agent, _share(count, audit.examined)) for agent, count in counts.items()]


def _by_rule(audit: Audit, severity: str) -> list[Row]:
    counts = _count_changes(audit, severity, lambda finding: (finding.kind, finding.rule, finding.source))
    return [Row(f"{count:,}", rule, f"{kind}, {source}") for (kind, rule, source), count in counts]


def _by_path(audit: Audit, severity: str) -> list[Row]:
    counts = _count_changes(audit, severity, lambda finding: (finding.path, finding.kind))
    return [Row(f"{count:,}", path or "", kind) for (path, kind), count in counts]


def _row(change: Replayed) -> Row:
    outcome = "warns"
    if change.refusals:
        outcome = "needs approval" if change.is_approvable else "refused"
    kinds = dict.fromkeys(finding.kind for finding in change.refusals or change.findings)
    return Row(change.commit.id[:10], change.commit.subject[:_MAX_SUBJECT], f"{outcome}: {', '.join(kinds)}")


def _count_changes(audit: Audit, severity: str, key: Callable[[Finding], K]) -> list[tuple[K, int]]:
    """How many changes have a finding of this severity with each key, the most common first."""
    counts: Counter[K] = Counter()
    for change in audit.changes:
        keys = (key(finding) for finding in change.findings if finding.severity == severity)
        for distinct_key in dict.fromkeys(keys):
            counts[distinct_key] += 1
    return counts.most_common()


def _notes(audit: Audit) -> list[str]:
    notes = []
    if audit.is_cut_short:
        notes.append(
            "This clone is shallow, so older changes are left out; git fetch --unshallow brings them."
        )
    if audit.examined and not audit.changes:
        notes.append("To try the policy on every change, leave out --agents-only.")
    if any(change.findings for change in audit.changes):
        notes.append(
            "People's changes are never refused for these. Edit .cco.yaml and audit again; --json lists every finding."
        )
    return notes
