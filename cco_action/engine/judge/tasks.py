"""Which task the checked-out branch is for, and whether a task may be worked on."""

from collections.abc import Iterable, Mapping

from cco_action.engine.collect.index import pending_change
from cco_action.engine.evaluate import evaluate_task
from cco_action.engine.trust import Trust
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.tree import FileTree, TreeEntry
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Task
from cco_action.rules.context import Authorship, Context, Scope
from cco_action.rules.tasks.binding import named_tasks, scope_of_task

_WORKS_ON_A_TASK = Authorship("it is work on a task")


def judge_task(policy: Policy, task: Task) -> tuple[Scope, list[Finding]]:
    """The task's limits, and what stands against working on it."""
    nothing = FileTree(_NoObjects(), None)
    context = Context(policy, "push", _WORKS_ON_A_TASK, scope=scope_of_task(policy, task))
    return evaluate_task(Change.between(nothing, nothing), context)


def judge_task_of_head(trust: Trust, branch: str | None, task_id: str | None) -> tuple[Scope, list[Finding]]:
    """The same for the task or route that the checked-out branch names."""
    return evaluate_task(
        pending_change(trust), Context(trust.policy, "push", _WORKS_ON_A_TASK, branch, task_id)
    )


def tasks_named_by_head(trust: Trust, branch: str | None) -> list[str]:
    return named_tasks(pending_change(trust), trust.policy, branch)


class _NoObjects:
    """For work that has not begun, and so has no files to read."""

    def tree(self, oid: str) -> Mapping[str, TreeEntry]:
        raise KeyError(oid)

    def blob(self, oid: str, limit: int | None = None) -> bytes:
        raise KeyError(oid)

    def expect(self, oids: Iterable[str]) -> None:
        pass
