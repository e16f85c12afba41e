"""Which findings stand, and which of them block."""

from collections.abc import Collection, Iterable

from cco_action.model.finding import Finding
from cco_action.policy.model import Response
from cco_action.rules.context import Context


def with_response(finding: Finding, response: Response) -> Finding:
    if response == "warn" or (finding.subject and finding.severity == "warning"):
        return finding._replace(severity="warning", approvable=False)
    # A hosted agent often cannot rewrite its history, so a person can always approve what is only there.
    return finding._replace(approvable=response == "approve" or finding.seen == "history")


def first_on_each_path(findings: Iterable[Finding]) -> list[Finding]:
    """Findings with a subject are about a part of a file, so a path may have any number of those."""
    kept = []
    paths_taken = set()
    for finding in findings:
        if finding.path and not finding.subject:
            if finding.path in paths_taken:
                continue
            paths_taken.add(finding.path)
        kept.append(finding)
    return kept


def not_among(findings: Iterable[Finding], others: Iterable[Finding]) -> list[Finding]:
    """Those about something that none of the others is about."""
    taken = set(map(_topic, others))
    return [finding for finding in findings if _topic(finding) not in taken]


def _topic(finding: Finding) -> tuple[str | None, ...]:
    if finding.path and not finding.subject:
        return (finding.path,)
    return finding.key


def at_this_stage(
    findings: list[Finding], context: Context, always_enforced: Collection[str]
) -> list[Finding]:
    """With the severity that the stage and the mode give them."""
    policy = context.policy
    if policy.approvals_at_merge and context.stage != "merge":
        findings = _with_approvals_deferred(findings)
    findings = first_on_each_path(findings)
    if not policy.warn_only:
        return findings
    return [finding if finding.kind in always_enforced else finding.as_warning() for finding in findings]


def _with_approvals_deferred(findings: list[Finding]) -> list[Finding]:
    """What an approval can lift becomes a warning, unless that would hide a firm finding on its path."""
    firm = {_topic(finding) for finding in findings if not finding.approvable}
    deferred = []
    for finding in findings:
        if not finding.approvable:
            deferred.append(finding)
        elif _topic(finding) not in firm:
            deferred.append(finding.as_warning())
    return deferred
