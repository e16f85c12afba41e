"""complete-task: verify everything, then close the run and the task."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine.judge.tasks import judge_task
from cco_action.evidence import layout, pins
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.tasks import Task
from cco_action.tasks import postflight
from cco_action.tasks.answer import CommandAnswer, findings_as_json
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import Recorder, open_run
from cco_action.tasks.steps.effects import CheckedEffects, check_effects
from cco_action.tasks.steps.evaluation import missing_outputs
from cco_action.tasks.steps.receipts import PostflightResult, close_run, completed_tasks_file
from cco_action.tasks.steps.verification import context_findings, lifecycle_findings
from cco_action.tasks.work import BranchWork, current_work

_MAX_STALE_FILES_NAMED = 10
OR_LEAVE_IT_PENDING = ", or add --allow-pending-postflight REASON."
_POSTFLIGHT_ADVICE = f"Make the hook exit 0 and print SYNC_OK in square brackets{OR_LEAVE_IT_PENDING}"


class _CompletionChecks(NamedTuple):
    """The result of all the verifications."""

    findings: list[Finding]
    statuses: dict[str, str]
    effects: CheckedEffects


def complete_task(
    project: Project,
    task_id: str,
    run_id: str,
    summary: str,
    pending_reason: str | None = None,
    work: BranchWork | None = None,
) -> CommandAnswer:
    """Verify a run, and complete it and its task.

    A caller that has only just evaluated the work passes it, to save reading the work tree again.
    """
    with project.files.locked("completion"):
        with open_run(project, task_id, run_id) as recorder:
            checks = _check_everything(recorder, work)
            if checks.findings:
                return _refusal(checks, checks.findings)
            if not recorder.run.pins["postflight"]["required"]:
                return _complete(recorder, summary, checks, PostflightResult("NOT_REQUIRED"))
            completed_tasks_file(recorder)  # if this fails, it must do so before the hook has any effect

        # The hook runs with the files unlocked, since it may call cco.
        problem = postflight.run_hook(recorder, summary)
        if not problem:
            result = PostflightResult("SYNC_OK", postflight.MARKER)
        elif pending_reason:
            result = PostflightResult("PENDING", problem=problem, pending_reason=pending_reason)
        else:
            failure = Finding("postflight_failed", message=problem, advice=_POSTFLIGHT_ADVICE)
            return _refusal(checks, [failure])
        return _complete_after_hook(project, task_id, run_id, summary, result)


def _complete_after_hook(
    project: Project, task_id: str, run_id: str, summary: str, result: PostflightResult
) -> CommandAnswer:
    """Verify everything again, since anything may have changed while the hook ran, and then complete."""
    with open_run(project, task_id, run_id) as recorder:
        project.forget_policy()
        # A file that the hook adds, such as its log, is not part of the work.
        checks = _check_everything(recorder, allow_new_files=True)
        if checks.findings:
            return _refusal(checks, checks.findings)
        return _complete(recorder, summary, checks, result)


def _check_everything(
    recorder: Recorder, work: BranchWork | None = None, allow_new_files: bool = False
) -> _CompletionChecks:
    if recorder.run.is_completed:
        recorder.require_open()  # raises; an open run's tampering is listed with the other findings
    effects = check_effects(recorder, work)
    context = context_findings(recorder)
    lifecycle = lifecycle_findings(recorder)
    task = recorder.project.task(recorder.task_id)
    findings = [
        *recorder.tampering(),
        *_task_not_ready(recorder.project, task),
        *_task_changes(recorder, task),
        *_eval_findings(recorder, work, allow_new_files),
        *missing_outputs(recorder),
        *lifecycle,
        *context,
        *effects.errors,
    ]
    statuses = {
        "lifecycle_status": _status(lifecycle),
        "context_contract_status": _status(context),
        "effect_status": effects.status,
    }
    distinct = list(dict.fromkeys(findings))  # the effects report tampering too
    return _CompletionChecks(distinct, statuses, effects)


def _status(findings: Sequence[Finding]) -> str:
    return "failed" if findings else "passed"


def _task_not_ready(project: Project, task: Task) -> list[Finding]:
    """The gate's `task_not_ready` finding, with advice that fits a run that has begun."""
    _, findings = judge_task(project.policy, task)
    if not any(finding.kind == "task_not_ready" for finding in findings):
        return []
    advice = "Ask a person to set it to ready."
    if task.status == "completed":
        advice = project.command("reopen-task", task.id)
    return [Finding("task_not_ready", message=f"{task.source}: The task is {task.status}.", advice=advice)]


def _task_changes(recorder: Recorder, task: Task) -> list[Finding]:
    advice = f"Put it back, or start again: {recorder.restart_command}"
    return [
        Finding("task_changed", message=f"The {what} has changed since the run began.", advice=advice)
        for what in pins.changed_pins(recorder.run, recorder.project.policy, task)
    ]


def _eval_findings(recorder: Recorder, work: BranchWork | None, allow_new_files: bool) -> list[Finding]:
    evals = recorder.run.events("eval-task")
    advice = recorder.command("eval-task")
    if not evals:
        return [Finding("missing_eval", message="eval-task was not run.", advice=advice)]
    if evals[-1]["status"] != "passed":
        return [Finding("eval_failed", message="The last eval failed.", advice=advice)]

    work = work or current_work(recorder.project, evals[-1]["base"])
    changed = [] if allow_new_files else work.changed
    stale = pins.changed_since_eval(recorder.run, changed, work.files.version)
    if not stale:
        return []
    message = f"Files have changed since the eval: {', '.join(stale[:_MAX_STALE_FILES_NAMED])}."
    return [Finding("evidence_stale", message=message, advice=advice)]


def _refusal(checks: _CompletionChecks, findings: Sequence[Finding]) -> CommandAnswer:
    fields = {"status": "refused", **checks.statuses, "errors": findings_as_json(findings)}
    return CommandAnswer(fields, findings[0].advice, ok=False)


def _complete(
    recorder: Recorder, summary: str, checks: _CompletionChecks, result: PostflightResult
) -> CommandAnswer:
    close_run(recorder, summary, checks.effects, result)
    fields = {
        "status": "completed",
        "task_id": recorder.task_id,
        "run_id": recorder.run.id,
        **checks.statuses,
        "effect_verify_marker": checks.effects.marker,
        "sync_status": result.status,
        "status_marker": result.marker,
        "receipt": recorder.path(layout.RECEIPT),
        "handoff": recorder.path(layout.HANDOFF),
    }
    trailer = f"Task-Id: {recorder.task_id}"
    return CommandAnswer(
        fields, f"Commit the work, {recorder.folder} and {names.TASKS}, with the trailer '{trailer}'."
    )
