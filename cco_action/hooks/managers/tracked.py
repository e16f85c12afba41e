"""A core.hooksPath in the work tree, such as .githooks, or the .husky of husky 5 to 8."""

import os
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.escape import shell_word
from cco_action.git.repo import Repo
from cco_action.hooks import script, shared_line
from cco_action.hooks.managers import InstalledHook
from cco_action.hooks.probe import Probe


def is_active(repo: Repo, usual: Path) -> bool:
    return shared_line.is_committable(repo, usual.parent)


def is_expected(repo: Repo) -> bool:
    return False


def join(repo: Repo, usual: Path) -> InstalledHook:
    if usual.exists() and not os.access(usual, os.X_OK):
        raise CcoError(
            "install_failed",
            f"{usual} is not executable, so git would pass over a line in it.",
            f"If that hook should run: chmod +x {shell_word(str(usual))} && cco install pre-commit",
        )
    if script.is_ours(usual):
        return _keep_copy(usual)
    note = f"Commit {usual} on the default branch. Its new line does nothing in a clone without cco's hook."
    return InstalledHook(shared_line.add(repo, usual), [note])


def leave(repo: Repo, usual: Path) -> list[Path]:
    if not is_active(repo, usual):
        return []
    return shared_line.remove(repo, usual)


def probe(repo: Repo, usual: Path) -> Probe | None:
    return shared_line.probe(repo, usual, usual)


def calls_cco(repo: Repo, usual: Path) -> bool:
    return shared_line.calls_cco(repo, usual)


def _keep_copy(usual: Path) -> InstalledHook:
    """Accept a copy of cco's script that someone put here by hand. A line in it would run cco twice."""
    if not script.can_start(usual):
        raise CcoError(
            "install_failed",
            f"{usual} is a copy of cco's script, and it cannot start cco.",
            "Put cco on PATH, or replace the copy: cco uninstall pre-commit && cco install pre-commit",
        )
    return InstalledHook([usual], ["It is a copy of cco's script, and stays as it is."])
