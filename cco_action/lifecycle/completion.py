"""complete-task: verify everything, then close the run and the task."""

import re
from collections.abc import Iterator

from cco_action.evidence import layout, ledger, pins
from cco_action.lifecycle import effects, postflight
from cco_action.lifecycle.answer import Answer, Failure
from cco_action.lifecycle.effects import Effects
from cco_action.lifecycle.evaluation import current_work, missing_outputs
from cco_action.lifecycle.project import Project
from cco_action.lifecycle.record import Recorder, opened, page
from cco_action.lifecycle.verification import context_failures, lifecycle_failures
from cco_action.policy import names
from cco_action.policy.editing import with_status
from cco_action.policy.tasks import OPEN_STATUSES


def complete_task(
    project: Project, task_id: str, run_id: str, summary: str, pending_reason: str | None = None
) -> Answer:
    with project.files.locked("completion"):
        with opened(project, task_id, run_id) as recorder:
            if recorder.run.is_completed:
                recorder.require_open()
            found = effects.examine(recorder)
            context, lifecycle = [*context_failures(recorder)], [*lifecycle_failures(recorder)]
            failures = [
                *recorder.tampering(),
                *_task_failures(recorder),
                *_eval_failures(recorder),
                *lifecycle,
                *context,
                *found.errors,
            ]
            statuses = {
                "lifecycle_status": "failed" if lifecycle else "passed",
                "context_contract_status": "failed" if context else "passed",
                "effect_status": found.status,
            }
            if failures:
                return _refusal(failures, statuses)
            _completed_tasks(recorder)  # it can fail, and must do so before the hook has any effect
        # The hook runs with the files unlocked, since it may call cco.
        is_required = recorder.run.pins["postflight"]["required"]
        problem = postflight.run_hook(recorder, summary) if is_required else None
        if problem and not pending_reason:
            fix = "Make the hook exit 0 and print SYNC_OK in square brackets, or add --allow-pending-postflight REASON."
            return _refusal([Failure("postflight_failed", problem, fix)], statuses)
        sync = "PENDING" if problem else "SYNC_OK" if is_required else "NOT_REQUIRED"
        marker = postflight.MARKER if sync == "SYNC_OK" else None
        facts = {
            "Sync Status": sync,
            "Marker": marker,
            "Postflight Problem": problem,
            "Pending Reason": pending_reason if problem else None,
        }
        with opened(project, task_id, run_id) as recorder:
            _close(recorder, summary, found, facts)
    fields = {
        "status": "completed",
        "task_id": recorder.task_id,
        "run_id": run_id,
        **statuses,
        "effect_verify_marker": found.marker,
    }
    fields |= {
        "sync_status": sync,
        "status_marker": marker,
        "receipt": f"{recorder.folder}/{layout.RECEIPT}",
        "handoff": f"{recorder.folder}/{layout.HANDOFF}",
    }
    return Answer(
        fields,
        f"Commit the work, {recorder.folder} and {names.TASKS}, with the trailer 'Task-Id: {recorder.task_id}'.",
    )


def _refusal(failures: list[Failure], statuses: dict[str, str]) -> Answer:
    return Answer(
        {"status": "refused", **statuses, "errors": [each._asdict() for each in dict.fromkeys(failures)]},
        failures[0].fix,
        False,
    )


def _task_failures(recorder: Recorder) -> Iterator[Failure]:
    project = recorder.project
    task = project.task(recorder.task_id)
    if task.status not in OPEN_STATUSES:
        yield Failure(
            "task_not_ready",
            f"{task.source}: The task is {task.status}.",
            "Only a ready or in_progress task can be completed; see cco reopen-task.",
        )
    for what in pins.changed_pins(recorder.run, project.policy, task):
        yield Failure(
            "task_changed",
            f"The {what} has changed since the run began.",
            "Put it back, or start a new run with cco run-task.",
        )


def _eval_failures(recorder: Recorder) -> Iterator[Failure]:
    evals, again = recorder.run.events("eval-task"), recorder.command("eval-task")
    if not evals or evals[-1]["status"] != "passed":
        yield (
            Failure("eval_failed", "The last eval failed.", again)
            if evals
            else Failure("missing_eval", "eval-task was not run.", again)
        )
    else:
        work = current_work(recorder.project, evals[-1]["base"])
        stale = pins.changed_since_eval(recorder.run, work.changed, work.files.version)
        if stale:
            yield Failure(
                "evidence_stale", f"Files have changed since the eval: {', '.join(stale[:10])}.", again
            )
    yield from missing_outputs(recorder)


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
    written = {
        layout.RECEIPT: page(
            "Receipt", "complete-task", facts | checks | sync, summary=summary, files=files,
            verify_commands=[each["command"] for each in evaluation["verify"]], warnings=warnings, skipped=skipped,
        ),
        layout.HANDOFF: page("Handoff", "complete-task", facts | sync, summary=summary, files=files, open_points=[*warnings, *skipped]),
        layout.POSTFLIGHT: page("Postflight", "complete-task", recorder.facts | sync),
        layout.RUN: re.sub(rb"(?m)^status: started$", b"status: completed", ledger.unix_lines(run.files[layout.RUN])),
    }  # fmt: skip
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
