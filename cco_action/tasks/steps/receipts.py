"""The last record of a run: the receipt, the handoff, and the task's new status."""

import re
from typing import NamedTuple

from cco_action.evidence import layout, ledger
from cco_action.policy import names
from cco_action.policy.editing import with_status
from cco_action.tasks.answer import labelled
from cco_action.tasks.record.pages import MAX_LISTED, page
from cco_action.tasks.record.recorder import Recorder
from cco_action.tasks.steps.effects import CheckedEffects
from cco_action.tasks.steps.verification import latest_phase_entries


class PostflightResult(NamedTuple):
    """How the postflight hook ended, for the receipt."""

    status: str  # NOT_REQUIRED, SYNC_OK or PENDING
    marker: str | None = None
    problem: str | None = None
    pending_reason: str | None = None

    @property
    def facts(self) -> dict[str, str | None]:
        return {
            "Sync Status": self.status,
            "Marker": self.marker,
            "Postflight Problem": self.problem,
            "Pending Reason": self.pending_reason,
        }


def close_run(
    recorder: Recorder, summary: str, effects: CheckedEffects, postflight: PostflightResult
) -> None:
    run_files = _pages(recorder, summary, effects, postflight)
    started = ledger.unix_lines(recorder.run.files[layout.RUN])
    run_files[layout.RUN] = re.sub(rb"(?m)^status: started$", b"status: completed", started)

    project_files = {path: run_files[name] for path, name in layout.LATEST.items()}
    project_files[names.TASKS] = completed_tasks_file(recorder)
    fields = {
        "status": "completed",
        "sync_status": postflight.status,
        "effect_status": effects.status,
        "effect_observations": [finding.message for finding in effects.observations],
    }
    recorder.add_event(ledger.LAST_EVENT, fields, run_files, project_files)


def completed_tasks_file(recorder: Recorder) -> bytes:
    """tasks.yaml with this task completed. Raises InvalidFile for a layout that cco cannot edit."""
    return with_status(recorder.project.files.read(names.TASKS) or b"", recorder.task_id, "completed")


def _pages(
    recorder: Recorder, summary: str, effects: CheckedEffects, postflight: PostflightResult
) -> dict[str, bytes]:
    run = recorder.run
    last_eval = run.events("eval-task")[-1]
    files = list(last_eval["evaluated"])[:MAX_LISTED]
    warnings = labelled(effects.warnings)
    skipped = _skip_reasons(recorder)
    task_facts = recorder.facts | {"Title": run.pins["task"].get("title"), "Status": "completed"}
    check_facts = {
        "Eval": "passed",
        "Files Digest": last_eval["files_digest"],
        "Effects": effects.marker,
        "Downgrade Reason": run.pins["effects"].get("downgrade_reason") or None,
    }
    receipt = page(
        "Receipt",
        "complete-task",
        task_facts | check_facts | postflight.facts,
        summary=summary,
        files=files,
        verify_commands=[result["command"] for result in last_eval["verify"]],
        warnings=warnings,
        skipped=skipped,
    )
    handoff = page(
        "Handoff",
        "complete-task",
        task_facts | postflight.facts,
        summary=summary,
        files=files,
        open_points=warnings + skipped,
    )
    return {
        layout.RECEIPT: receipt,
        layout.HANDOFF: handoff,
        layout.POSTFLIGHT: page("Postflight", "complete-task", recorder.facts | postflight.facts),
    }


def _skip_reasons(recorder: Recorder) -> list[str]:
    entries = latest_phase_entries(recorder).values()
    return [f"{entry['phase']}: {entry['skip_reason']}" for entry in entries if entry["skip_reason"]]
