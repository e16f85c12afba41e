"""The commands that record a step of a run. They accept any order; verification checks it."""

import re
from datetime import datetime, timezone
from typing import Any

from cco_action.errors import Refused, UsageError
from cco_action.escape import printable
from cco_action.evidence import layout, pins
from cco_action.tasks import dispatch, guidance
from cco_action.tasks.answer import Answer
from cco_action.tasks.project import Project
from cco_action.tasks.record import Recorder, opened, page
from cco_action.tasks.start import PHASES, triage

STEPS = (
    "user_intent", "load_rules", "doctor_gate", "task_intake", "spec_alignment", "route_guard", "dispatch_plan",
    "write_guard", "run_envelope", "run_dispatch", "context_pack", "plan_task", "execution", "capability_visibility",
    "phase_checkpoints", "eval", "verify", "complete", "sync", "handoff",
)  # fmt: skip
CAPABILITY_KINDS = ("mcp", "skill", "subagent", "orchestrator", "script", "shell", "file_read")


def dispatch_task(project: Project, task_id: str, run_id: str | None, allow_unrouted: bool) -> Answer:
    task = project.task(task_id)
    try:
        project.route(task.type)
    except Refused as error:
        return triage(error, allow_unrouted, task_id=task.id)
    fields = {"status": "dispatch_ready", "task_id": task.id, "steps": dispatch.steps(project.policy, task)}
    if not run_id:
        return Answer(fields, project.command("run-task", task.id))
    with opened(project, task_id, run_id) as recorder:
        record_dispatch(recorder)
    return Answer(
        fields | {"run_id": run_id, "required_stages": list(recorder.run.pins["stages"])},
        guidance.next_step(recorder),
    )


def record_dispatch(recorder: Recorder) -> None:
    recorder.add(
        "dispatch-task", {"status": "dispatch_ready", "required_stages": list(recorder.run.pins["stages"])}
    )


def context_pack(recorder: Recorder, summary: str | None) -> Answer:
    project, held = recorder.project, recorder.run.pins
    spec, task = pins.spec_pin(project.policy, project.files.read), held["task"]
    facts = recorder.facts | {"Spec ID": spec["id"], "Spec Fingerprint": spec["fingerprint"]}
    texts = dict(
        zip(
            ("spec", "acceptance", "non_goals"),
            pins.spec_texts(project.policy, project.files.read),
            strict=False,
        )
    )
    acceptance = task.get("acceptance")
    pack = page(
        "Context pack", "context-pack", facts | {"Title": task.get("title"), "Type": task.get("type")},
        summary=summary, acceptance=acceptance, outputs=task.get("outputs"), allowed_outputs=held["allowed_outputs"],
        allowed_files=task.get("allowed_files"), forbidden_files=task.get("forbidden_files"),
        verify_commands=pins.verify_commands(held),
    )  # fmt: skip
    written = {
        layout.CONTEXT_PACK: pack,
        layout.SPEC_SNAPSHOT: page("Spec snapshot", "context-pack", facts, **texts),
    }
    fields = {"spec_id": spec["id"], "spec_fingerprint": spec["fingerprint"]}
    recorder.add("context-pack", fields, written)
    paths = {
        "context_pack": f"{recorder.folder}/{layout.CONTEXT_PACK}",
        "spec_snapshot": f"{recorder.folder}/{layout.SPEC_SNAPSHOT}",
    }
    return Answer({"status": "written", **fields, **paths}, guidance.next_step(recorder))


def plan_task(recorder: Recorder, summary: str | None) -> Answer:
    held = recorder.run.pins
    plan = page(
        "Plan",
        "plan-task",
        recorder.facts,
        summary=summary,
        outputs=held["task"].get("outputs"),
        phases=held["phases"],
    )
    recorder.add("plan-task", {"status": "written"}, {layout.PLAN: plan})
    return Answer(
        {"status": "written", "plan": f"{recorder.folder}/{layout.PLAN}"}, guidance.next_step(recorder)
    )


def noted(recorder: Recorder, name: str, entry: dict[str, Any], word: str, **shown: Any) -> Answer:
    marker = " ".join([word, *(f"{key}={printable(str(value))}" for key, value in shown.items())])
    ids = {key: entry[key] for key in ("capability_event_id", "assertion_id") if entry.get(key)}
    fields = {"status": entry["status"], **ids, "ledger": f"{recorder.folder}/{name}", "record": entry}
    return Answer(fields, guidance.next_step(recorder), marker=marker)


def event_id(prefix: str, *words: str) -> str:
    return "-".join(
        [
            prefix,
            f"{datetime.now(timezone.utc):%Y%m%d%H%M%S%f}",
            *(re.sub(r"[^\w.-]", "_", word)[:60] for word in words),
        ]
    )


def trace_step(recorder: Recorder, step: str, status: str, note: str, evidence: str) -> Answer:
    entry = recorder.add_entry(
        "trace-step",
        layout.STEPS,
        {"step": step, "status": status, "note": note, "evidence": evidence},
        "step",
    )
    return noted(recorder, layout.STEPS, entry, "TRACE_OK", step=step, status=status, evidence=evidence)


def phase_task(
    recorder: Recorder, phase: str, status: str, note: str, evidence: str = "", skip_reason: str = ""
) -> Answer:
    known = list(dict.fromkeys([*recorder.run.pins["phases"], *PHASES]))
    if phase not in known:
        raise UsageError(f"There is no phase '{phase}'.", f"Use one of: {', '.join(known)}.")
    if status == "skipped" and not skip_reason.strip():
        raise Refused("missing_skip_reason", "A skipped phase needs a reason.", "Add --skip-reason TEXT.")
    fields = {
        "phase": phase,
        "status": status,
        "note": note,
        "evidence": evidence,
        "skip_reason": skip_reason.strip(),
    }
    entry = recorder.add_entry("phase-task", layout.PHASES, fields, "phase")
    return noted(
        recorder, layout.PHASES, entry, "CHECKPOINT_OK", phase=phase, status=status, evidence=evidence
    )


def capability_event(
    recorder: Recorder, kind: str, tool: str, purpose: str, status: str, evidence: str = ""
) -> Answer:
    fields = {
        "capability_event_id": event_id("CAP", kind, tool),
        "kind": kind,
        "id": tool,
        "purpose": purpose,
        "status": status,
        "evidence": evidence,
    }
    entry = recorder.add_entry(
        "capability-event", layout.CAPABILITIES, fields, "capability_event_id", "kind", "id"
    )
    return noted(recorder, layout.CAPABILITIES, entry, "CAPABILITY_OK", kind=kind, id=tool, purpose=purpose)
