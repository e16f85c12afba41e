"""run-task: start a run, and pin what it is held to."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from cco_action.engine.judge.tasks import judge_task
from cco_action.errors import CcoError, Refused
from cco_action.evidence import layout, ledger, pins
from cco_action.evidence.settings import looser_settings, settings_pins
from cco_action.policy.editing import quoted, scalar
from cco_action.policy.tasks import Route, Task
from cco_action.tasks import verify_commands
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project
from cco_action.tasks.record import guidance
from cco_action.tasks.record.pages import page
from cco_action.tasks.record.recorder import Recorder, now
from cco_action.tasks.steps import outlook
from cco_action.text import encode


class StartableTask(NamedTuple):
    """A task that may start, with what its run will pin."""

    task: Task
    route: Route
    pins: dict[str, Any]
    warnings: list[str]


def run_task(project: Project, task_id: str, summary: str | None, dry_run: bool) -> CommandAnswer:
    with project.files.locked():
        startable = require_startable(project, task_id)
        task = startable.task
        if dry_run:
            fields = {"status": "dry_run", "task_id": task.id, "run_id": None, "warnings": startable.warnings}
            return CommandAnswer(fields, project.command("run-task", task.id))
        recorder = begin_run(project, startable, summary)
    fields = {"status": "started", "task_id": task.id, "run_id": recorder.run.id, "run_dir": recorder.folder}
    return CommandAnswer(fields | {"warnings": startable.warnings}, guidance.next_step(recorder))


def require_startable(project: Project, task_id: str) -> StartableTask:
    policy = project.policy
    try:
        task = project.task(task_id)
    except CcoError as error:  # here an unknown task is a refusal, with exit code 1
        raise Refused(error.kind, error.cause, error.fix) from None

    _, findings = judge_task(policy, task)
    if findings:
        fix = findings[0].advice
        if task.status == "completed":
            reopen = project.command("reopen-task", task.id)
            fix = f"If it is completed only on this branch, run `{reopen}`. {fix}"
        raise Refused(findings[0].kind, findings[0].message, fix)

    route = project.route(task.type)
    verify_commands.require_eval_profile(policy, route, Refused)
    settings, settings_warnings = _settings(project, task)
    pinned = _pins(project, task, route) | settings
    warnings = [
        *outlook.default_branch_warnings(project, task, pinned),
        *settings_warnings,
        *outlook.ignored_evidence_warnings(project, _new_run_id(project, task)),
    ]
    return StartableTask(task, route, pinned, warnings)


def _pins(project: Project, task: Task, route: Route) -> dict[str, Any]:
    """What verification goes by, so that no edit of policy can ease a run that has begun."""
    return {
        **pins.task_pins(project.policy, task),
        "spec": pins.spec_pin(project.policy, project.files.read),
        "commit": project.repo.head,
        "allowed_outputs": route.allowed_outputs.texts,
    }


def _settings(project: Project, task: Task) -> tuple[dict[str, Any], list[str]]:
    """The work tree's settings, or the default branch's where those ask for more, with a warning for each."""
    settings = settings_pins(project.policy, task)
    trusted_task = project.trust.policy.tasks.get(task.id)
    if not trusted_task:
        return settings, []
    required = settings_pins(project.trust.policy, trusted_task)
    warnings = []
    for setting in looser_settings(settings, required):
        settings[setting.pin] = required[setting.pin]
        warnings.append(
            f"The run goes by the default branch's {setting.file}, which asks for more than here."
        )
    return settings, warnings


def begin_run(project: Project, startable: StartableTask, summary: str | None = None) -> Recorder:
    """Write the run's first record. Call it under the project's lock."""
    task = startable.task
    run_id = _new_run_id(project, task)
    recorder = Recorder(project, task.id, ledger.RecordedRun(run_id, {}, [], []))
    facts = recorder.facts | {"Title": task.title}
    files = {
        layout.RUN: _run_yaml(run_id, task, startable.route),
        layout.PROMPT: page("Task", "run-task", facts, summary=summary, acceptance=task.listed("acceptance")),
    }
    fields = {"status": "started", "lifecycle_contract": "capability-visible-v1", "pins": startable.pins}
    recorder.add_event(ledger.FIRST_EVENT, fields, files)
    return recorder


def safe_name(task_id: str) -> str:
    """The id, fit for a folder or a branch. A dot stays only before a digit, since git refuses `..` and `.lock`."""
    return re.sub(r"[^A-Za-z0-9_.-]|\.(?![0-9])", "_", task_id)


def _new_run_id(project: Project, task: Task) -> str:
    stem = f"RUN-{datetime.now():%Y%m%d-%H%M%S}-{safe_name(task.id)}"
    run_id = stem
    number = 0
    while (project.root / layout.RUNS / run_id).exists():
        number += 1
        run_id = f"{stem}-{number:02}"
    return run_id


def _run_yaml(run_id: str, task: Task, route: Route) -> bytes:
    values = {
        "run_id": run_id,
        "task_id": task.id,
        "task_title": task.title,
        "task_type": task.type,
        "task_status_at_start": task.status,
        "status": "started",
        "route_status": "routed",
        "eval_profile": route.eval_profile or "",
        "human_gate": route.human_gate or "",
        "created_at": now(),
    }
    lines = [f"{key}: {scalar(value)}" for key, value in values.items()]
    lines.append("allowed_outputs:")
    lines += [f"  - {quoted(pattern)}" for pattern in route.allowed_outputs.texts]
    return encode("\n".join(lines) + "\n")
