"""A few lines on what the work tree's policy would have done to agents' recent changes."""

from collections import Counter

from cco_action.adopt.audit import Audit, audit
from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.text import counted

_RECENT_CHANGES = 1000
_MOST_JUDGED = 50  # so that init ends within seconds
_RULES_SHOWN = 3


def preview(repo: Repo) -> list[str]:
    """The numbers are those of the audit that it names."""
    try:
        result = audit(repo, _RECENT_CHANGES, agents_only=True, most_judged=_MOST_JUDGED)
    except CcoError as error:  # the files are written, so init itself has not failed
        return [f"The policy was not tried on the history: {error.cause}"]
    on_marks = [line for mark in result.unknown_marks for line in (mark.observation, mark.fix)]
    return [*_summary(result), *on_marks]


def _summary(result: Audit) -> list[str]:
    span = f"The last {counted(result.examined, 'change')} on {result.branch}"
    if result.is_cut_short:
        span += ", all that this shallow clone has"
    if not result.changes:
        return [f"{span}: no change has an agent's mark.", "To try the policy on every change: cco audit"]
    return [
        f"{span}: {len(result.changes)} by agents.",
        *_outcomes(result),
        f"To list them: cco audit --agents-only --last {result.examined}",
    ]


def _outcomes(result: Audit) -> list[str]:
    totals = result.totals()
    lines = [
        f"Under this policy {totals.judged - totals.refused} would pass, {totals.approvable} would wait for approval, "
        f"and {totals.refused - totals.approvable} would be refused for good."
    ]
    changes_by_rule: Counter[str] = Counter()
    for change in result.changes:
        changes_by_rule.update(sorted({finding.rule or finding.kind for finding in change.refusals}))
    if commonest := changes_by_rule.most_common(_RULES_SHOWN):
        lines.append("Most often: " + ", ".join(f"{rule} ({count})" for rule, count in commonest))
    return lines
