"""Change several files as one, under a lock.

The new contents go into a journal first. If the command is killed while it moves them into
place, the next one finishes the job before it reads anything.
"""

import base64
import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from cco_action.errors import CcoError
from cco_action.files import write_atomic

LOCK_SECONDS = 120


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


class Files:
    def __init__(self, root: Path, git_dir: str) -> None:
        self._root = root
        self._folder = Path(git_dir, "cco", "tasks")
        self._journal = self._folder / "journal.json"
        self._locks: dict[str, FileLock] = {}

    @contextlib.contextmanager
    def locked(self, name: str = "files") -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        lock = self._locks.setdefault(name, FileLock(self._folder / f"{name}.lock", timeout=LOCK_SECONDS))
        try:
            lock.acquire()
        except Timeout:
            raise CcoError(
                "locked",
                "Another cco command has held this project's lock for two minutes.",
                "Wait for it, or end it.",
            ) from None
        try:
            if name == "files" and self._journal.exists():
                self._resume()
            yield
        finally:
            lock.release()

    def read(self, name: str) -> bytes | None:
        return _read(self._root / name)

    def write(self, files: Mapping[str, bytes]) -> None:
        with self.locked():
            old = {name: _read(self._target(name)) for name in files}
            entries = {
                name: [base64.b64encode(data).decode() for data in (old[name] or b"", new)]
                for name, new in files.items()
            }
            write_atomic(self._journal, json.dumps({"version": 1, "files": entries}).encode())
            try:
                self._put(files)
            except BaseException:
                self._put({name: data for name, data in old.items() if _read(self._target(name)) != data})
                self._journal.unlink()
                raise
            self._journal.unlink()

    def _resume(self) -> None:
        journal = json.loads(self._journal.read_bytes())
        if journal["version"] != 1:
            cause = f"A newer cco left a half-finished command in {self._journal}."
            raise CcoError("io_error", cause, "Run any task command with that cco.")
        entries = journal["files"]
        versions = {name: [base64.b64decode(text) for text in pair] for name, pair in entries.items()}
        now = {name: _read(self._target(name)) or b"" for name in versions}

        def is_under_way(names: list[str]) -> bool:
            is_untouched = all(now[name] in versions[name] for name in names)
            return is_untouched and any(now[name] != versions[name][0] for name in names)

        # If nothing was moved yet, the command did not happen. If someone has changed one of the files
        # since, that change stays, and only the other folders that were begun are made whole.
        folders: dict[str, list[str]] = {}
        for name in versions:
            folders.setdefault(os.path.dirname(name), []).append(name)
        for names in filter(is_under_way, [list(versions), *folders.values()]):
            self._put({name: versions[name][1] for name in names})
        self._journal.unlink()

    def _target(self, name: str) -> Path:
        path = (self._root / name).resolve()
        if not path.is_relative_to(self._root) or ".git" in path.relative_to(self._root).parts:
            raise CcoError(
                "unsafe_path",
                f"{name} leads out of the work tree through a link.",
                "Replace the link with a folder or file.",
            )
        return path

    def _put(self, files: Mapping[str, bytes | None]) -> None:
        """All are written aside first, so that only renames remain, and no scratch file is left in the work tree."""
        staged = {}
        for number, (name, data) in enumerate(files.items()):
            target, scratch = self._target(name), self._folder / f"new-{number}"
            if data is None:
                target.unlink(missing_ok=True)
                continue
            write_atomic(scratch, data)
            if target.exists():
                shutil.copymode(target, scratch)
            staged[scratch] = target
        for scratch, target in staged.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if scratch.stat().st_dev == target.parent.stat().st_dev:
                os.replace(scratch, target)
            else:
                write_atomic(target, scratch.read_bytes(), scratch.stat().st_mode)
