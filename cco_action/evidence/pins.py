"""What a run is held to: its task, its eval profile, the active spec, and the files that it evaluated."""

from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from typing import Any

from cco_action.evidence import layout
from cco_action.evidence.ledger import RecordedRun, unix_lines
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Task
from cco_action.text import fingerprinted_text

SPEC_FILES = ("spec.md", "acceptance.md", "non-goals.md")
NO_SPEC = "none"

ReadFromRoot = Callable[[str], bytes | None]


def task_pins(policy: Policy, task: Task) -> dict[str, Any]:
    route = policy.route(task.type)
    name = route.eval_profile if route else None
    return {
        "task": {key: value for key, value in task.record.items() if key != "status"},
        "eval_profile": {"name": name, "settings": policy.eval_profile(name)},
    }


def changed_pins(run: RecordedRun, policy: Policy, task: Task) -> list[str]:
    """In words, what the policy now has otherwise than when the run began."""
    current = task_pins(policy, task)
    return [key.replace("_", " ") for key in current if run.pins.get(key) != current[key]]


def verify_commands(pins: Mapping[str, Any]) -> list[str]:
    """The task's verify commands, then its eval profile's, each once."""
    profile = pins["eval_profile"]["settings"] or {}
    commands = [*pins["task"].get("verify_commands", ()), *profile.get("verify_commands", ())]
    return list(dict.fromkeys(commands))


def spec_texts(policy: Policy, read: ReadFromRoot) -> list[str]:
    """The active spec's text for each of SPEC_FILES, empty where the file is missing."""
    if not policy.active_spec:
        return []
    texts = []
    for name in SPEC_FILES:
        data = read(f"{names.SPEC_FOLDER}/{policy.active_spec}/{name}") or b""
        texts.append(fingerprinted_text(unix_lines(data)).strip())
    return texts


def spec_pin(policy: Policy, read: ReadFromRoot) -> dict[str, str]:
    if not policy.active_spec:
        return {"id": NO_SPEC, "fingerprint": NO_SPEC}
    whole_spec = "\n\n".join(spec_texts(policy, read))
    return {"id": policy.active_spec, "fingerprint": sha256(whole_spec.encode()).hexdigest()}


def is_work(path: str) -> bool:
    """Whether a path is work, and not something that the task commands write after the eval."""
    return not path.startswith(layout.RUNS + "/") and path not in (names.TASKS, *layout.LATEST)


def changed_since_eval(
    run: RecordedRun, changed: Iterable[str], version: Callable[[str], str | None]
) -> list[str] | None:
    """The files that differ from what the last eval saw, or None if that eval did not pass.

    `changed` is the branch's net change now.
    """
    evals = run.events("eval-task")
    if not evals or evals[-1].get("status") != "passed":
        return None
    evaluated = evals[-1].get("evaluated")
    if not isinstance(evaluated, dict):
        return None
    added = {path for path in changed if is_work(path) and path not in evaluated}
    edited = {path for path in evaluated if version(path) != evaluated[path]}
    return sorted(added | edited)
