"""The programs that own a project's pre-commit hook, one module each."""

from pathlib import Path
from typing import NamedTuple, Protocol

from cco_action.git.repo import Repo
from cco_action.hooks.probe import Probe


class InstalledHook(NamedTuple):
    """The files that an install wrote, and notes for the user."""

    paths: list[Path]
    notes: list[str]


class Manager(Protocol):
    """What each module offers. `usual` is the file that git runs."""

    def is_active(self, repo: Repo, usual: Path) -> bool:
        """Whether `usual` is this manager's."""

    def is_expected(self, repo: Repo) -> bool:
        """Whether the project is set up for it, so that installing it later would displace cco's script."""

    def join(self, repo: Repo, usual: Path) -> InstalledHook: ...

    def leave(self, repo: Repo, usual: Path) -> list[Path]:
        """Undo what `join` did to the work tree."""

    def probe(self, repo: Repo, usual: Path) -> Probe | None:
        """A trial that runs none of the project's other hooks, if there is one."""

    def calls_cco(self, repo: Repo, usual: Path) -> bool:
        """Whether it is active and its settings name cco."""
