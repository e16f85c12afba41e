"""The job that the Action runs in: its variables, inputs and output files."""

import os
import sys
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.report import annotations
from cco_action.text import encode

TRUE_WORDS = ("true", "yes", "on", "1")


def variable(name: str) -> str:
    value = os.environ.get(name)
    if not value:
        raise CcoError(
            "bad_event",
            f"{name} is not set.",
            "Run `cco action` in a GitHub or Gitea Actions job; elsewhere use `cco check`.",
        )
    return value


def text_input(name: str) -> str:
    """An input of the Action. The runner sets INPUT_TASK-ID. A shell cannot, so INPUT_TASK_ID is read too."""
    key = f"INPUT_{name.upper()}"
    value = os.environ.get(key) or os.environ.get(key.replace("-", "_"), "")
    return value.strip()


def flag_input(name: str, default: bool) -> bool:
    word = text_input(name).lower()
    if not word:
        return default
    if word in TRUE_WORDS:
        return True
    if word in ("false", "no", "off", "0"):
        return False
    raise CcoError("usage", f"The input {name} is '{word}'.", "Set it to true or false.")


def log(text: str) -> None:
    """Print text that the runner must not read as workflow commands."""
    end_marker = _unguessable_word()
    sys.stdout.write(f"::stop-commands::{end_marker}\n{text}::{end_marker}::\n")


def warn(message: str) -> None:
    sys.stdout.write(annotations.command("warning", message, title="cco"))


def set_outputs(outputs: dict[str, str]) -> None:
    _append("GITHUB_OUTPUT", "".join(_output_entry(key, value) for key, value in outputs.items()))


def _output_entry(key: str, value: str) -> str:
    if value.isprintable():
        return f"{key}={value}\n"
    end_marker = _unguessable_word()
    return f"{key}<<{end_marker}\n{value}\n{end_marker}\n"


def _unguessable_word() -> str:
    return os.urandom(16).hex()


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable_name: str, text: str) -> None:
    """Add to the file that the variable names, if it is set."""
    path = os.environ.get(variable_name)
    if path:
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)


def workspace_file(name: str) -> Path:
    """The path of a file to write in the workspace. Links are followed first, since a branch may have put one there."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    path = (workspace / name).parent.resolve() / Path(name).name
    if not path.parent.is_relative_to(workspace):
        raise CcoError("usage", f"{name} is outside the workspace.", "Give a path relative to the workspace.")
    return path


def save(name: str, text: str) -> None:
    write_atomic(workspace_file(name), encode(text), 0o644)
