"""What a task command says."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cco_action.model.finding import Finding


class CommandAnswer(NamedTuple):
    """A task command's JSON fields, whether it succeeded, and what to do next."""

    fields: dict[str, Any]
    next: str | None = None  # the command or step that follows
    ok: bool = True
    marker: str | None = None  # a line that scripts look for


def detail_of(finding: Finding) -> str:
    if finding.path:
        return f"{finding.path}: {finding.message}"
    return finding.message


def labelled(findings: Sequence[Finding]) -> list[str]:
    """One line for each finding, for a page of evidence."""
    return [f"{finding.kind}: {detail_of(finding)}" for finding in findings]


def findings_as_json(findings: Sequence[Finding]) -> list[dict[str, str]]:
    """Findings under the keys that the task commands use."""
    return [{"label": each.kind, "detail": detail_of(each), "fix": each.advice} for each in findings]


def pass_or_fail(findings: Sequence[Finding], next_step: str | None, **fields: Any) -> CommandAnswer:
    """The answer of a verification. After a failure, the next step is the first finding's fix."""
    if findings:
        errors = findings_as_json(findings)
        return CommandAnswer({"status": "failed", **fields, "errors": errors}, findings[0].advice, ok=False)
    return CommandAnswer({"status": "passed", **fields, "errors": []}, next_step)
