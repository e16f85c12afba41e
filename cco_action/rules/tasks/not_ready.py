"""An agent works only on a task that a person has made ready."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy.patterns import Pattern
from cco_action.policy.tasks import OPEN_STATUSES
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule
from cco_action.rules.tasks.binding import BINDING_STAGES, PUSH_POLICY_FIRST


def check(case: Case) -> Iterator[Finding]:
    task = case.scope.task
    if task and task.status not in OPEN_STATUSES:
        message = f"The task {task.id} is {task.status or 'without a status'}, not ready or in_progress."
        yield RULE.finding(Pattern(f"status: {task.status}", task.source), message)


RULE = Rule(
    kind="task_not_ready",
    summary="The task is not ready or in progress.",
    advice=f"Work on a task that is ready, or have a person set this one to ready. {PUSH_POLICY_FIRST}",
    check=check,
    stages=BINDING_STAGES,
)
