"""The files of a run."""

import re

from cco_action.model.spelling import fold
from cco_action.text import file_text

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
    """The run's id and the file's name, for a file that stands directly in a run's folder."""
    if not path.startswith(RUNS + "/"):
        return None
    run_id, _, name = path.removeprefix(RUNS + "/").partition("/")
    if not name or "/" in name:
        return None
    return run_id, name


def in_runs(path: str) -> bool:
    """Whether the path is the folder of runs or below it, in any spelling."""
    return (fold(path) + "/").startswith(RUNS + "/")


def is_evidence(path: str) -> bool:
    """Whether any name below the folder of runs is that of an evidence file."""
    if not in_runs(path):
        return False
    names = fold(path).removeprefix(RUNS).split("/")
    return not EVIDENCE.isdisjoint(names)


def run_field(run_yaml: bytes, key: str) -> str | None:
    """A top-level value of run.yaml, read by line: older tools wrote titles that are not valid YAML."""
    found = re.search(rf"""^{key}:[ \t]*["']?([^"'#\r\n]*)""", file_text(run_yaml, "replace"), re.MULTILINE)
    if not found:
        return None
    return found[1].strip()
