"""The files of a clone: which are the run's work, and putting the others back as setup left them."""

import contextlib
import os
import shutil
import stat
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.execution import lfs
from cco_action.execution.dependencies import holds_dependencies, outermost
from cco_action.execution.folders import is_real_folder, remove_tree, unlock
from cco_action.git import submodules, worktree
from cco_action.git.clone import PrivateClone
from cco_action.git.repo import Repo
from cco_action.model.diff import TreeEntry
from cco_action.policy.patterns import PatternList


class CollectedWork(NamedTuple):
    """The work in a clone: a git tree, and the changes that no tree can hold."""

    tree: str  # what the branch would hold
    nested_repositories: list[str]
    changed_submodules: list[str]


class CloneFiles:
    """The files of the project's clone, or of one of its submodules."""

    def __init__(self, clone: PrivateClone, scratch: PatternList, lfs_store: Path | None = None) -> None:
        self.clone = clone
        self.repo = Repo(clone.git)  # the clone, through cco's own git directory
        self._root = clone.work_tree
        self._made_by_setup = clone.git_dir.with_name("made-by-setup")
        self._scratch = scratch
        self._lfs_store = lfs_store
        self._submodules: dict[str, CloneFiles] = {}  # those that the user has
        # The commit of every submodule in the tree that is checked out, by path.
        self._submodule_commits = submodules.commits_by_path(self.repo, clone.start)
        self._dependencies: Collection[str] = ()

    @property
    def dependencies(self) -> Collection[str]:
        """The paths of the dependencies. They are never work, and never touched here."""
        return self._dependencies

    @dependencies.setter
    def dependencies(self, paths: Collection[str]) -> None:
        self._dependencies = paths
        for folder, submodule in self._submodules.items():
            inside = (path for path in paths if path.startswith(f"{folder}/"))
            submodule.dependencies = [path.removeprefix(f"{folder}/") for path in inside]

    @classmethod
    def create(
        cls, user: Repo, start: str, folder: Path, scratch: PatternList, may_link_objects: bool
    ) -> "CloneFiles":
        """Clone the user's repository into `folder`, with its submodules and git-lfs files."""

        def clone_of(source: Repo, checkout: str, clone: PrivateClone, branch: str | None) -> CloneFiles:
            clone.git_dir.parent.mkdir(exist_ok=True)
            clone.create(source, branch, worktree.excludes(source), may_link_objects)
            files = cls(clone, scratch, lfs.store_of(source))
            clone.hide_from_the_agents_git(files._fill_lfs_files())
            files._add_dot_git()
            for number, (path, commit) in enumerate(files._submodule_commits.items()):
                with contextlib.ExitStack() as opened:
                    submodule = submodules.open_with(opened, source, checkout, clone.start, path, commit)
                    if submodule:
                        inner = PrivateClone(
                            _submodule_storage(clone, number), clone.work_tree / path, commit
                        )
                        files._submodules[path] = clone_of(submodule, f"{checkout}/{path}", inner, None)
            return files

        work_tree = folder / "tree" / Path(user.work_tree).name  # some tools name a project after its folder
        branch = user.head_ref if start == user.head else None
        return clone_of(user, user.work_tree, PrivateClone(folder, work_tree, start), branch)

    @classmethod
    def reopen(cls, clone: PrivateClone, scratch: PatternList) -> "CloneFiles":
        """The files that a killed command left, to collect its work."""
        (clone.git_dir / "index.lock").unlink(missing_ok=True)
        files = cls(clone, scratch)
        for number, (path, commit) in enumerate(files._submodule_commits.items()):
            inner = PrivateClone(_submodule_storage(clone, number), clone.work_tree / path, commit)
            if inner.git_dir.exists() and is_real_folder(inner.work_tree):
                files._submodules[path] = cls.reopen(inner, scratch)
        return files

    def close(self) -> None:
        self.repo.objects.close()
        for submodule in self._submodules.values():
            submodule.close()

    def object_folders(self) -> list[Path]:
        inner = (folder for submodule in self._submodules.values() for folder in submodule.object_folders())
        return [*self.clone.object_folders(), *inner]

    def submodule_paths(self) -> Iterator[str]:
        """The paths of the submodules that are there, at any depth."""
        for path, submodule in self._submodules.items():
            yield path
            yield from (f"{path}/{inner}" for inner in submodule.submodule_paths())

    @property
    def missing_submodules(self) -> list[str]:
        """The submodules whose commit the user's repository does not have. Their folders are empty."""
        return [path for path in self._submodule_commits if path not in self._submodules]

    def _present_submodules(self) -> dict[str, "CloneFiles"]:
        return {path: files for path, files in self._submodules.items() if path in self._submodule_commits}

    def _fill_lfs_files(self) -> list[str]:
        return lfs.fill(self.clone, self._lfs_store) if self._lfs_store and self._lfs_store.is_dir() else []

    def check_out(self, tree: str) -> None:
        """Make the index and the tracked files those of `tree`. `tidy` removes the others."""
        self._require_own_root()
        self.clone.check_out(tree)
        self._fill_lfs_files()
        self._submodule_commits = submodules.commits_by_path(self.repo, tree)
        for path, submodule in self._present_submodules().items():
            submodule.check_out(submodule.repo.commit(self._submodule_commits[path]) or submodule.clone.start)

    def collect(self) -> CollectedWork:
        """Take the files on disk into cco's index. Ignored and scratch files stay out."""
        self._require_own_root()
        differing, untracked = self.clone.modified_and_new()
        modified = [path for path in differing if path not in self._submodule_commits]
        present = [path for path in modified if self._is_file_or_link(path)]
        gone = set(modified) - set(present)
        self.clone.remove(sorted(gone))  # first, since a folder may have taken a file's place
        if gone:
            untracked = self.clone.new_files()
        new = [path for path in untracked if self._is_work(path)]
        nested = [path.rstrip("/") for path in new if path.endswith("/")]
        added = [path for path in new if not path.endswith("/") and path not in gone]
        as_at_start = self._as_at_the_start(present)
        self.clone.add([path for path in present if path not in as_at_start] + added)
        self.clone.set_entries(as_at_start)
        tree = self.clone.write_tree()
        changed_submodules = [path for path in self._submodule_commits if self._has_changed(path)]
        return CollectedWork(tree, nested, changed_submodules)

    def _has_changed(self, submodule: str) -> bool:
        folder = self._root / submodule
        if self._is_dependency(submodule):  # setup fetched it
            return False
        if os.path.realpath(folder) != str(folder) or not folder.is_dir():
            return True
        if submodule not in self._submodules:
            return any(folder.iterdir())
        files = self._submodules[submodule]
        return files.collect() != CollectedWork(files.repo.tree_of(files.clone.start), [], [])

    def _as_at_the_start(self, paths: list[str]) -> dict[str, TreeEntry]:
        """The start's entries for files that git calls modified although they are not.

        Git does so for a file that has its git-lfs content, or other line ends than its attributes ask for.
        """
        entries = {}
        at_start = self.repo.files(self.clone.start)
        for path in paths:
            entry, file = at_start.file(path), self._root / path
            if not entry or not entry.is_file or file.is_symlink():
                continue
            info = file.stat()
            if bool(info.st_mode & stat.S_IXUSR) != (entry.mode == "100755"):
                continue
            committed = self.repo.objects.blob(entry.oid, max(info.st_size + 1, lfs.MAX_POINTER_BYTES))
            is_the_same = len(committed) == info.st_size and committed == file.read_bytes()
            if is_the_same or lfs.is_content_of(committed, file):
                entries[path] = entry
        return entries

    def ignored_paths(self) -> list[str]:
        """The outermost ignored paths, and the missing submodules that have been filled since."""
        filled = [path for path in self.missing_submodules if any((self._root / path).glob("*"))]
        return outermost({*self.clone.ignored(), *filled})

    def new_ignored_files(self) -> Iterator[str]:
        """The ignored files that are neither scratch nor dependencies."""
        pending = outermost(set(self.clone.ignored()))
        while pending:
            path = pending.pop()
            file = self._root / path
            if self._is_dependency(path) or holds_dependencies(file):
                continue
            if not is_real_folder(file):
                if self._is_work(path) and self._is_file_or_link(path):
                    yield path
            elif not self._scratch.match(f"{path}/x"):
                unlock(str(file))
                pending += [f"{path}/{name}" for name in os.listdir(file)]

    def _is_work(self, path: str) -> bool:
        if self._scratch.match(path.rstrip("/")) or self._is_dependency(path):
            return False
        return not _has_same_content(self._made_by_setup / path, self._root / path)

    def _is_dependency(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{dependency}/") for dependency in self.dependencies)

    def _is_file_or_link(self, path: str) -> bool:
        file = self._root / path
        is_behind_a_link = os.path.realpath(file.parent) != str(file.parent)
        return not is_behind_a_link and (os.path.islink(file) or os.path.isfile(file))

    def _require_own_root(self) -> None:
        """Refuse if the clone's folder is gone or is a link, through which cco would change other files."""
        if os.path.realpath(self._root) != str(self._root) or not self._root.is_dir():
            raise CcoError("unexpected_mutation", "The clone's folder is gone.", "Start the run again.")
        unlock(str(self._root))

    def save_what_setup_made(self) -> None:
        """Keep setup's untracked files until it runs again, and undo what it did to tracked files."""
        self.check_out(self.clone.write_tree())
        self._save_untracked()

    def _save_untracked(self) -> None:
        remove_tree(self._made_by_setup)
        for path in self._untracked():
            _copy_missing(self._root / path, self._made_by_setup / path)
        for submodule in self._present_submodules().values():
            submodule._save_untracked()

    def forget_what_setup_made(self) -> None:
        remove_tree(self._made_by_setup)
        for submodule in self._submodules.values():
            submodule.forget_what_setup_made()

    def tidy(self) -> None:
        """Leave the files of cco's index, the dependencies, what setup made, and a fresh .git."""
        self._require_own_root()
        for path in self._untracked():
            _remove(self._root / path)
        self._remove_what_git_never_lists("")
        for path in self.missing_submodules:
            if not self._is_dependency(path):
                _remove(self._root / path)
                (self._root / path).mkdir()
        if self._made_by_setup.exists():
            _copy_missing(self._made_by_setup, self._root)
        self._add_dot_git()
        for submodule in self._present_submodules().values():
            submodule.tidy()

    def _add_dot_git(self) -> None:
        shutil.copytree(self.clone.fresh_dot_git, self._root / ".git")

    def _remove_what_git_never_lists(self, folder: str) -> None:
        """Remove each pipe, socket and .git below `folder`, which is named from the root."""
        with os.scandir(os.path.join(self._root, folder)) as entries:
            others = [
                each for each in entries if each.name == ".git" or not (each.is_symlink() or each.is_file())
            ]
        for entry in others:
            path = os.path.join(folder, entry.name)
            if self._is_dependency(path) or path in self._submodule_commits:
                continue
            if entry.is_dir() and entry.name != ".git":
                self._remove_what_git_never_lists(path)
            else:
                _remove(self._root / path)

    def remove_unignored_leftovers(self) -> None:
        """Remove the new files that `git add --all` would take."""
        for path in self.clone.new_files():
            _remove(self._root / path)

    def _untracked(self) -> list[str]:
        paths = []
        pending = self.clone.untracked()
        while pending:
            path = pending.pop()
            if self._holds_a_dependency(path):
                pending += [f"{path}/{name}" for name in os.listdir(self._root / path)]
            elif not self._is_dependency(path):
                paths.append(path)
        return paths

    def _holds_a_dependency(self, path: str) -> bool:
        is_above = any(dependency.startswith(f"{path}/") for dependency in self.dependencies)
        return is_above and is_real_folder(self._root / path)


def _submodule_storage(outer: PrivateClone, number: int) -> Path:
    return outer.git_dir.with_name(f"submodule-{number}")


def _has_same_content(saved: Path, now: Path) -> bool:
    if saved.is_symlink() or now.is_symlink():
        return saved.is_symlink() and now.is_symlink() and saved.readlink() == now.readlink()
    if saved.is_file() and now.is_file():
        return saved.read_bytes() == now.read_bytes()
    return saved.is_dir() and now.is_dir()  # a repository that setup cloned


def _remove(path: Path) -> None:
    """Remove a file or a folder. Raises OSError if something stays, since verify would see it."""
    unlock(str(path.parent))
    if is_real_folder(path):
        remove_tree(path)
    if os.path.lexists(path):
        path.unlink()


def _copy_missing(source: Path, target: Path) -> None:
    """Copy what the target lacks. Nothing at the target is replaced, and no link is followed."""
    if not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        if is_real_folder(source):
            target.mkdir()
        elif source.is_symlink() or source.is_file():
            shutil.copy2(source, target, follow_symlinks=False)
    if is_real_folder(source) and is_real_folder(target):
        for name in os.listdir(source):
            _copy_missing(source / name, target / name)
