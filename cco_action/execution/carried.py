"""One ignored file or folder that a run is given, as a copy or as an overlay."""

import os
import shutil
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from cco_action.execution.dependencies import outermost
from cco_action.execution.folders import is_real_folder, remove_tree, unlock
from cco_action.execution.sandbox import bubblewrap
from cco_action.execution.sandbox.bubblewrap import Mount
from cco_action.execution.work_trees import Redirection


class CarriedPath(ABC):
    """An ignored path of the user's, given to the clone in such a way that writes to it can be undone.

    `source` is the user's version of `path` in the folder `clone`. `storage` is a folder for this object alone.
    """

    def __init__(self, path: str, source: Path, clone: Path, redirection: Redirection, storage: Path) -> None:
        self.path = path
        self._original = self._source = source
        self._clone = clone
        self._redirection = redirection
        self._storage = storage
        self._in_clone = clone / path

    @abstractmethod
    def provide(self) -> None:
        """Put the source in the clone."""

    @abstractmethod
    def adopt(self) -> None:
        """Take what setup made in the clone as the source. Call it in place of `provide`."""

    @abstractmethod
    def keep_changes(self) -> None:
        """Make what it holds now the state that `drop_changes` goes back to."""

    @abstractmethod
    def drop_changes(self) -> None:
        """Undo all that was written since it was provided, or since `keep_changes`."""

    @abstractmethod
    def start_over(self) -> None:
        """From now on `drop_changes` goes back to the user's version."""

    def mounts(self) -> list[Mount]:
        return []

    def _clear_place(self) -> bool:
        """Remove what is at its path in the clone, and make the folders above it.

        False if the agent has put a link or a file in place of a parent, which must not be followed.
        """
        parent = self._clone
        for name in Path(self.path).parent.parts:
            unlock(str(parent))
            parent /= name
            if parent.is_symlink() or parent.is_file():
                return False
            parent.mkdir(exist_ok=True)
        _remove(self._in_clone)
        return True

    def _is_in_place(self) -> bool:
        """Whether it is still in the clone, with no link on the way to it."""
        return self._in_clone.exists() and self._in_clone.resolve() == self._clone.resolve() / self.path


class OverlaidPath(CarriedPath):
    """Carried as an overlay: the clone has an empty folder, over which the sandbox mounts the layers."""

    def provide(self) -> None:
        self._layers = [self._source]
        self._make_mount_point()

    def adopt(self) -> None:
        self._storage.mkdir(parents=True)
        self._source = self._in_clone.rename(self._storage / "made-by-setup")
        self.provide()

    def keep_changes(self) -> None:
        if self._changes.exists():
            self._layers.append(self._changes.rename(self._storage / f"layer-{len(self._layers)}"))
        remove_tree(self._storage / "changes-work")

    def drop_changes(self) -> None:
        remove_tree(self._changes)
        self._make_mount_point()

    def start_over(self) -> None:
        for layer in self._layers[1:]:
            remove_tree(layer)
        del self._layers[1:]

    def mounts(self) -> list[Mount]:
        if not self._is_in_place():
            return []
        return [bubblewrap.overlay(self._layers, self._redirection.root / self.path, self._changes)]

    @property
    def _changes(self) -> Path:
        return self._storage / "changes"

    def _make_mount_point(self) -> None:
        if self._clear_place():
            self._in_clone.mkdir()


class CopiedPath(CarriedPath):
    """Carried as a copy. Copying is slow, so only what was written to is copied a second time."""

    def provide(self) -> None:
        if self._clear_place():
            self._copy_in(self._source, self._in_clone)
        self._stamps = _stamps(self._in_clone)

    def adopt(self) -> None:
        self._storage.mkdir(parents=True, exist_ok=True)
        self._source = self._storage / f"after-setup-{os.urandom(4).hex()}"
        _copy(self._in_clone, self._source)
        self._stamps = _stamps(self._in_clone)

    def keep_changes(self) -> None:
        if _stamps(self._in_clone) != self._stamps:
            self.adopt()

    def drop_changes(self) -> None:
        differences = _stamps(self._in_clone).items() ^ self._stamps.items()
        changed = {path for path, _ in differences}
        if not self._stamps or str(self._in_clone) in changed or not self._is_in_place():
            self.provide()
        elif changed:
            for path in map(Path, outermost(changed)):
                _remove(path)
                self._copy_in(self._source / path.relative_to(self._in_clone), path)
            self._stamps = _stamps(self._in_clone)

    def start_over(self) -> None:
        if self._source != self._original:
            remove_tree(self._storage)
            self._source = self._original
            self._stamps = {}  # so all of it counts as changed

    def _copy_in(self, source: Path, target: Path) -> None:
        _copy(source, target)


class RelinkedPath(CopiedPath):
    """A copy for a run with no sandbox, where the clone is not at the project's own path."""

    def _copy_in(self, source: Path, target: Path) -> None:
        _copy(source, target)
        for path in _walk(target):
            if os.path.islink(path):
                self._redirect(Path(path))

    def _redirect(self, link: Path) -> None:
        """Turn a link into the user's tree, as a workspace package has, into one to the run's files."""
        target = os.readlink(link)
        if Path(os.path.normpath(link.parent / target)).is_relative_to(self._clone):
            return
        users_link = self._redirection.work_trees.own / link.relative_to(self._clone)
        meant = self._redirection.path(os.path.realpath(users_link.parent / target))
        if os.path.isabs(target) and not Path(meant).is_relative_to(self._clone):
            return
        link.unlink()
        link.symlink_to(meant)


def _stamps(top: Path) -> dict[str, int]:
    """A number for each path, which changes when it does. A program cannot set a file's ctime back."""
    stamps = {}
    for path in _walk(top):
        info = os.lstat(path)
        if stat.S_ISDIR(info.st_mode):  # its entries have their own stamps
            stamps[path] = hash((info.st_ino, info.st_mode))
        else:
            stamps[path] = hash((info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns))
    return stamps


def _remove(path: Path) -> None:
    unlock(str(path.parent))
    if is_real_folder(path):
        remove_tree(path)
    else:
        path.unlink(missing_ok=True)


def _copy(source: Path, target: Path) -> None:
    if is_real_folder(source):
        shutil.copytree(source, target, symlinks=True, copy_function=_copy_file)
    else:
        _copy_file(str(source), str(target))


def _copy_file(source: str, target: str) -> None:
    """Sockets and pipes are left out, and so is a file that the user's tools have just removed."""
    if os.path.isfile(source) or os.path.islink(source):
        shutil.copy2(source, target, follow_symlinks=False)


def _walk(top: Path) -> Iterator[str]:
    """`top` and all below it. No link is followed."""
    if os.path.lexists(top):
        yield str(top)
    if top.is_symlink():
        return
    for folder, subfolders, files in os.walk(top):
        for name in (*subfolders, *files):
            yield os.path.join(folder, name)
