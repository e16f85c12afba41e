"""A task of the default branch, as the runner's contract."""

from functools import partial

from cco_action.engine.judge.tasks import judge_task
from cco_action.errors import CcoError
from cco_action.evidence import pins
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Task
from cco_action.runner.contract import Contract
from cco_action.runner.prompt import bullets
from cco_action.tasks import outputs
from cco_action.tasks.project import Project
from cco_action.tasks.steps.outlook import is_as_on_default_branch
from cco_action.tasks.steps.start import StartableTask, require_startable


def task_contract(project: Project, trusted: Policy, task_id: str) -> tuple[Contract, StartableTask]:
    """The contract for a task.

    Raises CcoError for a task that could not be completed, before the agent spends anything on it.
    """
    task = trusted.tasks.get(task_id)
    if not task:
        fix = "Check the id. If the task is only on a local branch, push it to the default branch first."
        raise CcoError("contract_invalid", f"The default branch has no task {task_id}.", fix)
    scope, findings = judge_task(trusted, task)
    if findings:
        raise CcoError(findings[0].kind, findings[0].message, findings[0].advice)

    startable = _same_task_in_work_tree(project, task)
    contract = Contract(
        _goal(task, pins.spec_texts(trusted, project.files.read)),
        scope,
        pins.verify_commands(startable.pins),
        missing_outputs=partial(outputs.missing, project.root, task.listed("outputs")),
        warnings=startable.warnings,
    )
    return contract, startable


def _same_task_in_work_tree(project: Project, task: Task) -> StartableTask:
    """The work tree's task, which the run pins. Refuses unless it is as on the default branch."""
    out_of_date = CcoError(
        "task_not_ready",
        f"The task {task.id}, its eval profile or the spec is not here as on the default branch.",
        "Bring this branch up to date with the default branch.",
    )
    if not project.policy.tasks.get(task.id):
        raise out_of_date
    startable = require_startable(project, task.id)
    if not is_as_on_default_branch(project, task, startable.pins):
        raise out_of_date
    return startable


def _goal(task: Task, spec_texts: list[str]) -> str:
    paragraphs = [
        f"Task {task.id}: {task.title}",
        *task.listed("description"),
        *spec_texts,
        bullets("It is done when:", task.listed("acceptance")),
        bullets("These are its outputs, to write or to change:", task.listed("outputs")),
    ]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
