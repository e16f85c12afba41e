"""Verify commands: which may run, and running them with no shell."""

import contextlib
import functools
import os
import re
import shlex
import shutil
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.policy.model import Policy
from cco_action.runner.logs import tail
from cco_action.runner.processes import Supervisor, status_text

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

# An escaped character, or text in single or double quotes.
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
# An operator or an expansion. "#" and "~" count only at the start of a word.
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*\n\0]|(?<!\S)[#~]")
_ASSIGNMENT = re.compile(r"\w+=")
_KEPT_OUTPUT_BYTES = 8000
_KEPT_OUTPUT_LINES = 40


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
        subject = f"The verify command '{self.command}'"
        if self.status is None:
            return f"{subject} took more than runner.verify_timeout_seconds."
        if self.passed:
            return f"{subject} passed."
        return f"{subject} failed with {status_text(self.status)}."


def split(command: str) -> list[str]:
    """A command's words. Raises CcoError if it would need a shell."""
    command = command.strip()  # a YAML block ends in a newline
    if _ASSIGNMENT.match(command):
        fix = "Start it with env. In a contract or a task, that needs its first words in command_allowlist."
        raise _rejected(command, "sets a variable, and no shell runs it", fix)
    syntax = _SHELL_SYNTAX.search(_QUOTED.sub("_", command))
    if syntax:
        fix = (
            "Write one entry for each command, or quote the text. For more, use a script; "
            "in a contract or a task, add it to command_allowlist."
        )
        raise _rejected(command, f"has the shell syntax {syntax[0]!r}, and no shell runs it", fix)
    try:
        return shlex.split(command)
    except ValueError:
        raise _rejected(command, "has an unclosed quote", "Close it.") from None


def check_allowed(commands: Sequence[str], policy: Policy, typed: Collection[str] = ()) -> None:
    """A command that the user has `typed` needs no allowlist entry."""
    prefixes = _allowed_prefixes(policy)
    for command in commands:
        argv = split(command)
        if command not in typed and not any(argv[: len(prefix)] == prefix for prefix in prefixes):
            fix = "Add it, or its first words, to command_allowlist in .cco.yaml, and push that to the default branch first."
            raise _rejected(command, "starts with no allowlist entry", fix)


def require_programs(commands: Sequence[str], root: str, search_path: str | None = None) -> None:
    """Refuse a program given as a bare name that is not on PATH, as seen from the folder `root`.

    One given by its path is left alone, since the agent may be about to write it.
    """
    folders = os.get_exec_path() if search_path is None else search_path.split(os.pathsep)
    from_root = os.pathsep.join(os.path.join(root, folder) for folder in folders)
    for command in commands:
        program = split(command)[0]
        if "/" not in program and not shutil.which(program, path=from_root):
            fix = (
                "Install it, activate its virtual environment, or give its path, "
                f"such as .venv/bin/{program} or ./{program}."
            )
            raise _rejected(command, f"needs the program '{program}', which is not on PATH", fix)


def run_all(commands: Sequence[str], policy: Policy, supervisor: Supervisor, logs: Path) -> list[Result]:
    """Stops at the first that fails. The commands must have passed `check_allowed`."""
    results = []
    for number, command in enumerate(commands, 1):
        supervisor.progress.stage("verify", command)
        log = logs / f"verify-{number}.log"
        ended = supervisor.run(split(command), policy.runner.verify_timeout_seconds, stdout=log, stderr=log)
        last_lines = tail(log, _KEPT_OUTPUT_BYTES).splitlines()[-_KEPT_OUTPUT_LINES:]
        results.append(Result(command, ended.status, ended.seconds, "\n".join(last_lines)))
        if ended.status != 0:
            _show_failure(last_lines, supervisor)
            break
    return results


def _show_failure(lines: Sequence[str], supervisor: Supervisor) -> None:
    """On cco's stderr, the heading of a Python traceback reads as a crash of cco. The log has it."""
    for line in lines:
        if "Traceback (most recent call last)" not in line:
            supervisor.progress.activity(line)


def _allowed_prefixes(policy: Policy) -> list[list[str]]:
    """An entry that is blank, or has an unclosed quote, allows nothing."""
    prefixes = list(_built_in_prefixes())
    for entry in policy.config.get("command_allowlist", default=()):
        with contextlib.suppress(ValueError):
            prefixes.append(shlex.split(entry))
    return [words for words in prefixes if words]


@functools.cache
def _built_in_prefixes() -> Sequence[list[str]]:
    return [entry.split() for entry in ALLOWLIST]  # none has a quote


def _rejected(command: str, problem: str, fix: str) -> CcoError:
    return CcoError("verify_command_rejected", f"The verify command '{command}' {problem}.", fix)
