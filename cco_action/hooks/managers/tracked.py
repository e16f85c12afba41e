"""A core.hooksPath in the work tree, such as .githooks, or the .husky of husky 5 to 8."""

import os
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.escape import shell_word
from cco_action.git.repo import Repo
from cco_action.hooks import shared_line
from cco_action.hooks.managers import Installed
from cco_action.hooks.probe import Probe


def is_active(repo: Repo, usual: Path) -> bool:
    return shared_line.is_committable(repo, usual.parent)


def is_expected(repo: Repo) -> bool:
    return False


def join(repo: Repo, usual: Path) -> Installed:
    if usual.exists() and not os.access(usual, os.X_OK):
        raise CcoError(
            "install_failed",
            f"{usual} is not executable, so git would pass over a line in it.",
            f"If that hook should run: chmod +x {shell_word(str(usual))} && cco install pre-commit",
        )
    note = f"Commit {usual} on the default branch. Its new line does nothing in a clone without cco's hook."
    return Installed(shared_line.add(repo, usual), [note])


def leave(repo: Repo, usual: Path) -> list[Path]:
    if not is_active(repo, usual):
        return []
    return shared_line.remove(repo, usual)


def probe(repo: Repo, usual: Path) -> Probe | None:
    return shared_line.probe(repo, usual, usual)


def calls_cco(repo: Repo, usual: Path) -> bool:
    return shared_line.calls_cco(repo, usual)
