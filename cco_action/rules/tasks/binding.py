"""Which task and route a change belongs to."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.evidence import layout
from cco_action.model.change import Change, Role
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.policy.tasks import Task
from cco_action.rules.context import Context, Scope, Stage

PUSH_POLICY_FIRST = (
    "Policy counts only on the default branch: if it is on a local branch, push it there first."
)

# A run's task is checked before the agent starts, and not again after it.
BINDING_STAGES: tuple[Stage, ...] = ("write", "commit", "push", "merge")


class Binding(NamedTuple):
    """The scope that was found, or what kept it from being found."""

    scope: Scope = Scope()
    unknown_task: str | None = None  # an id that the change names, and that no task has
    rival_tasks: Sequence[Task] = ()  # when it names more than one
    unknown_route: Pattern | None = None  # the name that an entry of `routes` gives, and that no route has
    needs_a_task: bool = False


def bind(change: Change, context: Context) -> Binding:
    if context.scope is not None:
        return Binding(context.scope)
    if not context.authorship.has_task:
        return Binding(Scope(any_task=True))
    policy = context.policy
    ids = [context.task_id] if context.task_id else named_tasks(change, policy, context.branch)
    tasks = []
    for task_id in ids:
        task = policy.tasks.get(task_id)
        if not task:
            return Binding(unknown_task=task_id)
        tasks.append(task)
    if len(tasks) > 1:
        tasks = _unfinished(tasks, context) or tasks[-1:]
    if len(tasks) > 1:
        return Binding(rival_tasks=tasks)
    if tasks:
        return Binding(scope_of_task(policy, tasks[0]))
    return _bind_by_branch(context)


def scope_of_task(policy: Policy, task: Task) -> Scope:
    return Scope(task, policy.route(task.type), task.allowed_files, task.forbidden_files)


def named_tasks(change: Change, policy: Policy, branch: str | None) -> list[str]:
    """The ids in the branch's name, in its commits' trailers and in the runs that are staged."""
    if not policy.tasks and not policy.route_names:
        return []  # in a project with no tasks, a Task-Id trailer belongs to some other tool
    ids = policy.tasks.named_in(branch or "")
    for commit in change.commits:
        ids += commit.trailers("Task-Id")
    if change.step(Role.PENDING):
        ids += _tasks_of_staged_runs(change)
    return list({task_id.lower(): task_id for task_id in ids}.values())


def _tasks_of_staged_runs(change: Change) -> list[str]:
    """A run that comes in with a merge of the base says nothing of this branch's task."""
    records = change.paths.holding({layout.RUN, layout.LEDGER})
    own_records = [path for path in records if layout.in_runs(path) and not change.is_as_trusted(path)]
    ids = []
    for folder in sorted({path.rpartition("/")[0] for path in own_records}):
        record = change.head.read(f"{folder}/{layout.RUN}")
        task_id = record and layout.run_field(record, "task_id")
        if task_id:
            ids.append(task_id)
    return ids


def _unfinished(tasks: Sequence[Task], context: Context) -> list[Task]:
    """A branch may go on to a new task once the base has its earlier one as completed."""
    on_base = context.base_tasks or context.policy.tasks
    return [task for task in tasks if (on_base.get(task.id) or task).status != "completed"]


def _bind_by_branch(context: Context) -> Binding:
    policy, branch = context.policy, context.branch
    matched = policy.route_of_branch(branch) if branch else None
    if not matched:
        return Binding(needs_a_task=bool(policy.route_names) and context.authorship.is_agent)
    name, entry = matched
    route = policy.route(name)
    if not route:
        return Binding(unknown_route=Pattern(name, entry.source))
    return Binding(Scope(route=route))
