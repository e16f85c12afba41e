"""The steps of a run, recorded from what the runner saw. The agent's own word is never used."""

from collections.abc import Sequence

from cco_action.runner.outcome import Attempt
from cco_action.tasks import outputs
from cco_action.tasks.record.recorder import Recorder
from cco_action.tasks.steps import dispatch, effects, notes, planning
from cco_action.tasks.steps.assertions import FileAssertion
from cco_action.tasks.steps.verification import stages_without_event

_PLAN = "Give the task and its limits to the executor, then check the scope and run the verify commands."
_OBSERVED_PHASES = {
    "route": "The runner took the task's route as the limits.",
    "dispatch": "The runner started the executor.",
    "execute": "The executor ended, and its change stayed within the limits.",
    "report": "The runner recorded this evidence.",
}


def record_steps_before_eval(recorder: Recorder, attempts: Sequence[Attempt]) -> None:
    dispatch.record_dispatch(recorder)
    planning.context_pack(recorder, None)
    planning.plan_task(recorder, _PLAN)
    for attempt in attempts:
        _record_attempt(recorder, attempt)
    for phase in recorder.run.pins["phases"]:
        _record_phase(recorder, phase)
    for output in recorder.declared_outputs:
        files = outputs.files_with_content(recorder.project.root, output)
        if files:
            effects.artifact_assert(recorder, FileAssertion("file_exists", files[0]))


def _record_attempt(recorder: Recorder, attempt: Attempt) -> None:
    status = "failed" if attempt.diagnostic else "completed"
    evidence = " ".join(word for word in (attempt.model, attempt.diagnostic) if word)
    notes.capability_event(recorder, "subagent", attempt.executor, "Do the task", status, evidence)


def _record_phase(recorder: Recorder, phase: str) -> None:
    if phase not in _OBSERVED_PHASES:
        reason = f"cco run has no {phase} stage, and saw none"
        notes.phase_task(recorder, phase, "skipped", "Not observed.", skip_reason=reason)
        return
    reason = ""
    unused = stages_without_event(recorder)
    if phase == "dispatch" and unused:
        reason = f"{', '.join(unused)}: cco run used a single executor"
    notes.phase_task(recorder, phase, "completed", _OBSERVED_PHASES[phase], skip_reason=reason)
