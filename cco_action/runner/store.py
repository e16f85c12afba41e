"""Where a work tree's runs are kept: the lock, the journal of the run under way, and old run folders."""

import contextlib
import errno
import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from cco_action.errors import CcoError, UsageError
from cco_action.execution.folders import remove_tree
from cco_action.files import write_atomic
from cco_action.git.process import Git, environment
from cco_action.git.worktree import all_work_trees
from cco_action.runner import retention
from cco_action.runner.record import RunRecord
from cco_action.text import encode

ENVELOPE = "execution_envelope.json"
PATCH = "rejected.patch"
KEPT_PATCH = "kept.patch"
NAME_FORMAT = "run-%Y%m%d-%H%M%S-%f"  # of a run's folder, in UTC
LEFT_OUT_OF_PATCH = "is saved, but too large or unreadable for the patch"  # in a run's message, after a name
KEPT_DAYS = 90  # for the runs of a work tree that is no longer used
_SECONDS_IN_A_DAY = 24 * 60 * 60
_JOURNAL = "unfinished.json"
_KEPT_JOURNAL = "kept.json"
_JOURNAL_VERSION = 1
_RUN_LOCK = "lock"
_PROBE_SECONDS = 0.05  # another command that only looks holds a lock for less than this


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


def is_live(run_dir: Path) -> bool:
    """Whether the run's cco is still at work. The system frees the lock of one that is killed."""
    lock = run_dir / _RUN_LOCK
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=_PROBE_SECONDS, poll_interval=_PROBE_SECONDS / 5):
            return False
    except Timeout:
        return True


def is_isolated(run_dir: Path) -> bool:
    """Whether this was an isolated run.

    A run whose record cannot be read counts as one in place, which may hold the only copy of a file.
    """
    try:
        record = RunRecord.read(run_dir)
    except CcoError:
        return False
    return bool(record and record.isolated)


def _read_journal(file: Path) -> Journal:
    fields = json.loads(file.read_bytes())
    if fields["version"] != _JOURNAL_VERSION:
        raise ValueError("it was written by a newer cco")
    if not fields["mark"]:  # it would match every process that has none
        raise ValueError("it does not name the run")
    return Journal(fields["attempt"], fields["mark"], fields["process"])


class RunStore:
    """The folder, outside the work tree, that holds one work tree's runs."""

    def __init__(self, work_tree: Path) -> None:
        self.work_tree = work_tree
        digest = hashlib.sha256(os.fsencode(work_tree)).hexdigest()[:16]
        self.folder = _state_folder() / f"{work_tree.name[:40]}-{digest}"
        self._journal = self.folder / _JOURNAL

    @classmethod
    def around(cls, root: str | None) -> "RunStore":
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
        self.make_folder()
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
        return _read_journal(self._journal)

    def mark_journal_as_kept(self) -> None:
        """End the attempt and note that its work was kept, in one step that needs no free space."""
        self._journal.replace(self.folder / _KEPT_JOURNAL)

    def read_kept_journal(self) -> Journal:
        return _read_journal(self.folder / _KEPT_JOURNAL)

    def remove_kept_journal(self) -> None:
        (self.folder / _KEPT_JOURNAL).unlink(missing_ok=True)

    def remove_journal(self) -> None:
        self._journal.unlink(missing_ok=True)

    def run_folders(self) -> list[Path]:
        """The folders of the runs, newest first. A run's id is the name of its folder."""
        return sorted(self.folder.glob("run-*"), reverse=True)

    def with_other_work_trees(self) -> list["RunStore"]:
        """This store, and those of the repository's other work trees."""
        git = Git(str(self.work_tree), environment(inherit_repository=False))
        try:
            others = set(all_work_trees(git)) - {self.work_tree}
        except CcoError:
            return [self]  # a killed run may have left the repository broken
        return [self, *map(RunStore, sorted(others))]

    @contextlib.contextmanager
    def new_run(self, record: RunRecord) -> Iterator[Path]:
        """A new run's folder. The run counts as live inside this block. Any number may start at once."""
        self.make_folder()
        if not record.isolated:
            self._remove_old_runs_in_place()
        self._remove_unused_stores()
        # It gets its name last, so that no other command sees a live run without its lock or its record.
        folder = Path(tempfile.mkdtemp(prefix=".starting-", dir=self.folder))
        with FileLock(folder / _RUN_LOCK):
            try:
                record.write(folder)
                folder = self._name_by_time(folder)
            except BaseException:
                remove_tree(folder)
                raise
            yield folder
        if record.isolated:
            self._remove_old_isolated_runs(just_ended=folder)

    def make_folder(self) -> None:
        if self.folder.is_relative_to(self.work_tree):
            cause = f"Snapshots would be kept inside the work tree, in {self.folder}."
            raise UsageError(cause, "Set XDG_STATE_HOME to a folder outside it.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of files such as .env

    def _name_by_time(self, folder: Path) -> Path:
        while True:
            name = datetime.now(timezone.utc).strftime(NAME_FORMAT)
            try:
                return folder.rename(self.folder / name)
            except OSError as error:
                if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
                    raise

    def _remove_old_runs_in_place(self) -> None:
        """Make room for one more run. The caller has the work tree, so none is live or awaits recovery."""
        in_place = [run for run in self.run_folders() if not is_isolated(run)]
        for run in in_place[retention.KEPT_RUNS_IN_PLACE - 1 :]:
            remove_tree(run)

    def _remove_old_isolated_runs(self, just_ended: Path) -> None:
        runs = [run for store in self.with_other_work_trees() for run in store.run_folders()]
        finished = [run for run in runs if is_isolated(run) and not is_live(run)]
        finished.sort(key=lambda run: run.name, reverse=True)
        for run in retention.past_the_size_limit(finished):
            if run != just_ended:  # its summary is about to name it
                remove_tree(run)

    def _remove_unused_stores(self) -> None:
        for other in self.folder.parent.iterdir():
            with contextlib.suppress(OSError):
                if other == self.folder or (other / _JOURNAL).exists():
                    continue
                if time.time() - other.stat().st_mtime > KEPT_DAYS * _SECONDS_IN_A_DAY:
                    remove_tree(other)
