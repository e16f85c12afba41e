"""Verify commands: which may run, and running them with no shell."""

import contextlib
import functools
import shlex
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from cco_action.execution.commands import RejectedCommand, split
from cco_action.execution.logs import tail
from cco_action.execution.processes import Supervisor, status_text
from cco_action.policy.model import Policy

_PYTHON_LAUNCHERS = (
    "", "python -m ", "python3 -m ", ".venv/bin/", ".venv/bin/python -m ",
    "uv run ", "uv run python -m ", "poetry run ", "poetry run python -m ", "pdm run ", "pipenv run ",
)  # fmt: skip
_PYTHON_TOOLS = (
    "pytest", "unittest", "tox", "nox", "ruff check", "ruff format --check", "mypy", "flake8", "pylint",
    "pyright", "black --check",
)  # fmt: skip
_PACKAGE_MANAGERS = ("npm ", "pnpm ", "yarn ", "bun ")
_PACKAGE_SCRIPTS = ("test", "run test", "run lint", "run typecheck", "run check")
_NODE_LAUNCHERS = ("", "npx ", "pnpm ", "pnpm exec ", "yarn ", "bunx ", "node_modules/.bin/")
_NODE_TOOLS = ("jest", "vitest", "mocha", "playwright test", "tsc", "eslint", "prettier --check")
_MAVEN = ("mvn ", "./mvnw ", "mvn -q ", "./mvnw -q ", "mvn -B ", "./mvnw -B ")
_GRADLE = ("gradle ", "./gradlew ")
ALLOWLIST = (
    *map("".join, product(_PYTHON_LAUNCHERS, _PYTHON_TOOLS)),
    "hatch test", "python manage.py test", "python3 manage.py test",
    *map("".join, product(_PACKAGE_MANAGERS, _PACKAGE_SCRIPTS)),
    *map("".join, product(_NODE_LAUNCHERS, _NODE_TOOLS)),
    "node --test", "deno test", "deno check", "deno lint",
    "cargo test", "cargo nextest run", "cargo build", "cargo check", "cargo clippy", "cargo fmt --check",
    "go test", "go vet", "go build", "golangci-lint run",
    *map("".join, product(_MAVEN, ("test", "verify"))),
    *map("".join, product(_GRADLE, ("test", "check"))),
    "make test", "make lint", "git diff --check",
)  # fmt: skip

_KEPT_OUTPUT_BYTES = 8000
_KEPT_OUTPUT_LINES = 40


class VerifyResult(NamedTuple):
    """How one verify command ended."""

    command: str
    status: int | None  # None when it ran out of time
    seconds: float
    output: str  # the end of it
    failed_at_start: bool | None = None  # None if it was not tried there

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def summary(self) -> str:
        subject = f"The verify command '{self.command}'"
        if self.status is None:
            return f"{subject} took more than runner.verify_timeout_seconds."
        if self.passed:
            return f"{subject} passed."
        return f"{subject} failed with {status_text(self.status)}."


def check_allowed(commands: Sequence[str], policy: Policy, typed: Collection[str] = ()) -> None:
    """Refuse a command that starts with no allowlist entry, unless the user has `typed` it."""
    prefixes = _allowed_prefixes(policy)
    for command in commands:
        argv = split(command)
        if command not in typed and not any(argv[: len(prefix)] == prefix for prefix in prefixes):
            fix = "Add it, or its first words, to command_allowlist in .cco.yaml, and push that to the default branch first."
            raise RejectedCommand(command, "starts with no allowlist entry", fix)


def run_all(
    commands: Sequence[str], policy: Policy, supervisor: Supervisor, logs: Path
) -> list[VerifyResult]:
    """Run the commands until one fails. They must have passed `check_allowed`."""
    results = []
    for number, command in enumerate(commands, 1):
        supervisor.progress.stage("verify", command)
        log = logs / f"verify-{number}.log"
        ended = supervisor.run(split(command), policy.runner.verify_timeout_seconds, stdout=log, stderr=log)
        last_lines = tail(log, _KEPT_OUTPUT_BYTES).splitlines()[-_KEPT_OUTPUT_LINES:]
        results.append(VerifyResult(command, ended.status, ended.seconds, "\n".join(last_lines)))
        if ended.status != 0:
            _show_failure(last_lines, supervisor)
            break
    return results


def fails_at_the_start(commands: Sequence[str], policy: Policy, supervisor: Supervisor, log: Path) -> bool:
    """Whether the last command fails too. The others run first, since they may build what it needs."""
    status = None
    for command in commands:
        supervisor.progress.stage("verify the start", command)
        status = supervisor.run(split(command), policy.runner.verify_timeout_seconds, log, log).status
    return status != 0


def _show_failure(lines: Sequence[str], supervisor: Supervisor) -> None:
    """Show a failed command's last lines. A traceback's heading is left out: it would read as a crash of cco."""
    for line in lines:
        if "Traceback (most recent call last)" not in line:
            supervisor.progress.activity(line)


def _allowed_prefixes(policy: Policy) -> list[list[str]]:
    """The words of each allowlist entry. One that is blank, or has an unclosed quote, allows nothing."""
    prefixes = list(_built_in_prefixes())
    for entry in policy.config.get("command_allowlist", default=()):
        with contextlib.suppress(ValueError):
            prefixes.append(shlex.split(entry))
    return [words for words in prefixes if words]


@functools.cache
def _built_in_prefixes() -> Sequence[list[str]]:
    return [entry.split() for entry in ALLOWLIST]  # none has a quote
