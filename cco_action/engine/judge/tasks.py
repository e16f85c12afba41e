"""Which task the checked-out branch is for, and whether a task may be worked on."""

from cco_action.engine.collect.index import pending_change
from cco_action.engine.trust import Trust
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Task
from cco_action.rules import binding
from cco_action.rules.context import Scope, Subject


def judge_task(policy: Policy, task: Task) -> tuple[Scope, list[Finding]]:
    """The task's limits, and what stands against working on it."""
    return binding.bind_task(policy, task)


def judge_task_of_head(trust: Trust, branch: str | None, task_id: str | None) -> tuple[Scope, list[Finding]]:
    """The same for the task or route that the checked-out branch names."""
    return binding.bind(pending_change(trust, {}), trust.policy, Subject(branch, "", "push", task_id))


def tasks_named_by_head(trust: Trust, branch: str | None) -> list[str]:
    return binding.named_tasks(pending_change(trust, {}), trust.policy, branch)
