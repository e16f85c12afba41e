"""verify-context and verify-lifecycle. Both only read."""

import re
from collections.abc import Iterator

from cco_action.evidence import layout, pins
from cco_action.lifecycle.answer import Failure
from cco_action.lifecycle.dispatch import STAGES
from cco_action.lifecycle.guidance import first_out_of_order
from cco_action.lifecycle.record import Recorder

_CONTEXT = {
    layout.CONTEXT_PACK: "context-pack",
    layout.SPEC_SNAPSHOT: "context-pack",
    layout.PLAN: "plan-task",
}


def context_failures(recorder: Recorder) -> Iterator[Failure]:
    run, project = recorder.run, recorder.project
    missing = [name for name in _CONTEXT if name not in run.files or not run.events(_CONTEXT[name])]
    for name in missing:
        label = f"missing_{name.removesuffix('.md').replace('-', '_')}"
        yield Failure(
            label, f"The run has no {name} from {_CONTEXT[name]}.", recorder.command(_CONTEXT[name])
        )
    if not missing and first_out_of_order(
        ["context-pack", "plan-task"], [record["event_type"] for record in run.records]
    ):
        yield Failure(
            "plan_before_context", "The plan was made before the context pack.", recorder.command("plan-task")
        )
    if pins.spec_pin(project.policy, project.files.read) != run.pins["spec"]:
        fix = "Start a new run under the new spec with cco run-task, or put the spec back."
        yield Failure(
            "spec_drift",
            f"The active spec is not the one that the run began with ({run.pins['spec']['id']}).",
            fix,
        )


def lifecycle_failures(recorder: Recorder) -> Iterator[Failure]:
    run = recorder.run
    required, entries = run.pins["phases"], recorder.entries(layout.PHASES)
    latest = {entry["phase"]: entry for entry in entries}
    missing = [phase for phase in required if phase not in latest]
    late = first_out_of_order(required, [entry["phase"] for entry in entries])

    def record(phase: str) -> str:
        return recorder.command("phase-task", "--phase", phase, "--status", "completed", "--note", "NOTE")

    if layout.PHASES in run.files and not run.vouches_for(layout.PHASES):
        yield Failure(
            "missing_phase_command_events",
            f"{layout.PHASES} has records that no command wrote.",
            "Start a new run with cco run-task.",
        )
    if late:
        detail = (
            f"These phases are not recorded: {', '.join(missing)}."
            if missing
            else f"The phases were not recorded in the order {', '.join(required)}."
        )
        yield Failure(
            "missing_phases" if missing else "phases_out_of_order",
            f"{detail} Record {late} and each phase after it.",
            record(late),
        )
    elif all(latest[phase]["status"] == "skipped" for phase in required):
        yield Failure(
            "all_phases_skipped",
            "Every phase is skipped.",
            record("execute" if "execute" in required else required[-1]),
        )
    if not run.events("dispatch-task"):
        yield Failure(
            "missing_dispatch_command_event",
            "dispatch-task was not run for this run.",
            recorder.command("dispatch-task"),
        )
    for stage in unmet_stages(recorder, latest.get("dispatch", {}).get("skip_reason", "")):
        detail = f"The stage {stage} is required: record a completed capability-event for it, or say why it is skipped."
        yield Failure(
            "missing_required_capability_event",
            detail,
            f"{record('dispatch')} --skip-reason '{stage}: REASON'",
        )


def unmet_stages(recorder: Recorder, skip_reason: str) -> list[str]:
    """A reason that names stages excuses only those."""
    events = [event for event in recorder.entries(layout.CAPABILITIES) if event["status"] == "completed"]
    stages = recorder.run.pins["stages"]
    named = [
        stage for stage in STAGES if stage in stages and stage in re.sub("[- ]", "_", skip_reason.lower())
    ]
    excused = named or (stages if skip_reason else ())
    return [
        stage
        for stage, tools in stages.items()
        if stage not in excused
        and not any(event["kind"] == stage or event["id"] in (stage, *tools) for event in events)
    ]
