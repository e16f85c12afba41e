"""route-task, run-task and reopen-task: from a task to a run."""

import re
from datetime import datetime
from itertools import count
from typing import Any

from cco_action.engine.judge.tasks import judge_task
from cco_action.errors import CcoError, Refused
from cco_action.evidence import layout, ledger, pins
from cco_action.policy import names
from cco_action.policy.editing import quoted, scalar, with_status
from cco_action.policy.tasks import OPEN_STATUSES, Route, Task
from cco_action.tasks import dispatch, guidance
from cco_action.tasks.answer import Answer
from cco_action.tasks.project import Project
from cco_action.tasks.record import Recorder, now, page

PHASES = ("route", "plan", "review", "dispatch", "execute", "report")


def safe_name(task: Task) -> str:
    """The task's id, fit for a folder or a branch."""
    return re.sub(r"[^A-Za-z0-9_.-]|\.(?![0-9])", "_", task.id)


def triage(error: CcoError, allow: bool = False, **fields: Any) -> Answer:
    return Answer({"status": "human_triage_required", **fields, "reason": error.cause}, error.fix, allow)


def route_task(project: Project, task_id: str | None, task_type: str | None, allow_unrouted: bool) -> Answer:
    task = project.task(task_id) if task_id else None
    fields = {"task_id": task.id if task else None, "task_type": task.type if task else task_type}
    try:
        route = project.route(fields["task_type"] or "")
    except Refused as error:
        return triage(error, allow_unrouted, **fields)
    return Answer(
        {**route.record, "status": "routed", **fields}, project.command("run-task", task.id if task else "ID")
    )


def startable(project: Project, task_id: str) -> tuple[Task, Route]:
    try:
        task = project.task(task_id)
    except CcoError as error:
        raise Refused(error.kind, error.cause, error.fix) if error.kind == "unknown_task" else error from None
    for finding in judge_task(project.policy, task)[1]:
        fix = finding.advice
        if task.status == "completed":
            reopen = project.command("reopen-task", task.id)
            fix = f"If it is completed only on this branch, run `{reopen}`. {fix}"
        raise Refused(finding.kind, finding.message, fix)
    return task, project.route(task.type)


def pinned(project: Project, task: Task, route: Route) -> dict[str, Any]:
    """All that verification goes by, so that no edit of policy can ease a run that has begun."""
    policy = project.policy
    held = pins.task_pins(policy, task)
    if route.eval_profile and held["eval_profile"]["settings"] is None and names.EVALS in policy.documents:
        cause = f"{route.source}: The eval profile '{route.eval_profile}' is not in {names.EVALS}."
        raise Refused("unknown_route", cause, "Ask a person to add it, or to correct the route.")
    phases = policy.document(names.PHASE_POLICY).get("required_phases", default={})
    link = policy.document(names.FABRIC_LINK)
    return held | {
        "spec": pins.spec_pin(policy, project.files.read),
        "commit": project.repo.head,
        "allowed_outputs": route.allowed_outputs.texts,
        "phases": [phase.lower() for phase in phases.get(task.type) or phases.get("default") or PHASES],
        "stages": {step["stage"]: step["tools"] for step in dispatch.steps(policy, task) if step["required"]},
        "effects": {
            "strictness": "observe",
            **policy.document(names.EFFECT_POLICY).get("effect_policy", default={}),
        },
        "postflight": {
            "required": link.get("runtime_contract", "postflight_required", default=False),
            "governance_root": link.get("shared_fabric", "governance_root"),
        },
    }


def begin(project: Project, task: Task, route: Route, held: dict[str, Any], summary: str | None) -> Recorder:
    """Use it under the project's lock."""
    stem = f"RUN-{datetime.now():%Y%m%d-%H%M%S}-{safe_name(task)}"
    ids = (f"{stem}-{n:02}" if n else stem for n in count())
    run_id = next(each for each in ids if not (project.root / layout.RUNS / each).exists())
    facts = {
        "run_id": run_id, "task_id": task.id, "task_title": task.title, "task_type": task.type,
        "task_status_at_start": task.status, "status": "started", "route_status": "routed",
        "eval_profile": route.eval_profile or "", "human_gate": route.human_gate or "", "created_at": now(),
    }  # fmt: skip
    lines = [f"{key}: {scalar(value)}" for key, value in facts.items()]
    lines += ["allowed_outputs:", *(f"  - {quoted(text)}" for text in route.allowed_outputs.texts), ""]
    recorder = Recorder(project, task.id, ledger.Run(run_id, {}, [], []))
    prompt = page(
        "Task",
        "run-task",
        recorder.facts | {"Title": task.title},
        summary=summary,
        acceptance=task.listed("acceptance"),
    )
    fields = {"status": "started", "lifecycle_contract": "capability-visible-v1", "pins": held}
    recorder.add(ledger.FIRST_EVENT, fields, {layout.RUN: "\n".join(lines).encode(), layout.PROMPT: prompt})
    return recorder


def run_task(project: Project, task_id: str, summary: str | None, dry_run: bool) -> Answer:
    with project.files.locked():
        task, route = startable(project, task_id)
        held = pinned(project, task, route)
        if dry_run:
            return Answer(
                {"status": "dry_run", "task_id": task.id, "run_id": None},
                project.command("run-task", task.id),
            )
        recorder = begin(project, task, route, held, summary)
    fields = {"status": "started", "task_id": task.id, "run_id": recorder.run.id, "run_dir": recorder.folder}
    return Answer(fields, guidance.next_step(recorder))


def reopen_task(project: Project, task_id: str) -> Answer:
    with project.files.locked():
        task = project.task(task_id)
        if task.status != "completed":
            raise Refused(
                "task_not_completed",
                f"The task {task.id} is {task.status}, not completed.",
                f"A ready or in_progress task needs only: {project.command('run-task', task.id)}",
            )
        trusted = project.trust.require_policy().tasks.get(task.id)
        if not trusted or trusted.status not in OPEN_STATUSES:
            cause = f"The task {task.id} is {trusted.status if trusted else 'unknown'} on the default branch."
            raise Refused(
                "task_not_ready", cause, "Ask a person to set it to ready there, or to create a new task."
            )
        project.files.write(
            {names.TASKS: with_status(project.files.read(names.TASKS) or b"", task.id, trusted.status)}
        )
    return Answer(
        {"status": "reopened", "task_id": task.id, "task_status": trusted.status},
        project.command("run-task", task.id),
    )
