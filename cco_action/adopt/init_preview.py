"""A few lines on what the work tree's policy would have done to agents' recent changes."""

from collections import Counter

from cco_action.adopt.audit import audit
from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.model.finding import Finding

_CHANGES_READ = 30  # for weakened tests, which is slow
_RECENT_CHANGES = 1000
_RULES_SHOWN = 3


def preview(repo: Repo) -> list[str]:
    try:
        result = audit(repo, _RECENT_CHANGES, True, None, lambda done, total: None, _CHANGES_READ)
    except CcoError as error:  # the files are written, so init itself has not failed
        return [f"The policy was not tried on the history: {error.cause}"]
    span = f"Recent history of {result.branch} (up to {_RECENT_CHANGES} changes)"
    if result.is_cut_short:
        span = f"History of {result.branch} in this shallow clone"
    if not result.changes:
        return [f"{span}: no change has an agent's mark.", "To try the policy on every change: cco audit"]
    refusals = [errors for change in result.changes if (errors := _errors(change.findings))]
    return [
        f"{span}: {len(result.changes)} by agents.",
        *_outcomes(len(result.changes), refusals),
        "For the whole list: cco audit --agents-only",
    ]


def _errors(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def _outcomes(total: int, refusals: list[list[Finding]]) -> list[str]:
    approvable = sum(all(finding.approvable for finding in findings) for findings in refusals)
    lines = [
        f"Under this policy {total - len(refusals)} would pass, {approvable} would wait for approval, "
        f"and {len(refusals) - approvable} would be refused for good."
    ]
    changes_by_rule: Counter[str] = Counter()
    for findings in refusals:
        changes_by_rule.update(sorted({finding.rule or finding.kind for finding in findings}))
    if refusals:
        commonest = ", ".join(
            f"{rule} ({count})" for rule, count in changes_by_rule.most_common(_RULES_SHOWN)
        )
        lines.append(f"Most often: {commonest}")
    return lines
