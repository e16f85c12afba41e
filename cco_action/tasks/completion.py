"""complete-task: verify everything, then close the run and the task."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.evidence import layout, ledger, pins
from cco_action.policy import names
from cco_action.policy.editing import with_status
from cco_action.policy.tasks import OPEN_STATUSES
from cco_action.tasks import effects, postflight
from cco_action.tasks.answer import Answer, Failure
from cco_action.tasks.effects import Effects
from cco_action.tasks.evaluation import current_work, missing_outputs
from cco_action.tasks.project import Project
from cco_action.tasks.record import Recorder, opened, page
from cco_action.tasks.verification import context_failures, lifecycle_failures


class _Sync(NamedTuple):
    """How the postflight went."""

    status: str
    marker: str | None = None
    problem: str | None = None
    pending_reason: str | None = None

    @property
    def facts(self) -> dict[str, str | None]:
        return dict(zip(("Sync Status", "Marker", "Postflight Problem", "Pending Reason"), self, strict=True))


class _Review(NamedTuple):
    """The outcome of all the verifications."""

    failures: list[Failure]
    statuses: dict[str, str]
    effects: Effects

    def refusal(self, *more: Failure) -> Answer:
        failures = list(dict.fromkeys([*self.failures, *more]))
        errors = [each._asdict() for each in failures]
        return Answer({"status": "refused", **self.statuses, "errors": errors}, failures[0].fix, False)


def _review(recorder: Recorder, new_files_count: bool = True) -> _Review:
    if recorder.run.is_completed:
        recorder.require_open()
    found = effects.examine(recorder)
    context, lifecycle = [*context_failures(recorder)], [*lifecycle_failures(recorder)]
    failures = [
        *recorder.tampering(),
        *_task_failures(recorder),
        *_eval_failures(recorder, new_files_count),
        *missing_outputs(recorder),
        *lifecycle,
        *context,
        *found.errors,
    ]
    statuses = {
        "lifecycle_status": "failed" if lifecycle else "passed",
        "context_contract_status": "failed" if context else "passed",
        "effect_status": found.status,
    }
    return _Review(failures, statuses, found)


def complete_task(
    project: Project, task_id: str, run_id: str, summary: str, pending_reason: str | None = None
) -> Answer:
    with project.files.locked("completion"):
        with opened(project, task_id, run_id) as recorder:
            review = _review(recorder)
            if review.failures:
                return review.refusal()
            if not recorder.run.pins["postflight"]["required"]:
                return _complete(recorder, summary, review, _Sync("NOT_REQUIRED"))
            _completed_tasks(recorder)  # it can fail, and must do so before the hook has any effect
        # The hook runs with the files unlocked, since it may call cco.
        problem = postflight.run_hook(recorder, summary)
        if problem and not pending_reason:
            fix = "Make the hook exit 0 and print SYNC_OK in square brackets, or add --allow-pending-postflight REASON."
            return review.refusal(Failure("postflight_failed", problem, fix))
        sync = (
            _Sync("PENDING", None, problem, pending_reason)
            if problem
            else _Sync("SYNC_OK", postflight.MARKER)
        )
        with opened(project, task_id, run_id) as recorder:
            # Anything may have changed meanwhile. A file that the hook adds, such as its log, is not the work.
            project.forget_policy()
            review = _review(recorder, new_files_count=False)
            return review.refusal() if review.failures else _complete(recorder, summary, review, sync)


def _complete(recorder: Recorder, summary: str, review: _Review, sync: _Sync) -> Answer:
    _close(recorder, summary, review.effects, sync.facts)
    fields = {
        "status": "completed",
        "task_id": recorder.task_id,
        "run_id": recorder.run.id,
        **review.statuses,
        "effect_verify_marker": review.effects.marker,
        "sync_status": sync.status,
        "status_marker": sync.marker,
        "receipt": f"{recorder.folder}/{layout.RECEIPT}",
        "handoff": f"{recorder.folder}/{layout.HANDOFF}",
    }
    return Answer(
        fields,
        f"Commit the work, {recorder.folder} and {names.TASKS}, with the trailer 'Task-Id: {recorder.task_id}'.",
    )


def _task_failures(recorder: Recorder) -> Iterator[Failure]:
    project = recorder.project
    task = project.task(recorder.task_id)
    if task.status not in OPEN_STATUSES:
        yield Failure(
            "task_not_ready",
            f"{task.source}: The task is {task.status}.",
            project.command("reopen-task", task.id)
            if task.status == "completed"
            else "Ask a person to set it to ready.",
        )
    for what in pins.changed_pins(recorder.run, project.policy, task):
        yield Failure(
            "task_changed",
            f"The {what} has changed since the run began.",
            f"Put it back, or start again: {recorder.start_again}",
        )


def _eval_failures(recorder: Recorder, new_files_count: bool) -> Iterator[Failure]:
    evals, again = recorder.run.events("eval-task"), recorder.command("eval-task")
    if not evals:
        yield Failure("missing_eval", "eval-task was not run.", again)
    elif evals[-1]["status"] != "passed":
        yield Failure("eval_failed", "The last eval failed.", again)
    else:
        work = current_work(recorder.project, evals[-1]["base"])
        changed = work.changed if new_files_count else []
        stale = pins.changed_since_eval(recorder.run, changed, work.files.version)
        if stale:
            detail = f"Files have changed since the eval: {', '.join(stale[:10])}."
            yield Failure("evidence_stale", detail, again)


def _completed_tasks(recorder: Recorder) -> bytes:
    return with_status(recorder.project.files.read(names.TASKS) or b"", recorder.task_id, "completed")


def _close(recorder: Recorder, summary: str, found: Effects, sync: dict[str, str | None]) -> None:
    run = recorder.run
    evaluation = run.events("eval-task")[-1]
    files, task = list(evaluation["evaluated"])[:200], run.pins["task"]
    facts = recorder.facts | {"Title": task.get("title"), "Status": "completed"}
    checks = {"Eval": "passed", "Files Digest": evaluation["files_digest"], "Effects": found.marker}
    checks["Downgrade Reason"] = run.pins["effects"].get("downgrade_reason") or None
    skips = {entry["phase"]: entry["skip_reason"] for entry in recorder.entries(layout.PHASES)}
    skipped = [f"{phase}: {reason}" for phase, reason in skips.items() if reason]
    warnings = [f"{each.label}: {each.detail}" for each in found.warnings]
    commands = [each["command"] for each in evaluation["verify"]]
    outline = {"summary": summary, "files": files}
    details = {"verify_commands": commands, "warnings": warnings, "skipped": skipped}
    started = ledger.unix_lines(run.files[layout.RUN])
    written = {
        layout.RECEIPT: page("Receipt", "complete-task", facts | checks | sync, **outline, **details),
        layout.HANDOFF: page(
            "Handoff", "complete-task", facts | sync, **outline, open_points=warnings + skipped
        ),
        layout.POSTFLIGHT: page("Postflight", "complete-task", recorder.facts | sync),
        layout.RUN: re.sub(rb"(?m)^status: started$", b"status: completed", started),
    }
    elsewhere = {path: written[name] for path, name in layout.LATEST.items()} | {
        names.TASKS: _completed_tasks(recorder)
    }
    fields = {"status": "completed", "sync_status": sync["Sync Status"], "effect_status": found.status}
    recorder.add(
        ledger.LAST_EVENT,
        fields | {"effect_observations": [each.detail for each in found.observations]},
        written,
        elsewhere,
    )
