"""Where a work tree's runs are kept: the lock, the journal of the run under way, and old run folders."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.runner.workspace.in_place.scan import remove_tree

KEPT_RUNS = 20
KEPT_DAYS = 90  # for the runs of a work tree that is no longer used
_JOURNAL = "unfinished.json"


def _state_folder() -> Path:
    given = os.environ.get("XDG_STATE_HOME", "")
    return Path(
        given if os.path.isabs(given) else os.path.expanduser("~/.local/state"), "cco", "runs"
    ).resolve()


class Store:
    def __init__(self, work_tree: Path) -> None:
        self.work_tree = work_tree
        digest = hashlib.sha256(os.fsencode(work_tree)).hexdigest()[:16]
        self.folder = _state_folder() / f"{work_tree.name[:40]}-{digest}"
        self._journal = self.folder / _JOURNAL

    @classmethod
    def around(cls, root: str | None) -> "Store":
        """Found without git: after a crash, the repository's config may be the agent's, or .git may be gone."""
        start = Path(root or ".").resolve()
        for folder in (start, *start.parents) if start.is_dir() else ():
            if cls(folder).is_unfinished or os.path.lexists(folder / ".git"):
                return cls(folder)
        raise CcoError(
            "not_a_repository",
            f"{start} is not in a git work tree.",
            "Run cco inside one, or name one with --project-root.",
        )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        if self.folder.is_relative_to(self.work_tree):
            cause = f"Snapshots would be kept inside the work tree, in {self.folder}."
            raise CcoError("usage", cause, "Set XDG_STATE_HOME to a folder outside it.")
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

    def note(self, **fields: Any) -> None:
        write_atomic(self._journal, json.dumps({"version": 1, **fields}).encode())

    def read(self) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(self._journal.read_bytes())
        if fields["version"] != 1:
            raise ValueError("it was written by a newer cco")
        return fields

    def finish(self) -> None:
        self._journal.unlink(missing_ok=True)

    def new_run(self) -> Path:
        for old in sorted(self.folder.glob("run-*"))[: 1 - KEPT_RUNS]:
            remove_tree(old)
        for other in self.folder.parent.iterdir():
            with contextlib.suppress(OSError):
                is_unused = time.time() - other.stat().st_mtime > KEPT_DAYS * 86400
                if is_unused and other != self.folder and not (other / _JOURNAL).exists():
                    remove_tree(other)
        folder = self.folder / f"run-{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}"
        folder.mkdir()
        return folder
