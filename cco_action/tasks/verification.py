"""verify-context and verify-lifecycle. Both only read."""

import re
from collections.abc import Iterator

from cco_action.evidence import layout, pins
from cco_action.tasks.answer import Failure
from cco_action.tasks.dispatch import STAGES
from cco_action.tasks.guidance import first_out_of_order
from cco_action.tasks.record import Recorder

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
        fix = f"Put the spec back, or start again under the new one: {recorder.start_again}"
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

    def record(phase: str, *words: str) -> str:
        return recorder.command(
            "phase-task", "--phase", phase, "--status", "completed", "--note", "NOTE", *words
        )

    if layout.PHASES in run.files and not run.vouches_for(layout.PHASES):
        yield Failure(
            "missing_phase_command_events",
            f"{layout.PHASES} has records that no command wrote.",
            recorder.tampering()[0].fix,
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
    # Only the last reason counts, so the fix must name every stage that has no event.
    skip = record("dispatch", "--skip-reason", f"{', '.join(unmet_stages(recorder, ''))}: REASON")
    for stage in unmet_stages(recorder, latest.get("dispatch", {}).get("skip_reason", "")):
        detail = f"The stage {stage} is required: record a completed capability-event for it, or say why it is skipped."
        yield Failure("missing_required_capability_event", detail, skip)


def unmet_stages(recorder: Recorder, skip_reason: str) -> list[str]:
    """A reason that names stages excuses only those."""
    events = [event for event in recorder.entries(layout.CAPABILITIES) if event["status"] == "completed"]
    stages = recorder.run.pins["stages"]
    words = re.sub("[- ]", "_", skip_reason.lower())
    named = [stage for stage in stages if stage in words]
    # In "mcp: not needed" the reason is about another stage, and says nothing of these.
    named += [stage for stage in STAGES if words.startswith(f"{stage}:")]
    excused = named or (stages if skip_reason else ())
    return [
        stage
        for stage, tools in stages.items()
        if stage not in excused
        and not any(event["kind"] == stage or event["id"] in (stage, *tools) for event in events)
    ]
