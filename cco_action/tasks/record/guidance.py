"""The step that a run needs next."""

from collections.abc import Sequence

from cco_action.tasks.record.recorder import Recorder


def first_step_due(required: Sequence[str], recorded: Sequence[str]) -> str | None:
    """The first required step that was not recorded after the ones before it.

    Going back to an earlier step is fine, as long as all of them were once taken in order.
    """
    position = 0
    for step in required:
        if step not in recorded[position:]:
            return step
        position = recorded.index(step, position) + 1
    return None


def phase_command(recorder: Recorder, phase: str, *words: str) -> str:
    return recorder.command("phase-task", "--phase", phase, "--status", "completed", "--note", "NOTE", *words)


def next_step(recorder: Recorder) -> str | None:
    run = recorder.run
    if run.is_completed:
        return None
    if not run.events("dispatch-task"):
        return recorder.command("dispatch-task")

    planning_step = first_step_due(["context-pack", "plan-task"], recorder.event_types)
    if planning_step == "context-pack":
        return recorder.command("context-pack")
    if planning_step == "plan-task":
        return recorder.command("plan-task", "--summary", "PLAN")

    phase = first_step_due(run.pins["phases"], recorder.recorded_phases)
    if phase:
        return phase_command(recorder, phase)

    evals = run.events("eval-task")
    if not evals or evals[-1]["status"] != "passed":
        return recorder.command("eval-task")
    return recorder.command("complete-task", "--summary", "SUMMARY")
