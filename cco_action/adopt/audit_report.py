"""An audit, summed up by agent, by rule and by path."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cco_action.adopt.audit import Audit, Replayed
from cco_action.engine.evaluate import HOW_TO_ENFORCE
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
    lines = [f"cco: {_title(audit)}.", *_summary(audit)]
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
    blocks = [f"### cco: {markdown_text(_title(audit))}", *_summary(audit)]
    for heading, rows in _sections(audit).items():
        items = [_markdown_item(row) for row in rows[:SHOWN]]
        if len(rows) > SHOWN:
            items.append(f"- ... and {len(rows) - SHOWN:,} more")
        blocks += [f"#### {heading}", "\n".join(items)]
    return "\n\n".join(blocks + _notes(audit)) + "\n"


def as_json(audit: Audit) -> dict[str, Any]:
    return {
        "version": 1,
        "branch": audit.branch,
        "shallow": audit.is_cut_short,
        "content_read": audit.content_read,
        "totals": audit.totals()._asdict(),
        "changes": [_change_as_json(change) for change in audit.changes],
    }


def _change_as_json(change: Replayed) -> dict[str, Any]:
    return {
        "commit": change.commit.id,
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
        "Newest": _newest(audit),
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


def _newest(audit: Audit) -> list[Row]:
    return [
        Row(change.commit.id[:10], change.commit.subject[:_MAX_SUBJECT], _outcome(change))
        for change in audit.changes
        if change.findings
    ]


def _outcome(change: Replayed) -> str:
    if not change.refusals:
        return counted(len(change.findings), "warning")
    findings = counted(len(change.refusals), "finding")
    if change.is_approvable:
        return f"{findings}, approvable"
    return findings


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
    if audit.content_read < len(audit.changes):
        notes.append(
            f"Weakened tests and checks were looked for only in the newest {audit.content_read:,} of these. "
            "Under policy version 2, --last N reads all N."
        )
    if audit.policy_version == 1 and audit.totals().warned:
        notes.append(HOW_TO_ENFORCE)
    if any(change.findings for change in audit.changes):
        notes.append(
            "People's changes are never refused for these. Edit .cco.yaml and audit again; --json lists every finding."
        )
    return notes
