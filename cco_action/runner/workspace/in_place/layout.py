"""The folders that a run watches, and what each path in them is."""

import os
import re
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from cco_action.git.shadow import GitDir, shadow_of
from cco_action.text import decode


class Zone(Enum):
    """What a path is, which decides how a change to it is judged and undone."""

    TREE = "a file of the work tree"
    CONTROL = "config, hooks, and whatever else in a git directory is not known to be harmless"
    REFS = "ref storage, which work trees share; judged by what git reads from it"
    PRIVATE = "HEAD, the index and git's notes to itself; also judged by what git reads"
    OBJECTS = "new ones are harmless, and old ones must not get lost"
    FOREIGN = "another work tree's, or another program's"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.DOTALL)


# Names inside a git directory. The first match decides, and a name with none is CONTROL.
_ZONES = {
    Zone.CONTROL: _any_of(r"objects/info/(http-)?alternates"),
    Zone.OBJECTS: _any_of(r"(modules/.+/)?(objects|lfs|annex)(/.*)?"),
    Zone.FOREIGN: _any_of(r"(worktrees|cco|fsmonitor--daemon[^/]*|cursor|gk|gitbutler)(/.*)?"),
    Zone.REFS: _any_of(
        r"(refs|reftable|logs/refs|rr-cache)(/.*)?",
        r"(packed-refs|shallow|gc|maintenance)(\.[\w.]+)?",
        r"logs|info/refs",
    ),
    Zone.PRIVATE: _any_of(
        r"(logs/)?HEAD|(FETCH|ORIG)_HEAD|AUTO_MERGE|(COMMIT|TAG)_EDITMSG",
        r"index|sharedindex\.\w+",
        r"[^/]+\.lock|\.DS_Store",
        r"opencode|gitk\.cache|sourcetreeconfig|info/lefthook\.checksum",  # notes of tools, which git never reads
    ),
}
# What a linked work tree uses of the main one's git directory.
_SHARED = _any_of(
    r"(config|hooks|info|description|objects|lfs|annex)(/.*)?",
    r"(refs|reftable|logs/refs|packed-refs|shallow)(/.*)?",
    r"logs",
)


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def _relative(path: str, folder: str) -> str:
    return path[len(folder) + 1 :]


def _zone_in_git_dir(name: str) -> Zone:
    for zone, pattern in _ZONES.items():
        if pattern.fullmatch(name):
            return zone
    return Zone.CONTROL


class ZonedPath(NamedTuple):
    """A path's zone, and the name under which it is reported."""

    zone: Zone
    name: str  # for people: from the top of the work tree, as in "src/a.py" or ".git/config"


class WatchedFolders(NamedTuple):
    """A work tree and its git directories."""

    work_tree: str
    git_dirs: list[GitDir]  # the repository's, then its submodules'

    @property
    def top(self) -> GitDir:
        return self.git_dirs[0]

    @property
    def git_folders(self) -> set[str]:
        return {git_dir.own for git_dir in self.git_dirs} | {git_dir.common for git_dir in self.git_dirs}

    @property
    def roots(self) -> list[str]:
        """The folders to scan. None of them is inside another."""
        roots: list[str] = []
        for folder in sorted({self.work_tree, *self.git_folders}):  # a parent sorts before its children
            if not any(is_inside(folder, root) for root in roots):
                roots.append(folder)
        return roots

    def owner(self, path: str) -> GitDir | None:
        """The innermost git directory that holds a path. None for a file of the work tree."""
        holders = [git_dir for git_dir in self.git_dirs if is_inside(path, git_dir.own)]
        if holders:
            return max(holders, key=lambda git_dir: len(git_dir.own))
        for git_dir in self.git_dirs:
            if is_inside(path, git_dir.common):
                return git_dir
        return None

    def place(self, path: str) -> ZonedPath:
        git_dir = self.owner(path)
        if not git_dir:
            return ZonedPath(Zone.TREE, _relative(path, self.work_tree))
        if is_inside(path, git_dir.own):
            name = _relative(path, git_dir.own)
            zone = _zone_in_git_dir(name)
        else:
            name = _relative(path, git_dir.common)
            zone = _zone_in_git_dir(name) if _SHARED.fullmatch(name) else Zone.FOREIGN
        return ZonedPath(zone, f"{self.label(git_dir)}/{name}".rstrip("/"))

    def label(self, git_dir: GitDir) -> str:
        """A git directory's name for people, as in ".git/modules/lib"."""
        for top_folder in (self.top.own, self.top.common):
            if is_inside(git_dir.own, top_folder):
                return ".git" + git_dir.own.removeprefix(top_folder)
        return f"{git_dir.prefix}.git"

    def with_new_git_state(self, paths: Iterable[str]) -> set[GitDir | None]:
        """The git directories whose refs, HEAD or index may differ, if these paths do."""
        return {self.owner(path) for path in paths if self.place(path).zone in (Zone.REFS, Zone.PRIVATE)}

    def other_work_trees(self) -> dict[str, str]:
        """The repository's other work trees as they are now: the folder of each, by its git directory."""
        top = self.top
        trees = {}
        if top.own != top.common:
            trees[top.common] = os.path.dirname(top.common)
        for pointer in Path(top.common, "worktrees").glob("*/gitdir"):
            git_folder = pointer.parent
            if str(git_folder) != top.own and pointer.is_file():
                dot_git = git_folder / decode(pointer.read_bytes()).rstrip("\n")
                trees[str(git_folder)] = os.path.dirname(os.path.realpath(dot_git))
        return trees

    def nested(self, other_trees: dict[str, str]) -> dict[str, str]:
        """Those of the linked work trees that lie inside this one."""
        return {
            git_folder: tree
            for git_folder, tree in other_trees.items()
            if git_folder != self.top.common and tree.startswith(f"{self.work_tree}/")
        }

    def branches_of_other_work_trees(self) -> list[str]:
        """The branches that other work trees have checked out, or are rebasing, now."""
        branches = []
        for git_folder in self.other_work_trees():
            with shadow_of(self.top._replace(own=git_folder)) as git:
                branches.append(git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1, 128)))
            for file in Path(git_folder).glob("rebase-*/head-name"):
                branches.append(decode(file.read_bytes()).strip())
        return branches
