"""The job that the Action runs in: its variables, inputs and output files."""

import os
import sys
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.report import annotations


def variable(name: str) -> str:
    value = os.environ.get(name)
    if not value:
        raise CcoError(
            "bad_event",
            f"{name} is not set.",
            "Run `cco action` in a GitHub Actions job; elsewhere use `cco check`.",
        )
    return value


def text_input(name: str) -> str:
    """The runner keeps the hyphens of an input's name, which a shell in between could not."""
    key = f"INPUT_{name.upper()}"
    return (os.environ.get(key) or os.environ.get(key.replace("-", "_"), "")).strip()


def flag_input(name: str, default: bool) -> bool:
    word = text_input(name).lower()
    if word not in ("", "true", "false", "yes", "no", "on", "off", "1", "0"):
        raise CcoError("usage", f"The input {name} is '{word}'.", "Set it to true or false.")
    return word in ("true", "yes", "on", "1") if word else default


def log(text: str) -> None:
    """Text that the runner must not read as commands."""
    token = os.urandom(16).hex()
    sys.stdout.write(f"::stop-commands::{token}\n{text}::{token}::\n")


def warn(message: str) -> None:
    sys.stdout.write(annotations.command("warning", message, title="cco"))


def set_outputs(outputs: dict[str, str]) -> None:
    end = os.urandom(16).hex()
    lines = (
        f"{key}={value}\n" if value.isprintable() else f"{key}<<{end}\n{value}\n{end}\n"
        for key, value in outputs.items()
    )
    _append("GITHUB_OUTPUT", "".join(lines))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(name: str, text: str) -> None:
    if os.environ.get(name):
        with open(os.environ[name], "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)


def workspace_file(name: str) -> Path:
    """A checked-out branch may have put a link on the way, so look where the name really leads."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    path = (workspace / name).parent.resolve() / Path(name).name
    if not path.parent.is_relative_to(workspace):
        raise CcoError("usage", f"{name} is outside the workspace.", "Give a path relative to the workspace.")
    return path


def save(name: str, text: str) -> None:
    write_atomic(workspace_file(name), text.encode(), 0o644)
