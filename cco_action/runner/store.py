"""Where a work tree's runs are kept: the lock, the journal of the run under way, and old run folders."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from cco_action.errors import CcoError, UsageError
from cco_action.files import write_atomic
from cco_action.runner.folders import remove_tree
from cco_action.text import encode

ENVELOPE = "execution_envelope.json"
PATCH = "rejected.patch"
KEPT_RUNS = 20
KEPT_DAYS = 90  # for the runs of a work tree that is no longer used
_SECONDS_IN_A_DAY = 24 * 60 * 60
_JOURNAL = "unfinished.json"
_JOURNAL_VERSION = 1


class Journal(NamedTuple):
    """What `cco recover` needs to know. It is on disk from the snapshot until the work is kept or rolled back."""

    attempt: str  # the attempt's folder
    mark: str  # in the environment of the run's processes
    process: tuple[int, float] | None = None  # id and start time of the program that the run waits for


def _state_folder() -> Path:
    state_home = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(state_home):
        state_home = os.path.expanduser("~/.local/state")
    return Path(state_home, "cco", "runs").resolve()


class Store:
    def __init__(self, work_tree: Path) -> None:
        self.work_tree = work_tree
        digest = hashlib.sha256(os.fsencode(work_tree)).hexdigest()[:16]
        self.folder = _state_folder() / f"{work_tree.name[:40]}-{digest}"
        self._journal = self.folder / _JOURNAL

    @classmethod
    def around(cls, root: str | None) -> "Store":
        """The store of the work tree that holds `root`.

        Git is not asked: after a crash, the repository's config may be the agent's, or .git may be gone.
        """
        start = Path(root or ".").resolve()
        if start.is_dir():
            for folder in (start, *start.parents):
                store = cls(folder)
                if store.is_unfinished or os.path.lexists(folder / ".git"):
                    return store
        raise CcoError(
            "not_a_repository",
            f"{start} is not in a git work tree.",
            "Run cco inside one, or name one with --project-root.",
        )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        if self.folder.is_relative_to(self.work_tree):
            cause = f"Snapshots would be kept inside the work tree, in {self.folder}."
            raise UsageError(cause, "Set XDG_STATE_HOME to a folder outside it.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of files such as .env
        lock = FileLock(self.folder / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise CcoError(
                "run_in_progress",
                "Another cco run is working in this work tree.",
                "Wait for it, or use another work tree.",
            ) from None
        try:
            yield
        finally:
            lock.release()

    @property
    def is_unfinished(self) -> bool:
        return os.path.exists(self._journal)

    def write_journal(self, journal: Journal) -> None:
        fields = {"version": _JOURNAL_VERSION, **journal._asdict()}
        write_atomic(self._journal, encode(json.dumps(fields)))

    def read_journal(self) -> Journal:
        fields = json.loads(self._journal.read_bytes())
        if fields["version"] != _JOURNAL_VERSION:
            raise ValueError("it was written by a newer cco")
        return Journal(fields["attempt"], fields["mark"], fields["process"])

    def remove_journal(self) -> None:
        self._journal.unlink(missing_ok=True)

    def new_run(self) -> Path:
        """Make a run's folder, and remove what has become too old."""
        self._remove_old_runs(keep=KEPT_RUNS - 1)
        self._remove_unused_stores()
        folder = self.folder / f"run-{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}"
        folder.mkdir()
        return folder

    def _remove_old_runs(self, keep: int) -> None:
        newest_first = sorted(self.folder.glob("run-*"), reverse=True)
        for run in newest_first[keep:]:
            remove_tree(run)

    def _remove_unused_stores(self) -> None:
        for other in self.folder.parent.iterdir():
            with contextlib.suppress(OSError):
                if other == self.folder or (other / _JOURNAL).exists():
                    continue
                if time.time() - other.stat().st_mtime > KEPT_DAYS * _SECONDS_IN_A_DAY:
                    remove_tree(other)
