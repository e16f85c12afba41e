"""The folders that a run watches, and what each path in them is."""

import os
import re
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from cco_action.git.shadow import GitDir
from cco_action.text import decode


class Zone(Enum):
    TREE = "a file of the work tree"
    CONTROL = "config, hooks, and whatever else in a git directory is not known to be harmless"
    REFS = "ref storage, which work trees share; judged by what git reads from it"
    PRIVATE = "HEAD, the index and git's notes to itself; also judged by what git reads"
    STORE = "objects: new ones are harmless, and old ones must not get lost"
    FOREIGN = "another work tree's, or another program's"


_ZONES = (
    (Zone.CONTROL, r"objects/info/(http-)?alternates"),
    (Zone.STORE, r"(modules/.+/)?(objects|lfs|annex)(/.*)?"),
    (Zone.FOREIGN, r"(worktrees|cco|fsmonitor--daemon[^/]*|cursor|gk|gitbutler)(/.*)?"),
    (
        Zone.REFS,
        r"(refs|reftable|logs/refs|rr-cache)(/.*)?|logs|info/refs|(packed-refs|shallow|gc|maintenance)(\.[\w.]+)?",
    ),
    (
        Zone.PRIVATE,
        r"(logs/)?HEAD|index|sharedindex\.\w+|(FETCH|ORIG)_HEAD|AUTO_MERGE|(COMMIT|TAG)_EDITMSG|[^/]+\.lock|\.DS_Store",
    ),
)
_SHARED = re.compile(
    r"(config|hooks|info|description|objects|lfs|annex|refs|reftable|logs/refs|packed-refs|shallow)(/.*)?|logs"
)


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


class Layout(NamedTuple):
    work_tree: str
    git_dirs: list[GitDir]  # the repository's, then its submodules'

    @property
    def top(self) -> GitDir:
        return self.git_dirs[0]

    @property
    def roots(self) -> list[str]:
        folders = {self.work_tree, *(folder for each in self.git_dirs for folder in (each.own, each.common))}
        return sorted(
            each for each in folders if not any(is_inside(each, other) for other in folders - {each})
        )

    def owner(self, path: str) -> GitDir | None:
        inside = [each for each in self.git_dirs if is_inside(path, each.own)]
        if inside:
            return max(inside, key=lambda each: len(each.own))
        return next((each for each in self.git_dirs if is_inside(path, each.common)), None)

    def place(self, path: str) -> tuple[Zone, str]:
        """A path's zone, and its name for people."""
        at = self.owner(path)
        if not at:
            return Zone.TREE, path[len(self.work_tree) + 1 :]
        is_own = is_inside(path, at.own)
        name = path[len(at.own if is_own else at.common) + 1 :]
        zone = next(
            (zone for zone, pattern in _ZONES if re.fullmatch(pattern, name, re.DOTALL)), Zone.CONTROL
        )
        if not is_own and not _SHARED.fullmatch(name):
            zone = Zone.FOREIGN
        return zone, f"{self.label(at)}/{name}".rstrip("/")

    def label(self, at: GitDir) -> str:
        home = next((folder for folder in (self.top.own, self.top.common) if is_inside(at.own, folder)), None)
        return ".git" + at.own[len(home) :] if home else f"{at.prefix}.git"

    def other_work_trees(self) -> dict[str, str]:
        """Each one's git directory, with its folder."""
        top = self.top
        found = {top.common: os.path.dirname(top.common)} if top.own != top.common else {}
        for link in Path(top.common, "worktrees").glob("*/gitdir"):
            if str(link.parent) != top.own and link.is_file():
                found[str(link.parent)] = os.path.dirname(
                    os.path.realpath(link.parent / decode(link.read_bytes()).rstrip("\n"))
                )
        return found
