"""What a run is held to: its task, its eval profile, the active spec, and the files that it evaluated."""

from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from typing import Any

from cco_action.evidence import layout
from cco_action.evidence.ledger import Run, unix_lines
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Task

SPEC_FILES = ("spec.md", "acceptance.md", "non-goals.md")
NO_SPEC = "none"

Read = Callable[[str], bytes | None]


def task_pins(policy: Policy, task: Task) -> dict[str, Any]:
    route = policy.route(task.type)
    name = route.eval_profile if route else None
    return {
        "task": {key: value for key, value in task.record.items() if key != "status"},
        "eval_profile": {"name": name, "settings": policy.eval_profile(name)},
    }


def changed_pins(run: Run, policy: Policy, task: Task) -> list[str]:
    return [
        key.replace("_", " ") for key, value in task_pins(policy, task).items() if run.pins.get(key) != value
    ]


def verify_commands(pins: Mapping[str, Any]) -> list[str]:
    """The task's, then its eval profile's."""
    both = (pins["task"], pins["eval_profile"]["settings"] or {})
    return list(dict.fromkeys(command for each in both for command in each.get("verify_commands", ())))


def spec_texts(policy: Policy, read: Read) -> list[str]:
    files = (
        read(f"{names.SPEC_FOLDER}/{policy.active_spec}/{name}") for name in SPEC_FILES if policy.active_spec
    )
    return [unix_lines(data or b"").decode("utf-8-sig", "replace").strip() for data in files]


def spec_pin(policy: Policy, read: Read) -> dict[str, str]:
    if not policy.active_spec:
        return {"id": NO_SPEC, "fingerprint": NO_SPEC}
    return {
        "id": policy.active_spec,
        "fingerprint": sha256("\n\n".join(spec_texts(policy, read)).encode()).hexdigest(),
    }


def is_work(path: str) -> bool:
    """As opposed to what the task commands write, which changes after the eval."""
    return not path.startswith(layout.RUNS + "/") and path not in (names.TASKS, *layout.LATEST)


def changed_since_eval(
    run: Run, changed: Iterable[str], version: Callable[[str], str | None]
) -> list[str] | None:
    """`changed` is the branch's net change now. None if the run's last eval did not pass."""
    evals = run.events("eval-task")
    evaluated = evals[-1].get("evaluated") if evals and evals[-1].get("status") == "passed" else None
    if not isinstance(evaluated, dict):
        return None
    added = {path for path in changed if is_work(path)} - evaluated.keys()
    return sorted(added | {path for path, was in evaluated.items() if version(path) != was})
