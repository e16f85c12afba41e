"""trace-step, phase-task and capability-event. They accept any order; verification checks it."""

import re
from datetime import datetime, timezone

from cco_action.errors import Refused, UsageError
from cco_action.escape import printable
from cco_action.evidence import layout
from cco_action.evidence.ledger import LedgerRecord
from cco_action.policy.task_settings import DEFAULT_PHASES
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.record import guidance
from cco_action.tasks.record.recorder import Recorder

STEPS = (
    "user_intent", "load_rules", "doctor_gate", "task_intake", "spec_alignment", "route_guard", "dispatch_plan",
    "write_guard", "run_envelope", "run_dispatch", "context_pack", "plan_task", "execution", "capability_visibility",
    "phase_checkpoints", "eval", "verify", "complete", "sync", "handoff",
)  # fmt: skip
CAPABILITY_KINDS = ("mcp", "skill", "subagent", "orchestrator", "script", "shell", "file_read")
_MAX_ID_WORD_LENGTH = 60


def trace_step(recorder: Recorder, step: str, status: str, note: str, evidence: str) -> CommandAnswer:
    fields = {"step": step, "status": status, "note": note, "evidence": evidence}
    entry = recorder.add_entry("trace-step", layout.STEPS, fields, repeat=["step"])
    marker = marker_line("TRACE_OK", step=step, status=status, evidence=evidence)
    return entry_answer(recorder, layout.STEPS, entry, marker)


def phase_task(
    recorder: Recorder, phase: str, status: str, note: str, evidence: str = "", skip_reason: str = ""
) -> CommandAnswer:
    known = list(dict.fromkeys([*recorder.run.pins["phases"], *DEFAULT_PHASES]))
    if phase not in known:
        raise UsageError(f"There is no phase '{phase}'.", f"Use one of: {', '.join(known)}.")
    skip_reason = skip_reason.strip()
    if status == "skipped" and not skip_reason:
        raise Refused("missing_skip_reason", "A skipped phase needs a reason.", "Add --skip-reason TEXT.")

    fields = {
        "phase": phase,
        "status": status,
        "note": note,
        "evidence": evidence,
        "skip_reason": skip_reason,
    }
    entry = recorder.add_entry("phase-task", layout.PHASES, fields, repeat=["phase"])
    marker = marker_line("CHECKPOINT_OK", phase=phase, status=status, evidence=evidence)
    return entry_answer(recorder, layout.PHASES, entry, marker)


def capability_event(
    recorder: Recorder, kind: str, tool: str, purpose: str, status: str, evidence: str = ""
) -> CommandAnswer:
    fields = {
        "capability_event_id": new_entry_id("CAP", kind, tool),
        "kind": kind,
        "id": tool,
        "purpose": purpose,
        "status": status,
        "evidence": evidence,
    }
    repeat = ["capability_event_id", "kind", "id"]
    entry = recorder.add_entry("capability-event", layout.CAPABILITIES, fields, repeat)
    marker = marker_line("CAPABILITY_OK", kind=kind, id=tool, purpose=purpose)
    return entry_answer(recorder, layout.CAPABILITIES, entry, marker)


def new_entry_id(prefix: str, *words: str) -> str:
    time = f"{datetime.now(timezone.utc):%Y%m%d%H%M%S%f}"
    plain_words = [re.sub(r"[^\w.-]", "_", word)[:_MAX_ID_WORD_LENGTH] for word in words]
    return "-".join([prefix, time, *plain_words])


def marker_line(name: str, **values: str) -> str:
    """The line that scripts look for, such as `TRACE_OK step=eval status=completed`."""
    pairs = [f"{key}={printable(value)}" for key, value in values.items()]
    return " ".join([name, *pairs])


def entry_answer(recorder: Recorder, ledger_name: str, entry: LedgerRecord, marker: str) -> CommandAnswer:
    """The answer of a command that has added `entry` to a side ledger."""
    ids = {key: entry[key] for key in ("capability_event_id", "assertion_id") if entry.get(key)}
    fields = {"status": entry["status"], **ids, "ledger": recorder.path(ledger_name), "record": entry}
    return CommandAnswer(fields, guidance.next_step(recorder), marker=marker)
