"""What the renderers for people have in common: the headline and the groups."""

from collections.abc import Sequence

from cco_action.engine.fixes import MAX_PATHS_IN_ONE_FIX
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.text import counted

WORDS = {
    "pass": "passed",
    "fail": "refused",
    "warn": "passed with warnings",
    "skipped": "skipped",
    "error": "could not judge",
}


def details(verdict: Verdict) -> str:
    """What follows the branch's name in a headline, as in " (task T1): 2 findings"."""
    labelled = {"task": verdict.task, "route": verdict.route, "approved by": verdict.approved_by}
    facts = ", ".join(f"{label} {value}" for label, value in labelled.items() if value)
    text = f" ({facts})" if facts else ""
    if verdict.findings:
        return f"{text}: {counted(len(verdict.findings), 'finding')}"
    if verdict.skipped:
        return f"{text}: {verdict.reason}"
    return text


def comparison(verdict: Verdict) -> str:
    """Why the change was judged, and against what. A base that is out of date can cause findings."""
    text = f"Judged because {verdict.reason}"
    if not verdict.base or verdict.stage in ("write", "commit"):
        return f"{text}."
    if not verdict.base_ref:
        return f"{text}, against the commit {verdict.base[:10]}."
    text += f", against {verdict.base_ref} at {verdict.base[:10]}."
    if verdict.base_ref.startswith("origin/"):
        text += " If that is stale, run: git fetch origin; git remote set-head origin --auto"
    return text


def groups(verdict: Verdict) -> list[Sequence[Finding]]:
    """Findings that differ only in their place and commit."""
    found: dict[tuple[str, ...], list[Finding]] = {}
    for finding in verdict.findings:
        key = (finding.kind, finding.severity, finding.message, finding.advice)
        found.setdefault(key, []).append(finding)
    return list(found.values())


def origin(finding: Finding) -> str:
    """Where a finding comes from, as in "line 3, commit 0123456789, rule deploy/, .cco.yaml:2"."""
    parts = []
    if finding.subject:
        parts.append(finding.subject)
    if finding.line:
        parts.append(f"line {finding.line}")
    if finding.commit:
        parts.append(f"commit {finding.commit[:10]}")
    parts += [f"rule {finding.rule}", finding.source]
    return ", ".join(parts)


def undo(verdict: Verdict) -> tuple[str, str]:
    """The prose and the command that take the refused paths out. `verdict.undo` has the command in backticks."""
    prose, _, command = verdict.undo.partition("`")
    if sum(bool(finding.undo) for finding in verdict.findings) > MAX_PATHS_IN_ONE_FIX:
        prose = f"This covers the first {MAX_PATHS_IN_ONE_FIX} paths; check again for the rest. {prose}"
    return prose.strip(), command.removesuffix("`")
