"""route-task: show the route of a task, or of a type of task."""

from typing import Any

from cco_action.errors import CcoError, Refused
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project


def route_task(
    project: Project, task_id: str | None, task_type: str | None, allow_unrouted: bool
) -> CommandAnswer:
    if task_id:
        task = project.task(task_id)
        task_id, task_type = task.id, task.type
    fields = {"task_id": task_id, "task_type": task_type}
    try:
        route = project.route(task_type or "")
    except Refused as error:
        return unrouted_answer(error, fields, allow_unrouted)
    next_step = project.command("run-task", task_id or "ID")
    return CommandAnswer({**route.record, "status": "routed", **fields}, next_step)


def unrouted_answer(error: CcoError, fields: dict[str, Any], allow_unrouted: bool) -> CommandAnswer:
    fields = {"status": "human_triage_required", **fields, "reason": error.cause}
    return CommandAnswer(fields, error.fix, ok=allow_unrouted)
