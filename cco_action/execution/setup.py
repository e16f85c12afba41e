"""The commands of runner.setup, or of --setup."""

from pathlib import Path

from cco_action.errors import CcoError
from cco_action.execution import logs
from cco_action.execution.commands import split
from cco_action.execution.processes import Supervisor, status_text
from cco_action.execution.sandbox.access import FOR_SETUP
from cco_action.policy.runner_settings import RunnerSettings

SANDBOX_OPTIONS = (
    "If the sandbox was in the way, give --readable PATH, --env NAME, --network or --no-sandbox."
)
_SHOWN_OUTPUT_BYTES = 600


class SetupFailed(CcoError):
    """A setup command failed, or ran out of time."""

    def __init__(self, command: str, problem: str, is_sandboxed: bool) -> None:
        fix = "Correct that command, in --setup or in runner.setup on the default branch, or give it what it needs."
        if is_sandboxed:
            fix += f" {SANDBOX_OPTIONS}"
        super().__init__("setup_failed", f"The setup command '{command}' {problem}", fix)


def check_commands(settings: RunnerSettings) -> None:
    for command in settings.setup:
        try:
            split(command)
        except CcoError as error:
            cause = error.cause.replace("command", "setup command", 1)
            fix = "Write one entry for each command, and set variables with env. For more, use a script."
            raise CcoError("setup_failed", cause, fix) from None


def run_all(settings: RunnerSettings, supervisor: Supervisor, log: Path, is_sandboxed: bool) -> None:
    for command in filter(str.strip, settings.setup):
        supervisor.progress.stage("setup", command)
        ended = supervisor.run(split(command), settings.verify_timeout_seconds, log, log, access=FOR_SETUP)
        if ended.status is None:
            raise SetupFailed(command, "took more than runner.verify_timeout_seconds.", is_sandboxed)
        if ended.status != 0:
            output = " ".join(logs.tail(log, _SHOWN_OUTPUT_BYTES).split()) or "It printed nothing."
            raise SetupFailed(command, f"failed with {status_text(ended.status)}. {output}", is_sandboxed)
