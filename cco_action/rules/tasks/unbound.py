"""In a project with routes, an agent's change belongs to one task or one route."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule
from cco_action.rules.tasks.binding import BINDING_STAGES, PUSH_POLICY_FIRST

_ENTRY = Pattern("one task for each change")


def check(case: Case) -> Iterator[Finding]:
    binding = case.binding
    if binding.unknown_task:
        message = f"The change names the task {binding.unknown_task}, which does not exist."
        advice = f"Name a task of {names.TASKS}, or have a person add this one. {PUSH_POLICY_FIRST}"
        yield RULE.finding(_ENTRY, message, advice)
    if binding.rival_tasks:
        ids = ", ".join(task.id for task in binding.rival_tasks[:5])
        message = f"The change names more than one task: {ids}."
        yield RULE.finding(_ENTRY, message, "Give each task a branch of its own.")
    if binding.needs_a_task:
        finding = RULE.finding(_ENTRY, "The change names no task, and its branch matches no entry of routes.")
        if case.context.stage in ("write", "commit"):
            finding = finding.as_warning()  # the commit's message may yet name the task
        yield finding


RULE = Rule(
    kind="task_unbound",
    summary="The change does not name exactly one existing task.",
    advice=f"Add the trailer 'Task-Id: <id>' to a commit message, or put the id in the branch's name. "
    f"For work with no task, a person can give the branch a route under routes in {names.CONFIG}. {PUSH_POLICY_FIRST}",
    check=check,
    response="approve",
    stages=BINDING_STAGES,
)
