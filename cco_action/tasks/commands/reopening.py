"""reopen-task: open a task that is completed on this branch, but not on the default branch."""

from cco_action.errors import Refused
from cco_action.policy import names
from cco_action.policy.editing import with_status
from cco_action.policy.tasks import OPEN_STATUSES
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project


def reopen_task(project: Project, task_id: str) -> CommandAnswer:
    with project.files.locked():
        task = project.task(task_id)
        start_command = project.command("run-task", task.id)
        if task.status != "completed":
            cause = f"The task {task.id} is {task.status}, not completed."
            fix = f"A ready or in_progress task needs only: {start_command}"
            raise Refused("task_not_completed", cause, fix)
        status = _open_status_on_default_branch(project, task.id)
        content = with_status(project.files.read(names.TASKS) or b"", task.id, status)
        project.files.write({names.TASKS: content})
    return CommandAnswer({"status": "reopened", "task_id": task.id, "task_status": status}, start_command)


def _open_status_on_default_branch(project: Project, task_id: str) -> str:
    task = project.trust.require_policy().tasks.get(task_id)
    status = task.status if task else "unknown"
    if status not in OPEN_STATUSES:
        cause = f"The task {task_id} is {status} on the default branch."
        fix = "Ask a person to set it to ready there, or to create a new task."
        raise Refused("task_not_ready", cause, fix)
    return status
