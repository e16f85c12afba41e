"""The hook that a project may require after each task."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from cco_action.execution.logs import tail
from cco_action.execution.processes import Supervisor
from cco_action.execution.sandbox.access import FOR_TESTS, Access
from cco_action.policy import names
from cco_action.report.progress import Progress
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
    """Run the hook. Returns why it failed, or None if it succeeded."""
    project = recorder.project
    governance_root = recorder.run.pins["postflight"]["governance_root"]
    hooks_root = _folder_for_hook(project, governance_root)
    problem = hook_problem(hooks_root, governance_root)
    if problem:
        return problem
    hook = hook_path(hooks_root, governance_root)
    env = {"CCO_TASK_ID": recorder.task_id, "CCO_TASK_RUN_ID": recorder.run.id}
    if project.clone_supervisor:
        hook, access = _as_seen_in_the_clone(project, hook, project.clone_supervisor)
        status, output = _run([str(hook), summary], project.clone_supervisor, env, access)
    else:
        with Supervisor(str(project.root), Progress()) as supervisor:
            status, output = _run([str(hook), summary], supervisor, env, FOR_TESTS)
    if status is None:
        return f"The hook took more than {TIMEOUT_SECONDS} seconds."
    if status != 0:
        return f"The hook ended with status {status}."
    if MARKER not in output:
        return "The hook did not print its marker of success."
    return None


def _folder_for_hook(project: Project, governance_root: str | None) -> Path:
    """The root to find the hook from: the user's work tree if a private clone lacks it.

    A clone has neither the project's neighbours nor its ignored files.
    """
    if hook_problem(project.root, governance_root):
        return project.home
    return project.root


def _as_seen_in_the_clone(project: Project, hook: Path, supervisor: Supervisor) -> tuple[Path, Access]:
    """The hook's path in an isolated run, and what it may reach.

    It can run the agent's code, so it is sandboxed like verify. One outside the project may write to its own folder and
    use the network, since it exists to store things.
    """
    governance_root = hook.parents[1].resolve()
    below_the_root = hook.relative_to(hook.parents[1])
    for top in (project.root, project.home):
        if governance_root.is_relative_to(top):
            inside = governance_root.relative_to(top) / below_the_root
            if (project.root / inside).parents[1].is_dir():
                if not (project.root / inside).exists():  # git ignores it
                    shutil.copytree(hook.parent, (project.root / inside).parent, dirs_exist_ok=True)
                return supervisor.folder / inside, FOR_TESTS
    return governance_root / below_the_root, Access(network=True, writable=[governance_root])


def _run(
    argv: list[str], supervisor: Supervisor, env: Mapping[str, str], access: Access
) -> tuple[int | None, str]:
    """The exit status, which is None after a timeout, and the standard output."""
    with tempfile.TemporaryDirectory(prefix="cco-") as logs:

        def show_line(_log: object, line: str) -> None:
            # Scripts look for the marker in cco's output, so it must not show unless the hook succeeds.
            if MARKER not in line:
                supervisor.progress.activity(line)

        stdout, stderr = Path(logs, "out"), Path(logs, "err")
        supervisor.progress.stage("postflight")
        ended = supervisor.run(
            argv, TIMEOUT_SECONDS, stdout, stderr, env=env, on_line=show_line, access=access
        )
        return ended.status, tail(stdout, _MAX_OUTPUT_BYTES)
