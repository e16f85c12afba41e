"""The step that a run needs next."""

from collections.abc import Sequence

from cco_action.evidence import layout
from cco_action.tasks.record import Recorder


def first_out_of_order(required: Sequence[str], recorded: Sequence[str]) -> str | None:
    """Going back to an earlier step is fine, as long as all of them were once taken in order."""
    rest = iter(recorded)
    return next((step for step in required if step not in rest), None)


def next_step(recorder: Recorder) -> str | None:
    run = recorder.run
    if run.is_completed:
        return None
    events = [record["event_type"] for record in run.records]
    missing = first_out_of_order(["dispatch-task"], events) or first_out_of_order(
        ["context-pack", "plan-task"], events
    )
    if missing:
        return recorder.command(missing, *(["--summary", "PLAN"] if missing == "plan-task" else []))
    phase = first_out_of_order(
        run.pins["phases"], [entry["phase"] for entry in recorder.entries(layout.PHASES)]
    )
    if phase:
        return recorder.command("phase-task", "--phase", phase, "--status", "completed", "--note", "NOTE")
    if [record["status"] for record in run.events("eval-task")][-1:] != ["passed"]:
        return recorder.command("eval-task")
    return recorder.command("complete-task", "--summary", "SUMMARY")
