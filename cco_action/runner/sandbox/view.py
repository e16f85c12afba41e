"""What a sandboxed program sees outside the project. All that is not mounted here is read-only."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.runner.folders import remove_tree
from cco_action.runner.sandbox.bubblewrap import Bubblewrap, Mount, overlay, read_only, writable
from cco_action.runner.sandbox.tool_folders import (
    STATE_FILES,
    ToolFolder,
    tool_folders,
    variables_for_missing_caches,
)

_TEMPORARY = "/tmp"
# A read-only mount does not stop a program from using a socket, and these start programs outside.
_SERVICE_SOCKETS = (
    "/run/docker.sock", "/run/podman/podman.sock", "/run/systemd/private", "/run/dbus/system_bus_socket",
    "~/.docker/desktop/docker.sock",
)  # fmt: skip


def writable_paths(entries: Sequence[str], guarded: Sequence[Path]) -> list[Path]:
    """The entries of runner.writable. None may lie in the user's repository or in cco's own records."""
    paths = []
    for entry in entries:
        expanded = os.path.expanduser(entry)
        if not os.path.isabs(expanded):
            cause = f"runner.writable has '{entry}', which is not an absolute path."
            raise CcoError("policy_invalid", cause, "Start it with / or ~/. The project is writable already.")
        path = Path(expanded).resolve()
        for folder in guarded:
            if path.is_relative_to(folder):
                cause = f"runner.writable has '{entry}', but an isolated run never writes to {folder}."
                raise CcoError("policy_invalid", cause, "Remove that entry.")
        paths.append(path)
    return paths


class View:
    """`guarded` stays read-only even inside a folder of `opened`. Private files are kept in `storage`."""

    def __init__(
        self, bubblewrap: Bubblewrap, storage: Path, opened: Sequence[Path], guarded: Sequence[Path]
    ) -> None:
        self._bubblewrap = bubblewrap
        self._storage = storage
        self._opened = opened
        self._guarded = guarded
        self._can_overlay: dict[Path, bool] = {}

    def mounts(self, argv: Sequence[str]) -> list[Mount]:
        mounts = self._temporary_folders(argv)
        mounts += self._tool_folders(argv[0])
        mounts += self._state_files()
        for socket in _existing(_SERVICE_SOCKETS):
            mounts.append(Mount(socket, ["--dev-bind", os.devnull]))
        for path in self._opened:
            if not path.exists():
                path.mkdir(parents=True)
            mounts.append(writable(path, path))
        return mounts + [read_only(path, path) for path in self._guarded]

    def variables(self) -> dict[str, str]:
        """What a program gets on top of its environment."""
        return {"TMPDIR": _TEMPORARY, **variables_for_missing_caches(_TEMPORARY)}

    def forget_writes(self) -> None:
        remove_tree(self._storage)

    def _private(self, path: Path) -> Path:
        """Where the run's own version of `path` is kept. None lies inside another, where a link could be laid."""
        self._storage.mkdir(parents=True, exist_ok=True)
        return self._storage / "%".join(path.parts[1:])

    def _temporary_folders(self, argv: Sequence[str]) -> list[Mount]:
        """The run has its own. The user's hold other programs' files and sockets."""
        runtime = os.environ.get("XDG_RUNTIME_DIR", "")
        needed = [*_needed_paths(argv), *self._guarded]
        mounts = []
        for folder in _existing([_TEMPORARY, "/var/tmp", f"/run/user/{os.getuid()}", runtime]):
            self._private(folder).mkdir(mode=0o700, exist_ok=True)
            mounts.append(writable(self._private(folder), folder))
            mounts += [read_only(entry, entry) for entry in _entries_that_hold(needed, folder)]
        return mounts

    def _tool_folders(self, program: str) -> list[Mount]:
        settled = (*self._opened, *self._guarded)
        folders = [each for each in tool_folders(program) if not any(map(each.path.is_relative_to, settled))]
        untried = [folder.path for folder in folders if folder.path not in self._can_overlay]
        if untried:
            all_can = self._bubblewrap.can_overlay(untried)  # the usual case, in one trial
            for path in untried:
                self._can_overlay[path] = all_can or self._bubblewrap.can_overlay([path])
        return [mount for folder in folders for mount in self._tool_folder(folder)]

    def _tool_folder(self, folder: ToolFolder) -> list[Mount]:
        path = folder.path
        if self._can_overlay[path]:
            mounts = [overlay([path], path)]
        else:
            mounts = [writable(self._stand_in(folder), path)]
            mounts += [read_only(path / part, path / part) for part in folder.installed]
            mounts += [read_only(each, each) for each in _programs_below(path)]
        login = (path / folder.login).resolve()
        if login.is_file():
            mounts.append(writable(login, login))
        return mounts

    def _stand_in(self, folder: ToolFolder) -> Path:
        private = self._private(folder.path)
        if private.exists():
            return private
        if folder.history is None:
            private.mkdir()
        else:
            _copy_without(folder.path, private, [*folder.history, *folder.installed])
        return private

    def _state_files(self) -> list[Mount]:
        mounts = []
        for path in _existing(f"~/{name}" for name in STATE_FILES):
            if path not in self._opened:
                shutil.copy(path, self._private(path))
                mounts.append(writable(self._private(path), path))
        return mounts


def _copy_without(source: Path, target: Path, patterns: Sequence[str]) -> None:
    left_out = {path.name for pattern in patterns for path in source.glob(pattern)}

    def ignore(folder: str, names: list[str]) -> set[str]:
        if Path(folder) == source:
            return left_out
        return set()

    try:
        shutil.copytree(source, target, symlinks=True, ignore=ignore)
    except shutil.Error:
        return  # the rest was copied; a running agent has sockets there, and files that come and go


def _programs_below(top: Path) -> Iterator[Path]:
    """Folders on PATH, each with the libraries beside it. An active environment may lie in a cache."""
    for folder in _existing(os.get_exec_path()):
        if top in folder.parent.parents:
            yield folder.parent
        elif top == folder.parent:
            yield folder


def _needed_paths(argv: Sequence[str]) -> list[Path]:
    """What the environment and the command line lead to: HOME, the programs on PATH, a script."""
    names = [str(Path.home()), shutil.which(argv[0]) or "", *argv]
    for variable, value in os.environ.items():
        if variable not in ("TMPDIR", "OLDPWD", "TMUX", "DBUS_SESSION_BUS_ADDRESS"):
            names += value.split(os.pathsep)
    named = [Path(os.path.normpath(name)) for name in names if os.path.isabs(name) and os.path.exists(name)]
    return named + [path.resolve() for path in named]


def _entries_that_hold(paths: Iterable[Path], folder: Path) -> set[Path]:
    """A whole entry of `folder` is shown, since a program needs the libraries beside it."""
    return {folder / path.relative_to(folder).parts[0] for path in paths if folder in path.parents}


def _existing(names: Iterable[str]) -> list[Path]:
    paths = (os.path.expanduser(name) for name in names)
    return sorted({Path(path).resolve() for path in paths if os.path.isabs(path) and os.path.exists(path)})
