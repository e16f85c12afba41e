"""Which findings stand, and which of them block."""

from collections.abc import Collection, Iterable

from cco_action.model.finding import Finding
from cco_action.rules.context import Context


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


def topic_of(finding: Finding) -> tuple[str | None, ...]:
    """A verdict shows one finding on each."""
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

    def only_warns(finding: Finding) -> bool:
        if finding.kind in always_enforced:
            return False
        # The repository put this approval off until the merge. If that were spared too, nobody would ever give it.
        if (
            finding.is_from_a_floor
            and finding.approvable
            and context.is_forges_merge
            and policy.approvals_at_merge
        ):
            return False
        return bool(context.authorship.spared_because) or (policy.warn_only and not finding.is_from_a_floor)

    return [finding.as_warning() if only_warns(finding) else finding for finding in findings]


def _with_approvals_deferred(findings: list[Finding]) -> list[Finding]:
    """What an approval can lift becomes a warning, unless that would hide a firm finding on its path."""
    firm = {topic_of(finding) for finding in findings if not finding.approvable}
    deferred = []
    for finding in findings:
        if not finding.approvable:
            deferred.append(finding)
        elif topic_of(finding) not in firm:
            deferred.append(finding.as_warning())
    return deferred
