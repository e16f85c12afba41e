"""The hook that a project may require after each task."""

import os
import tempfile
from pathlib import Path

from cco_action.policy import names
from cco_action.report.progress import Progress
from cco_action.runner.processes import Supervisor
from cco_action.runner.verify import tail
from cco_action.tasks.record import Recorder

MARKER = "[SYNC_OK]"
TIMEOUT_SECONDS = 60


def hook_path(root: Path, governance_root: str) -> Path:
    return root / os.path.expanduser(governance_root) / "hooks" / "after-task.sh"


def hook_problem(root: Path, governance_root: str | None) -> str | None:
    if not governance_root:
        return f"{names.FABRIC_LINK} gives no governance_root."
    hook = hook_path(root, governance_root)
    if not hook.is_file() or not os.access(hook, os.X_OK):
        return f"The hook {governance_root}/hooks/{hook.name} is missing or not executable."
    return None


def run_hook(recorder: Recorder, summary: str) -> str | None:
    """Why the postflight did not succeed, if it did not."""
    root, governance_root = recorder.project.root, recorder.run.pins["postflight"]["governance_root"]
    problem = hook_problem(root, governance_root)
    if problem:
        return problem
    with tempfile.TemporaryDirectory(prefix="cco-") as logs, Supervisor(str(root), Progress()) as supervisor:
        out, err = Path(logs, "out"), Path(logs, "err")
        supervisor.progress.stage("postflight")
        ended = supervisor.run(
            [str(hook_path(root, governance_root)), summary], TIMEOUT_SECONDS, out, err,
            env={"CCO_TASK_ID": recorder.task_id, "CCO_TASK_RUN_ID": recorder.run.id},
            on_line=lambda log, line: supervisor.progress.activity(line) if MARKER not in line else None,
        )  # fmt: skip
        if ended.status != 0:
            return (
                f"The hook ended with status {ended.status}."
                if ended.status
                else f"The hook took more than {TIMEOUT_SECONDS} seconds."
            )
        return (
            None if MARKER in tail(out, 16 * 1024 * 1024) else "The hook did not print its marker of success."
        )
