"""completion_missing, evidence_stale and spec_drift: before merge, "done" must still be true."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.rules.context import Case

_RULE = "require_completion"
_COMPLETE = "Take the task through cco run-task to cco complete-task, or use cco run --task-id, and commit the evidence."
_AGAIN = "Bring the branch up to date, run cco reopen-task and commit, then evaluate and complete a new run."


def check(case: Case) -> Iterator[Finding]:
    change, policy, task = case.change, case.policy, case.scope.task
    if not task:
        return
    source = policy.config.source(_RULE) if policy.require_completion else task.source

    def finding(kind: str, message: str, advice: str) -> Finding:
        severity = "error" if policy.require_completion else "warning"
        rule = _RULE if policy.require_completion else "completed work stays as evaluated"
        return Finding(kind, None, rule, source, message, advice, severity=severity, before_merge=True)

    run = next(reversed(case.runs.sound), None)
    if not run or not run.is_completed:
        if policy.require_completion:
            message = f"The task {task.id} has no completed run as its latest on this branch."
            yield finding("completion_missing", message, _COMPLETE)
        return
    from cco_action.evidence import pins  # hashlib is slow to import

    stale = pins.changed_since_eval(run, change.result.diff, change.head.version)
    if stale is None:
        yield finding("evidence_stale", f"The run {run.id} has no passed eval.", _AGAIN)
    elif stale:
        listed = ", ".join(stale[:5]) + (f" and {len(stale) - 5:,} more" if len(stale) > 5 else "")
        message = f"These files are not as the run {run.id} evaluated them: {listed}."
        yield finding("evidence_stale", message, _AGAIN)
    elif moved := pins.changed_pins(run, policy, task):
        message = f"The run {run.id} was held to another {' and '.join(moved)} than the default branch has."
        yield finding("evidence_stale", message, _AGAIN)
    if run.pins.get("spec") != pins.spec_pin(policy, change.default.read):
        message = f"The active spec of {names.SPECS} on the default branch is not the one that the run {run.id} began with."
        yield finding("spec_drift", message, _AGAIN)
