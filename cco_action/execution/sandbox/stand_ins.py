"""Turning a view into mounts, with the private files and folders that stand in for the user's.

Programs must be able to write to a cache or to an agent's settings. But much of that is run later, outside the
sandbox: a hook in the settings, a package in the cache. So their writes go to the run's own storage.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from cco_action.execution.folders import remove_tree, unlock
from cco_action.execution.sandbox import bubblewrap
from cco_action.execution.sandbox.bubblewrap import Bubblewrap, Mount
from cco_action.execution.sandbox.credentials import clean_settings
from cco_action.execution.sandbox.view import Treatment, View
from cco_action.text import decode, encode

_FILLED_BY_SETUP = (Treatment.HOME, Treatment.TOOLCHAIN, Treatment.PACKAGE_CACHE, Treatment.DOWNLOAD_CACHE)


class StandIns:
    """Makes the mounts for a view, and keeps the private files behind them from one command to the next."""

    def __init__(
        self, program: Bubblewrap, storage: Path, has_setup: bool, projects_caches: Collection[Path]
    ) -> None:
        """`projects_caches` are the package caches that are worth a copy where they can have no overlay."""
        self._bubblewrap = program
        self._storage = storage
        # When an overlay with its writes on disk ends, Linux syncs that disk. Only setup is worth that wait.
        self._overlays_write_to_disk = has_setup
        self._projects_caches = projects_caches
        self._is_starting_over = False
        self._numbers: dict[Path, int] = {}
        self._can_overlay: dict[Path, bool] = {}

    def mounts(self, view: View, project: Sequence[Mount], is_setup: bool) -> list[Mount]:
        entries = {path: each for path, each in view.needed_entries().items() if os.path.exists(path)}
        if is_setup and self._is_starting_over:
            # A cache may hold what the last setup built from the project's old files, as uv's does.
            remove_tree(self._storage / "from-setup")
            self._is_starting_over = False
        self._try_overlays(entries)
        mounts = [self._mount(path, each, view, is_setup) for path, each in entries.items()]
        mounts += [bubblewrap.link(text, path) for path, text in view.needed_links().items()]
        mounts += project
        for mount in mounts:
            self._clear_the_way(mount.target)
        return mounts

    def forget_writes(self) -> None:
        remove_tree(self._storage / "written")
        self._is_starting_over = True

    def _written(self, path: Path) -> Path:
        """Where writes to `path` go, until they are forgotten."""
        return self._private("written", path)

    def _from_setup(self, path: Path) -> Path:
        return self._private("from-setup", path)

    def _private(self, area: str, path: Path) -> Path:
        """The storage for `path` in one area. None lies inside another, where a program could lay a link."""
        (self._storage / area).mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._storage / area / str(self._numbers.setdefault(path, len(self._numbers)))

    def _lowest_layer(self, path: Path, treatment: Treatment) -> Path:
        if treatment is not Treatment.HOME:
            return path
        empty = self._private("empty", path)
        empty.mkdir(exist_ok=True)
        return empty

    def _try_overlays(self, entries: Mapping[Path, Treatment]) -> None:
        untried = {}
        for path, treatment in entries.items():
            if treatment is Treatment.HOME and not self._overlays_write_to_disk:
                continue  # with no setup, a plain empty folder will do
            is_layered = treatment in _FILLED_BY_SETUP or treatment is Treatment.BORROWED
            if is_layered and path.is_dir() and path not in self._can_overlay:
                untried[path] = self._lowest_layer(path, treatment)
        if not untried:
            return
        changes = self._storage / "trial" if self._overlays_write_to_disk else None
        # Usually all can have one, and then a single trial is enough.
        all_can = self._bubblewrap.can_overlay(list(untried.values()), changes)
        for path, layer in untried.items():
            self._can_overlay[path] = all_can or self._bubblewrap.can_overlay([layer], changes)

    def _mount(self, path: Path, treatment: Treatment, view: View, is_setup: bool) -> Mount:
        if treatment is Treatment.WRITABLE:
            return bubblewrap.device(path) if _is_device(path) else bubblewrap.writable(path, path)
        if treatment is Treatment.READ_ONLY:
            return bubblewrap.read_only(path, path)
        if not path.is_dir():
            return bubblewrap.writable(self._stand_in_file(path, treatment), path)
        if treatment is Treatment.HIDDEN:
            return bubblewrap.empty_folder(path)
        is_filled_by_setup = is_setup and treatment in _FILLED_BY_SETUP
        if is_filled_by_setup:
            remove_tree(self._written(path))  # it was made on top of what setup is about to change
        if self._can_overlay.get(path):
            return self._overlay(path, treatment, is_filled_by_setup)
        is_unused_cache = treatment is Treatment.PACKAGE_CACHE and path not in self._projects_caches
        if treatment is Treatment.TOOLCHAIN or is_unused_cache:
            return bubblewrap.read_only(path, path)
        return bubblewrap.writable(self._stand_in_folder(path, treatment, view, is_filled_by_setup), path)

    def _overlay(self, path: Path, treatment: Treatment, is_filled_by_setup: bool) -> Mount:
        layers = [self._lowest_layer(path, treatment)]
        from_setup = self._from_setup(path)
        if is_filled_by_setup:
            return bubblewrap.overlay(layers, path, from_setup)
        if from_setup.exists():
            layers.append(from_setup)
        return bubblewrap.overlay(layers, path, self._written(path) if self._overlays_write_to_disk else None)

    def _stand_in_folder(
        self, path: Path, treatment: Treatment, view: View, is_filled_by_setup: bool
    ) -> Path:
        """A plain folder, for where there is no overlay."""
        from_setup = self._from_setup(path)
        private = from_setup if is_filled_by_setup else self._written(path)
        if private.exists():
            return private
        if from_setup.exists():
            shutil.copytree(from_setup, private, symlinks=True, copy_function=_copy_file)
        elif treatment in (Treatment.PACKAGE_CACHE, Treatment.BORROWED):
            _copy_what_is_seen(path, private, view)
        else:
            private.mkdir(mode=0o700)
        return private

    def _stand_in_file(self, path: Path, treatment: Treatment) -> Path:
        # One command may borrow a file that is hidden from the next.
        private = self._written(path).with_suffix(f".{treatment.name}")
        if not private.exists():
            private.touch(mode=0o600)
            if treatment is Treatment.CLEANED:
                private.write_bytes(encode(clean_settings(decode(path.read_bytes()))))
            elif treatment is not Treatment.HIDDEN:
                _copy_file(str(path), str(private))
        return private

    def _clear_the_way(self, target: Path) -> None:
        """Remove a link that an earlier command left above a mount. bubblewrap would follow it."""
        for folder in target.parents:
            if folder in self._numbers:
                for area in ("written", "from-setup"):
                    top = self._storage / area / str(self._numbers[folder])
                    _remove_link_on_the_way(top, target.relative_to(folder))


def _is_device(path: Path) -> bool:
    """Whether this is a device, or a folder of devices such as /dev/dri."""
    return path.is_relative_to("/dev") or path.is_char_device() or path.is_block_device()


def _remove_link_on_the_way(top: Path, below: Path) -> None:
    path = top
    for name in below.parts:
        unlock(str(path))
        path /= name
        try:
            mode = os.lstat(path).st_mode
        except OSError:
            return
        if stat.S_ISLNK(mode):
            path.unlink()
            return


def _copy_what_is_seen(source: Path, target: Path, view: View) -> None:
    def mounted_anyway(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in view.entries]

    shutil.copytree(source, target, symlinks=True, ignore=mounted_anyway, copy_function=_copy_file)


def _copy_file(source: str, target: str) -> None:
    """Copy a plain file if that is possible. A running agent has sockets, and files that come and go."""
    if os.path.isfile(source):
        with contextlib.suppress(FileNotFoundError, PermissionError):
            shutil.copy2(source, target)
