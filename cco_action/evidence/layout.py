"""The files of a run."""

import re

from cco_action.model.spelling import fold

RUNS = ".agent-os/runs"

RUN = "run.yaml"
CONTEXT_PACK = "context-pack.md"
SPEC_SNAPSHOT = "spec-snapshot.md"
PLAN = "plan.md"
EVAL = "eval.md"
PHASES = "phases.ndjson"
LEDGER = "command-events.ndjson"
STEPS = "step-events.ndjson"
CAPABILITIES = "capability-events.ndjson"
EFFECTS = "effect-assertions.ndjson"
POSTFLIGHT = "postflight.md"
RECEIPT = "receipt.md"
HANDOFF = "handoff.md"

EVIDENCE = frozenset(
    (RUN, CONTEXT_PACK, SPEC_SNAPSHOT, PLAN, EVAL, PHASES, LEDGER, STEPS, CAPABILITIES, EFFECTS, POSTFLIGHT, RECEIPT, HANDOFF)
)  # fmt: skip
PROMPT = "prompt.md"
WRITTEN = EVIDENCE | {PROMPT}  # all that the task commands write in a run's folder
LEDGERS = (LEDGER, PHASES, STEPS, CAPABILITIES, EFFECTS)

# Copies of the latest run's files, outside its folder.
LATEST = {".agent-os/receipts/latest.md": RECEIPT, ".agent-os/handoffs/current.md": HANDOFF}


def run_and_name(path: str) -> tuple[str, str] | None:
    """For a file that stands directly in a run's folder."""
    run_id, _, name = path.removeprefix(RUNS + "/").partition("/")
    return (run_id, name) if path.startswith(RUNS + "/") and name and "/" not in name else None


def in_runs(path: str) -> bool:
    return (fold(path) + "/").startswith(RUNS + "/")


def is_evidence(path: str) -> bool:
    return in_runs(path) and not EVIDENCE.isdisjoint(fold(path).split("/")[2:])


def run_field(run_yaml: bytes, key: str) -> str | None:
    """A top-level value of run.yaml, read by line: older tools wrote titles that are not valid YAML."""
    text = run_yaml.decode("utf-8-sig", "replace")
    found = re.search(rf"""^{key}:[ \t]*["']?([^"'#\r\n]*)""", text, re.MULTILINE)
    return found[1].strip() if found else None
