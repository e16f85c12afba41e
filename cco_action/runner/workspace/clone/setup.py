"""The commands of runner.setup."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from cco_action.content.dependencies.files import is_manifest
from cco_action.errors import CcoError
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner import logs, verify
from cco_action.runner.processes import Supervisor, status_text

# These decide what gets installed too, though the gate reads no dependencies from them.
_OTHER_MANIFESTS = (
    "setup.py", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "bun.lockb",
    "go.sum", "Gemfile", "composer.json", "environment.yml",
)  # fmt: skip
_SHOWN_OUTPUT_BYTES = 600


class SetupFailed(CcoError):
    def __init__(self, command: str, problem: str) -> None:
        fix = "Correct runner.setup in .cco.yaml on the default branch, or what the command needs."
        super().__init__("setup_failed", f"The runner.setup command '{command}' {problem}", fix)


def check_commands(settings: RunnerSettings) -> None:
    """They run with no shell, as verify commands do."""
    for command in settings.setup:
        try:
            verify.split(command)
        except CcoError as error:
            cause = error.cause.replace("verify command", "runner.setup command", 1)
            fix = "Write one entry for each command, and set variables with env. For more, use a script."
            raise CcoError("setup_failed", cause, fix) from None


def changes_a_manifest(paths: Iterable[str]) -> bool:
    return any(
        is_manifest(path) or path.endswith(".lock") or posixpath.basename(path) in _OTHER_MANIFESTS
        for path in paths
    )


def run_all(settings: RunnerSettings, supervisor: Supervisor, log: Path) -> None:
    for command in filter(str.strip, settings.setup):
        supervisor.progress.stage("setup", command)
        ended = supervisor.run(verify.split(command), settings.verify_timeout_seconds, stdout=log, stderr=log)
        if ended.status is None:
            raise SetupFailed(command, "took more than runner.verify_timeout_seconds.")
        if ended.status != 0:
            output = " ".join(logs.tail(log, _SHOWN_OUTPUT_BYTES).split()) or "It printed nothing."
            raise SetupFailed(command, f"failed with {status_text(ended.status)}. {output} (See {log}.)")
