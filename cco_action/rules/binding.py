"""Which task and route a change belongs to."""

from cco_action.evidence import layout
from cco_action.model.change import Change, Role
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.patterns import BUILT_IN
from cco_action.policy.tasks import OPEN_STATUSES, Task
from cco_action.rules.context import Scope, Subject

_PUSH_FIRST = "Policy counts only on the default branch: if it is on a local branch, push it there first."


def bind(change: Change, policy: Policy, subject: Subject) -> tuple[Scope, list[Finding]]:
    if subject.paths_only:
        return Scope(any_task=True), []
    named = [subject.task_id] if subject.task_id else named_tasks(change, policy, subject.branch)
    unknown = [name for name in named if not policy.tasks.get(name)]
    if unknown:
        advice = f"Name a task of {names.TASKS}, or have a person add this one. {_PUSH_FIRST}"
        return Scope(), [_unbound(f"The change names the task {unknown[0]}, which does not exist.", advice)]
    tasks = [task for name in named if (task := policy.tasks.get(name))]
    if len(tasks) > 1:
        on_base = change.base_tasks or policy.tasks
        tasks = [task for task in tasks if (on_base.get(task.id) or task).status != "completed"] or tasks[-1:]
    if len(tasks) > 1:
        message = f"The change names more than one task: {', '.join(task.id for task in tasks[:5])}."
        return Scope(), [_unbound(message, "Give each task a branch of its own.")]
    return bind_task(policy, tasks[0]) if tasks else _bind_branch(policy, subject)


def bind_task(policy: Policy, task: Task) -> tuple[Scope, list[Finding]]:
    findings = []
    if task.status not in OPEN_STATUSES:
        message = f"The task {task.id} is {task.status or 'without a status'}, not ready or in_progress."
        advice = f"Work on a task that is ready, or have a person set this one to ready. {_PUSH_FIRST}"
        findings.append(
            Finding("task_not_ready", None, f"status: {task.status}", task.source, message, advice)
        )
    route = policy.route(task.type)
    if not route and policy.route_names:
        findings.append(_unknown_route(task.type, task.source, f"The task {task.id} has the type"))
    return Scope(task, route, task.allowed_files, task.forbidden_files), findings


def named_tasks(change: Change, policy: Policy, branch: str | None) -> list[str]:
    if not policy.tasks and not policy.route_names:
        return []  # in a project with no tasks, a Task-Id trailer belongs to some other tool
    named = policy.tasks.named_in(branch or "")
    named += [value for commit in change.commits for value in commit.trailers("Task-Id")]
    if change.step(Role.PENDING):
        named += _staged_runs(change)
    return list({name.lower(): name for name in named}.values())


def _staged_runs(change: Change) -> list[str]:
    """A run that comes in with a merge of the base says nothing of this branch's task."""
    staged = change.paths.holding(change.paths.names & {layout.RUN, layout.LEDGER})
    folders = {
        path.rpartition("/")[0]
        for path in staged
        if layout.in_runs(path)
        and all(change.head.entry(path) != each.entry(path) for each in change.trusted)
    }
    runs = (change.head.read(f"{folder}/{layout.RUN}") for folder in sorted(folders))
    return [task for run in runs if run and (task := layout.run_field(run, "task_id"))]


def _bind_branch(policy: Policy, subject: Subject) -> tuple[Scope, list[Finding]]:
    entry = policy.route_of_branch(subject.branch) if subject.branch else None
    if entry:
        route = policy.route(entry[0])
        if not route:
            return Scope(), [_unknown_route(entry[0], entry[1].source, "The branch has the route")]
        return Scope(route=route), []
    if not policy.route_names:
        return Scope(), []
    advice = f"Add the trailer 'Task-Id: <id>' to a commit message, or put the id in the branch's name. {_PUSH_FIRST}"
    finding = _unbound("The change names no task, and its branch matches no entry of routes.", advice)
    # At commit the message, which may name the task, is not written yet.
    return Scope(), [finding._replace(severity="warning") if subject.stage == "commit" else finding]


def _unbound(message: str, advice: str) -> Finding:
    return Finding("task_unbound", None, "one task for each change", BUILT_IN, message, advice, True)


def _unknown_route(name: str, source: str, start: str) -> Finding:
    message = f"{start} '{name}', which is not in {names.ROUTER}."
    return Finding(
        "unknown_route",
        None,
        name,
        source,
        message,
        f"Have a person add that route, or correct the name. {_PUSH_FIRST}",
    )
