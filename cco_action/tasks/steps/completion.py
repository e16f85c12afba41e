"""complete-task: verify everything, then close the run and the task."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine.judge.tasks import judge_task
from cco_action.evidence import layout, pins
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.tasks import Task
from cco_action.tasks import postflight
from cco_action.tasks.answer import Answer, findings_as_json
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import Recorder, open_run
from cco_action.tasks.steps.effects import Effects, check_effects
from cco_action.tasks.steps.evaluation import missing_outputs
from cco_action.tasks.steps.receipts import PostflightResult, close_run, completed_tasks_file
from cco_action.tasks.steps.verification import context_findings, lifecycle_findings
from cco_action.tasks.work import Work, current_work

_MAX_STALE_FILES_NAMED = 10
_POSTFLIGHT_ADVICE = (
    "Make the hook exit 0 and print SYNC_OK in square brackets, or add --allow-pending-postflight REASON."
)


class _Review(NamedTuple):
    """The result of all the verifications."""

    findings: list[Finding]
    statuses: dict[str, str]
    effects: Effects


def complete_task(
    project: Project,
    task_id: str,
    run_id: str,
    summary: str,
    pending_reason: str | None = None,
    work: Work | None = None,
) -> Answer:
    """A caller that has only just evaluated the work passes it, to save reading the work tree again."""
    with project.files.locked("completion"):
        with open_run(project, task_id, run_id) as recorder:
            review = _review(recorder, work)
            if review.findings:
                return _refusal(review, review.findings)
            if not recorder.run.pins["postflight"]["required"]:
                return _complete(recorder, summary, review, PostflightResult("NOT_REQUIRED"))
            completed_tasks_file(recorder)  # if this fails, it must do so before the hook has any effect

        # The hook runs with the files unlocked, since it may call cco.
        problem = postflight.run_hook(recorder, summary)
        if not problem:
            result = PostflightResult("SYNC_OK", postflight.MARKER)
        elif pending_reason:
            result = PostflightResult("PENDING", problem=problem, pending_reason=pending_reason)
        else:
            failure = Finding("postflight_failed", message=problem, advice=_POSTFLIGHT_ADVICE)
            return _refusal(review, [failure])
        return _complete_after_hook(project, task_id, run_id, summary, result)


def _complete_after_hook(
    project: Project, task_id: str, run_id: str, summary: str, result: PostflightResult
) -> Answer:
    """Anything may have changed while the hook ran, so everything is verified again."""
    with open_run(project, task_id, run_id) as recorder:
        project.forget_policy()
        # A file that the hook adds, such as its log, is not part of the work.
        review = _review(recorder, allow_new_files=True)
        if review.findings:
            return _refusal(review, review.findings)
        return _complete(recorder, summary, review, result)


def _review(recorder: Recorder, work: Work | None = None, allow_new_files: bool = False) -> _Review:
    if recorder.run.is_completed:
        recorder.require_open()  # raises; an open run's tampering is listed with the other findings
    effects = check_effects(recorder)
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
    return _Review(distinct, statuses, effects)


def _status(findings: Sequence[Finding]) -> str:
    return "failed" if findings else "passed"


def _task_not_ready(project: Project, task: Task) -> list[Finding]:
    """The gate decides, and this gives the advice that fits a run that has begun."""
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


def _eval_findings(recorder: Recorder, work: Work | None, allow_new_files: bool) -> list[Finding]:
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


def _refusal(review: _Review, findings: Sequence[Finding]) -> Answer:
    fields = {"status": "refused", **review.statuses, "errors": findings_as_json(findings)}
    return Answer(fields, findings[0].advice, ok=False)


def _complete(recorder: Recorder, summary: str, review: _Review, result: PostflightResult) -> Answer:
    close_run(recorder, summary, review.effects, result)
    fields = {
        "status": "completed",
        "task_id": recorder.task_id,
        "run_id": recorder.run.id,
        **review.statuses,
        "effect_verify_marker": review.effects.marker,
        "sync_status": result.status,
        "status_marker": result.marker,
        "receipt": recorder.path(layout.RECEIPT),
        "handoff": recorder.path(layout.HANDOFF),
    }
    trailer = f"Task-Id: {recorder.task_id}"
    return Answer(
        fields, f"Commit the work, {recorder.folder} and {names.TASKS}, with the trailer '{trailer}'."
    )
