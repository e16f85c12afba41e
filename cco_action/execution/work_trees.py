"""Paths that lead into one of the repository's work trees. A command that followed one would test the wrong files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.git import worktree
from cco_action.git.repo import Repo


class WorkTrees(NamedTuple):
    """The folders of a repository's work trees."""

    own: Path  # where the user started cco
    others: Sequence[Path]

    @classmethod
    def of(cls, repo: Repo) -> "WorkTrees":
        own = Path(repo.work_tree).resolve()
        return cls(own, [tree for tree in worktree.all_work_trees(repo.git) if tree != own])

    def locate(self, text: str) -> tuple[Path, Path] | None:
        """The work tree that holds an absolute path, and the path from its root. One work tree may lie in another."""
        if not os.path.isabs(text):
            return None
        path = Path(os.path.normpath(text))
        found = None
        # A tree may be named through a link. But a link inside it, such as .venv/bin/python, is not followed.
        for folder in reversed((path, *path.parents)):
            real = Path(os.path.realpath(folder))
            if real == self.own or real in self.others:
                found = real, path.relative_to(folder)
        return found

    def is_in_another(self, text: str) -> bool:
        found = self.locate(text)
        return found is not None and found[0] != self.own


class Redirection(NamedTuple):
    """Turns a path in any work tree into the same path in the clone."""

    work_trees: WorkTrees
    files: Path  # the clone's work tree
    root: Path  # where programs see it

    def path(self, text: str) -> str:
        """The clone's path for a path in a work tree.

        Other text stays, and so does what only another work tree has, such as its environment.
        """
        found = self.work_trees.locate(text)
        if not found:
            return text
        tree, inside = found
        if tree != self.work_trees.own and not os.path.lexists(self.files / inside):
            return text
        return str(self.root / inside)

    def variables(self, variables: Mapping[str, str]) -> dict[str, str]:
        """The variables with each path redirected, as in PATH, PYTHONPATH, NODE_PATH and VIRTUAL_ENV."""
        return {
            name: os.pathsep.join(map(self.path, value.split(os.pathsep)))
            for name, value in variables.items()
        }
