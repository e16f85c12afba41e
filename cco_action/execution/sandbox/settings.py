"""Checking the settings that open the sandbox further: runner.readable, runner.writable and runner.env."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cco_action.errors import CcoError

_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_READABLE = "runner.readable (or --readable, or cco.readable)"
_WRITABLE = "runner.writable"


def readable_paths(entries: Sequence[str], guarded: Sequence[Path]) -> list[Path]:
    paths = []
    for entry in entries:
        path = _checked_path(_READABLE, entry, guarded)
        if not os.path.exists(path):
            raise _no_effect(_READABLE, entry, "does not exist", "Correct that entry, or remove it.")
        paths.append(path)
    return paths


def writable_paths(entries: Sequence[str], guarded: Sequence[Path]) -> list[Path]:
    """The paths of runner.writable. One that does not exist is made, as a folder."""
    paths = [_checked_path(_WRITABLE, entry, guarded) for entry in entries]
    for entry, path in zip(entries, paths, strict=True):
        if os.path.exists(path):
            continue
        if path.is_relative_to("/dev") and not path.is_relative_to("/dev/shm"):
            raise _no_effect(_WRITABLE, entry, "is no device here", "Correct that entry, or remove it.")
        try:
            path.mkdir(parents=True)
        except OSError as error:
            problem = f"cannot be made ({error.strerror})"
            raise _no_effect(_WRITABLE, entry, problem, "Make that folder, or remove the entry.") from error
    return paths


def check_variable_names(names: Sequence[str]) -> None:
    for name in names:
        if not _VARIABLE_NAME.fullmatch(name):
            fix = "Give only the name, such as DATABASE_URL, and set its value in your shell."
            raise _no_effect("runner.env (or --env, or cco.env)", name, "is not a variable's name", fix)


def _checked_path(setting: str, entry: str, guarded: Sequence[Path]) -> Path:
    expanded = os.path.expanduser(entry)
    if not os.path.isabs(expanded) or "\0" in expanded:
        fix = "Start it with / or ~/. For an ignored file of the project, use runner.carry."
        raise _no_effect(setting, entry, "is not an absolute path", fix)
    real = Path(os.path.realpath(expanded))
    for folder in guarded:
        if real.is_relative_to(folder):
            fix = "Remove that entry. For an ignored file of the project, use runner.carry."
            raise _no_effect(setting, entry, f"lies in {folder}, where an isolated run never goes", fix)
    return Path(expanded)


def _no_effect(setting: str, entry: str, problem: str, fix: str) -> CcoError:
    return CcoError("policy_invalid", f"{setting} has '{entry}', which {problem}.", fix)
