"""The files of a clone: which are the run's work, and putting the others back as setup left them."""

import os
import shutil
import stat
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.git.clone import PrivateClone
from cco_action.git.repo import Repo
from cco_action.model.diff import Entry
from cco_action.policy.patterns import PatternList
from cco_action.runner.folders import remove_tree, unlock


class Work(NamedTuple):
    tree: str  # what the branch would hold
    nested_repositories: list[str]


class CloneFiles:
    def __init__(self, clone: PrivateClone, repo: Repo, saved: Path, scratch: PatternList) -> None:
        """`saved` is a folder for copies of what setup made."""
        self._clone = clone
        self._objects = repo.objects
        self._at_start = repo.files(clone.start)
        self._root = clone.work_tree
        self._saved = saved
        self._scratch = scratch
        self.dependencies: Collection[str] = ()  # never work, and never touched here

    def collect(self) -> Work:
        """Take the files on disk into cco's index. Ignored and scratch files stay out."""
        self._require_own_root()
        modified = self._clone.modified()
        edited = [path for path in modified if self._is_file_or_link(path)]
        gone = set(modified) - set(edited)
        self._clone.remove(sorted(gone))  # first, since a folder may have taken a file's place
        new = [path for path in self._clone.new_files() if self._is_work(path)]
        nested = [path.rstrip("/") for path in new if path.endswith("/")]
        added = [path for path in new if not path.endswith("/") and path not in gone]
        self._clone.add(edited + added)
        self._clone.set_entries(self._only_touched(edited))
        return Work(self._clone.write_tree(), nested)

    def _only_touched(self, paths: list[str]) -> dict[str, Entry]:
        """git calls a file modified if it was committed with other line ends than its attributes ask for."""
        entries = {}
        for path in paths:
            entry, file = self._at_start.file(path), self._root / path
            if not entry or not entry.is_file or file.is_symlink():
                continue
            info = file.stat()
            has_same_mode = bool(info.st_mode & stat.S_IXUSR) == (entry.mode == "100755")
            if has_same_mode and self._objects.blob(entry.oid, info.st_size + 1) == file.read_bytes():
                entries[path] = entry
        return entries

    def _is_work(self, path: str) -> bool:
        if self._scratch.match(path.rstrip("/")) or self._is_dependency(path):
            return False
        return not _has_same_content(self._saved / path, self._root / path)

    def _is_dependency(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{dependency}/") for dependency in self.dependencies)

    def _is_file_or_link(self, path: str) -> bool:
        file = self._root / path
        is_behind_a_link = os.path.realpath(file.parent) != str(file.parent)
        return not is_behind_a_link and (os.path.islink(file) or os.path.isfile(file))

    def _require_own_root(self) -> None:
        """Through a link, cco would read and remove files that are not the clone's."""
        if os.path.realpath(self._root) != str(self._root) or not self._root.is_dir():
            raise CcoError("unexpected_mutation", "The clone's folder is gone.", "Start the run again.")
        unlock(str(self._root))

    def save_what_setup_made(self) -> None:
        """Its untracked files last for the run. What it did to tracked files is undone."""
        self._require_own_root()
        self._clone.check_out(self._clone.write_tree())
        remove_tree(self._saved)
        for path in self._untracked():
            _copy_missing(self._root / path, self._saved / path)

    def forget_what_setup_made(self) -> None:
        remove_tree(self._saved)

    def tidy(self) -> None:
        """Leave the files of cco's index, the dependencies, what setup made, and a fresh .git."""
        self._require_own_root()
        for path in self._untracked():
            _remove(self._root / path)
        self._remove_what_git_never_lists("")
        if self._saved.exists():
            _copy_missing(self._saved, self._root)
        self.add_dot_git()

    def add_dot_git(self) -> None:
        shutil.copytree(self._clone.fresh_dot_git, self._root / ".git")

    def _remove_what_git_never_lists(self, folder: str) -> None:
        """A .git inside a tracked folder, a pipe or a socket. `folder` is from the root."""
        with os.scandir(os.path.join(self._root, folder)) as entries:
            others = [
                each for each in entries if each.name == ".git" or not (each.is_symlink() or each.is_file())
            ]
        for entry in others:
            path = os.path.join(folder, entry.name)
            if self._is_dependency(path):
                continue
            if entry.is_dir() and entry.name != ".git":
                self._remove_what_git_never_lists(path)
            else:
                _remove(self._root / path)

    def start_over(self) -> None:
        """Go back to the start commit."""
        self._require_own_root()
        self._clone.check_out(self._clone.start)

    def remove_unignored_leftovers(self) -> None:
        """Afterwards `git add --all` would find nothing new."""
        for path in self._clone.new_files():
            _remove(self._root / path)

    def _untracked(self) -> list[str]:
        paths = []
        pending = self._clone.untracked()
        while pending:
            path = pending.pop()
            if self._holds_a_dependency(path):
                pending += [f"{path}/{name}" for name in os.listdir(self._root / path)]
            elif not self._is_dependency(path):
                paths.append(path)
        return paths

    def _holds_a_dependency(self, path: str) -> bool:
        is_above = any(dependency.startswith(f"{path}/") for dependency in self.dependencies)
        return is_above and _is_folder(self._root / path)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _has_same_content(saved: Path, now: Path) -> bool:
    if saved.is_symlink() or now.is_symlink():
        return saved.is_symlink() and now.is_symlink() and saved.readlink() == now.readlink()
    if saved.is_file() and now.is_file():
        return saved.read_bytes() == now.read_bytes()
    return saved.is_dir() and now.is_dir()  # a repository that setup cloned


def _remove(path: Path) -> None:
    """Raises OSError if something stays, since verify would see it."""
    unlock(str(path.parent))
    if _is_folder(path):
        remove_tree(path)
    if os.path.lexists(path):
        path.unlink()


def _copy_missing(source: Path, target: Path) -> None:
    """Nothing at the target is replaced, and no link is followed."""
    if not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        if _is_folder(source):
            target.mkdir()
        elif source.is_symlink() or source.is_file():
            shutil.copy2(source, target, follow_symlinks=False)
    if _is_folder(source) and _is_folder(target):
        for name in os.listdir(source):
            _copy_missing(source / name, target / name)
