"""With require_completion, a task's branch is merged only with a completed run."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

EVALUATE_AGAIN = (
    "Bring the branch up to date, run cco reopen-task and commit, then evaluate and complete a new run."
)


def check(case: Case) -> Iterator[Finding]:
    task = case.scope.task
    if task and case.policy.require_completion and not case.runs.completed:
        message = f"The task {task.id} has no completed run as its latest on this branch."
        yield completion_finding(RULE, case, message)


def completion_finding(rule: Rule, case: Case, message: str) -> Finding:
    """An error where the policy requires completion, and else a warning."""
    if case.policy.require_completion:
        setting = "require_completion"
        return rule.finding(Pattern(setting, case.policy.config.source(setting)), message)
    assert case.scope.task
    entry = Pattern("completed work stays as evaluated", case.scope.task.source)
    return rule.finding(entry, message).as_warning()


RULE = Rule(
    kind="completion_missing",
    summary="The task has no completed run on its branch.",
    advice="Take the task through cco run-task to cco complete-task, or use cco run --task-id, and commit the evidence.",
    check=check,
    stages=("merge",),
)
