"""The hook that a project may require after each task."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from cco_action.policy import names
from cco_action.report.progress import Progress
from cco_action.runner.logs import tail
from cco_action.runner.processes import Supervisor
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import Recorder

MARKER = "[SYNC_OK]"
TIMEOUT_SECONDS = 60
_MAX_OUTPUT_BYTES = 16 * 1024 * 1024


def hook_path(root: Path, governance_root: str) -> Path:
    return root / os.path.expanduser(governance_root) / "hooks" / "after-task.sh"


def hook_problem(root: Path, governance_root: str | None) -> str | None:
    """Why the hook cannot be started, or None if it can."""
    if not governance_root:
        return f"{names.FABRIC_LINK} gives no governance_root."
    hook = hook_path(root, governance_root)
    if not hook.is_file() or not os.access(hook, os.X_OK):
        return f"The hook {governance_root}/hooks/{hook.name} is missing or not executable."
    return None


def run_hook(recorder: Recorder, summary: str) -> str | None:
    """Returns why the postflight failed, or None if it succeeded."""
    root = recorder.project.root
    governance_root = recorder.run.pins["postflight"]["governance_root"]
    hooks_root = _folder_for_hook(recorder.project, governance_root)
    problem = hook_problem(hooks_root, governance_root)
    if problem:
        return problem
    env = {"CCO_TASK_ID": recorder.task_id, "CCO_TASK_RUN_ID": recorder.run.id}
    status, output = _run([str(hook_path(hooks_root, governance_root)), summary], root, env)
    if status is None:
        return f"The hook took more than {TIMEOUT_SECONDS} seconds."
    if status != 0:
        return f"The hook ended with status {status}."
    if MARKER not in output:
        return "The hook did not print its marker of success."
    return None


def _folder_for_hook(project: Project, governance_root: str | None) -> Path:
    """A private clone has neither the project's neighbours nor its ignored files."""
    if hook_problem(project.root, governance_root):
        return project.home
    return project.root


def _run(argv: list[str], root: Path, env: Mapping[str, str]) -> tuple[int | None, str]:
    """The exit status, which is None after a timeout, and the standard output."""
    with tempfile.TemporaryDirectory(prefix="cco-") as logs, Supervisor(str(root), Progress()) as supervisor:

        def show_line(_log: object, line: str) -> None:
            # Scripts look for the marker in cco's output, so it must not show unless the hook succeeds.
            if MARKER not in line:
                supervisor.progress.activity(line)

        stdout, stderr = Path(logs, "out"), Path(logs, "err")
        supervisor.progress.stage("postflight")
        ended = supervisor.run(argv, TIMEOUT_SECONDS, stdout, stderr, env=env, on_line=show_line)
        return ended.status, tail(stdout, _MAX_OUTPUT_BYTES)
