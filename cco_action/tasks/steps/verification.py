"""verify-context and verify-lifecycle. Both only read."""

from cco_action.evidence import layout, pins
from cco_action.evidence.ledger import LedgerRecord
from cco_action.model.finding import Finding
from cco_action.tasks.answer import CommandAnswer, pass_or_fail
from cco_action.tasks.record.guidance import first_step_due, next_step, phase_command
from cco_action.tasks.record.recorder import Recorder
from cco_action.tasks.steps.stages import excused_stages, unused_stages

# Each page, the command that writes it, and the finding if it is missing.
_CONTEXT_PAGES = (
    (layout.CONTEXT_PACK, "context-pack", "missing_context_pack"),
    (layout.SPEC_SNAPSHOT, "context-pack", "missing_spec_snapshot"),
    (layout.PLAN, "plan-task", "missing_plan"),
)


def verify_context(recorder: Recorder) -> CommandAnswer:
    return pass_or_fail(recorder.tampering() + context_findings(recorder), next_step(recorder))


def verify_lifecycle(recorder: Recorder) -> CommandAnswer:
    return pass_or_fail(recorder.tampering() + lifecycle_findings(recorder), next_step(recorder))


def context_findings(recorder: Recorder) -> list[Finding]:
    findings = _missing_pages(recorder)
    if not findings and first_step_due(["context-pack", "plan-task"], recorder.event_types):
        message = "The plan was made before the context pack."
        findings.append(Finding("plan_before_context", message=message, advice=recorder.command("plan-task")))
    return findings + _spec_drift(recorder)


def _missing_pages(recorder: Recorder) -> list[Finding]:
    findings = []
    for name, command, kind in _CONTEXT_PAGES:
        if name not in recorder.run.files or not recorder.run.events(command):
            message = f"The run has no {name} from {command}."
            findings.append(Finding(kind, message=message, advice=recorder.command(command)))
    return findings


def _spec_drift(recorder: Recorder) -> list[Finding]:
    project = recorder.project
    pinned = recorder.run.pins["spec"]
    if pins.spec_pin(project.policy, project.files.read) == pinned:
        return []
    message = f"The active spec is not the one that the run began with ({pinned['id']})."
    advice = f"Put the spec back, or start again under the new one: {recorder.restart_command}"
    return [Finding("spec_drift", message=message, advice=advice)]


def lifecycle_findings(recorder: Recorder) -> list[Finding]:
    run = recorder.run
    findings = []
    if layout.PHASES in run.files and not run.vouches_for(layout.PHASES):
        message = f"{layout.PHASES} has records that no command wrote."
        advice = recorder.tampering()[0].advice
        findings.append(Finding("missing_phase_command_events", message=message, advice=advice))
    findings += _phases_due(recorder) or _all_phases_skipped(recorder)
    if not run.events("dispatch-task"):
        message = "dispatch-task was not run for this run."
        advice = recorder.command("dispatch-task")
        findings.append(Finding("missing_dispatch_command_event", message=message, advice=advice))
    return findings + _unmet_stages(recorder)


def _phases_due(recorder: Recorder) -> list[Finding]:
    required = recorder.run.pins["phases"]
    recorded = recorder.recorded_phases
    due = first_step_due(required, recorded)
    if not due:
        return []
    missing = [phase for phase in required if phase not in recorded]
    if missing:
        kind = "missing_phases"
        problem = f"These phases are not recorded: {', '.join(missing)}."
    else:
        kind = "phases_out_of_order"
        problem = f"The phases were not recorded in the order {', '.join(required)}."
    message = f"{problem} Record {due} and each phase after it."
    return [Finding(kind, message=message, advice=phase_command(recorder, due))]


def _all_phases_skipped(recorder: Recorder) -> list[Finding]:
    required = recorder.run.pins["phases"]
    latest = latest_phase_entries(recorder)
    if any(latest[phase]["status"] != "skipped" for phase in required):
        return []
    suggested = "execute" if "execute" in required else required[-1]
    advice = phase_command(recorder, suggested)
    return [Finding("all_phases_skipped", message="Every phase is skipped.", advice=advice)]


def _unmet_stages(recorder: Recorder) -> list[Finding]:
    unused = stages_without_event(recorder)
    skip_reason = latest_phase_entries(recorder).get("dispatch", {}).get("skip_reason", "")
    excused = excused_stages(list(recorder.run.pins["stages"]), skip_reason)
    # Only the last reason counts, so the fix must name every stage that has no event.
    advice = phase_command(recorder, "dispatch", "--skip-reason", f"{', '.join(unused)}: REASON")
    findings = []
    for stage in unused:
        if stage not in excused:
            message = (
                f"The stage {stage} is required: record a completed capability-event for it, "
                "or say why it is skipped."
            )
            findings.append(Finding("missing_required_capability_event", message=message, advice=advice))
    return findings


def stages_without_event(recorder: Recorder) -> list[str]:
    return unused_stages(recorder.run.pins["stages"], recorder.entries(layout.CAPABILITIES))


def latest_phase_entries(recorder: Recorder) -> dict[str, LedgerRecord]:
    return {entry["phase"]: entry for entry in recorder.entries(layout.PHASES)}
