"""Change several files as one, under a lock.

The new contents go into a journal first. If the command is killed while it moves them into
place, the next one finishes the job before it reads anything.
"""

import base64
import contextlib
import json
import os
import shlex
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.text import decode, encode

LOCK_SECONDS = 120
_FILES_LOCK = "files"
_JOURNAL_VERSION = 1


class JournalEntry(NamedTuple):
    """One file of the journal. A file that did not exist has empty `old` content."""

    old: bytes
    new: bytes


class TransactionalFiles:
    """Reads a work tree's files, named from its root, and writes several of them as one."""

    def __init__(self, root: Path, git_dir: str) -> None:
        self._root = root
        self._folder = Path(git_dir, "cco", "tasks")
        self._journal = self._folder / "journal.json"
        self._locks: dict[str, FileLock] = {}

    @contextlib.contextmanager
    def locked(self, name: str = _FILES_LOCK) -> Iterator[None]:
        """Hold one of the project's locks. Its holder may take it again."""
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
            if name == _FILES_LOCK and self._journal.exists():
                self._finish_interrupted_write()
            yield
        finally:
            lock.release()

    def read(self, name: str) -> bytes | None:
        return _read(self._root / name)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write all of these files, or none."""
        with self.locked():
            old = {name: _read(self._target(name)) for name in files}
            self._write_journal({name: JournalEntry(old[name] or b"", new) for name, new in files.items()})
            try:
                self._replace(files)
            except BaseException:
                self._restore(old)
                self._journal.unlink()
                raise
            self._journal.unlink()

    def _restore(self, old: Mapping[str, bytes | None]) -> None:
        changed = {name: data for name, data in old.items() if _read(self._target(name)) != data}
        self._replace(changed)

    def _write_journal(self, journal: Mapping[str, JournalEntry]) -> None:
        files = {}
        for name, entry in journal.items():
            files[name] = [decode(base64.b64encode(data)) for data in entry]
        write_atomic(self._journal, encode(json.dumps({"version": _JOURNAL_VERSION, "files": files})))

    def _read_journal(self) -> dict[str, JournalEntry]:
        try:
            stored = json.loads(self._journal.read_bytes())
            if stored["version"] > _JOURNAL_VERSION:
                cause = f"A newer cco left a half-finished command in {self._journal}."
                raise CcoError("io_error", cause, "Run any task command with that cco.")
            return {name: _journal_entry(*contents) for name, contents in stored["files"].items()}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise self._damaged_journal() from None

    def _damaged_journal(self) -> CcoError:
        set_aside = shlex.join(["mv", str(self._journal), f"{self._journal}.damaged"])
        return CcoError(
            "io_error",
            f"The journal {self._journal} is damaged, so cco cannot finish the task command that left it.",
            f"Set it aside with `{set_aside}`, and repeat your command. "
            "If a run was left half-written, its next step says so.",
        )

    def _finish_interrupted_write(self) -> None:
        journal = self._read_journal()
        on_disk = {name: _read(self._target(name)) or b"" for name in journal}
        self._replace({name: journal[name].new for name in files_to_finish(journal, on_disk)})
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

    def _replace(self, files: Mapping[str, bytes | None]) -> None:
        """Give these files their new content. None deletes a file.

        All contents are first written inside the git directory. That leaves only renames to be
        interrupted, and no scratch file in the work tree.
        """
        moves = []
        for number, (name, data) in enumerate(files.items()):
            target = self._target(name)
            if data is None:
                target.unlink(missing_ok=True)
                continue
            scratch = self._folder / f"new-{number}"
            write_atomic(scratch, data)
            if target.exists():
                shutil.copymode(target, scratch)
            moves.append((scratch, target))
        for scratch, target in moves:
            _move(scratch, target)


def _journal_entry(old: str, new: str) -> JournalEntry:
    return JournalEntry(base64.b64decode(old, validate=True), base64.b64decode(new, validate=True))


def files_to_finish(journal: Mapping[str, JournalEntry], on_disk: Mapping[str, bytes]) -> list[str]:
    """The files of an interrupted write that must get their new content.

    If no file was moved yet, the command did not happen. If someone has edited one of the files since,
    that edit stays, and only the other folders that were begun are finished.
    """

    def can_finish(names: list[str]) -> bool:
        is_begun = any(on_disk[name] != journal[name].old for name in names)
        is_edited_since = any(on_disk[name] not in journal[name] for name in names)
        return is_begun and not is_edited_since

    if can_finish(list(journal)):
        return list(journal)
    folders: dict[str, list[str]] = {}
    for name in journal:
        folders.setdefault(os.path.dirname(name), []).append(name)
    finished = []
    for names in folders.values():
        if can_finish(names):
            finished += names
    return finished


def _read(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    return path.read_bytes()


def _move(scratch: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if scratch.stat().st_dev == target.parent.stat().st_dev:
        os.replace(scratch, target)
    else:  # a rename cannot cross file systems
        write_atomic(target, scratch.read_bytes(), scratch.stat().st_mode)
