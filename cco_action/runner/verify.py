"""Verify commands: which may run, and running them with no shell."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.policy.model import Policy
from cco_action.runner.processes import Supervisor, status_text

_PYTHON_TOOLS = (
    "pytest",
    "ruff check",
    "ruff format --check",
    "mypy",
    "flake8",
    "pylint",
    "pyright",
    "black --check",
)
ALLOWLIST = (
    *(f"{start}{tool}" for start in ("", "python -m ", "python3 -m ", "uv run ", "poetry run ") for tool in _PYTHON_TOOLS),
    "python -m unittest", "python3 -m unittest",
    *(f"{tool} {script}" for tool in ("npm", "pnpm", "yarn") for script in ("test", "run test", "run lint")),
    "node --test", "cargo test", "cargo check", "cargo clippy", "cargo fmt --check", "go test", "go vet",
    "make test", "make lint", "git diff --check",
)  # fmt: skip
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*\n\0]|(?<!\S)[#~]")


class Result(NamedTuple):
    command: str
    status: int | None  # None when it ran out of time
    seconds: float
    output: str  # the end of it

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def summary(self) -> str:
        how = (
            "passed"
            if self.passed
            else "took more than runner.verify_timeout_seconds"
            if self.status is None
            else f"failed with {status_text(self.status)}"
        )
        return f"The verify command '{self.command}' {how}."


def _rejected(command: str, problem: str, fix: str) -> CcoError:
    return CcoError("verify_command_rejected", f"The verify command '{command}' {problem}.", fix)


def split(command: str) -> list[str]:
    command = command.strip()  # a YAML block ends in a newline
    if re.match(r"\w+=", command):
        fix = "Start it with env, and add its first words to command_allowlist."
        raise _rejected(command, "sets a variable, and no shell runs it", fix)
    found = _SHELL_SYNTAX.search(_QUOTED.sub("_", command))
    if found:
        fix = "Write one entry for each command, or quote the text. For more, use a script and add it to command_allowlist."
        raise _rejected(command, f"has the shell syntax {found[0]!r}, and no shell runs it", fix)
    try:
        return shlex.split(command)
    except ValueError:
        raise _rejected(command, "has an unclosed quote", "Close it.") from None


def check_allowed(commands: Sequence[str], policy: Policy) -> None:
    prefixes = [
        prefix
        for entry in (*ALLOWLIST, *policy.config.get("command_allowlist", default=()))
        if (prefix := _words(entry))
    ]
    for command in commands:
        argv = split(command)
        if not any(argv[: len(prefix)] == prefix for prefix in prefixes):
            fix = "Add it, or its first words, to command_allowlist in .cco.yaml, and push that to the default branch first."
            raise _rejected(command, "starts with no allowlist entry", fix)


def _words(entry: str) -> list[str]:
    try:
        return shlex.split(entry)
    except ValueError:
        return []


def run_all(commands: Sequence[str], policy: Policy, supervisor: Supervisor, logs: Path) -> list[Result]:
    """Stops at the first that fails. The commands have passed `check_allowed`."""
    results = []
    for number, command in enumerate(commands, 1):
        supervisor.progress.stage("verify", command)
        log = logs / f"verify-{number}.log"
        ended = supervisor.run(split(command), policy.runner.verify_timeout_seconds, log, log)
        results.append(
            Result(command, ended.status, ended.seconds, "\n".join(tail(log, 8000).splitlines()[-40:]))
        )
        if ended.status != 0:
            for line in results[-1].output.splitlines():
                supervisor.progress.activity(line)
            break
    return results


def tail(log: Path, size: int) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return file.read().decode(errors="replace")
