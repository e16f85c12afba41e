"""What a failed rollback left undone. A later try keeps to that, since all else that differs is the user's."""

import contextlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from cco_action.files import write_atomic
from cco_action.runner.workspace.in_place.inventory import DiskChange, Stat, identity, is_folder
from cco_action.text import encode

_RECORD = "remainder.json"
_SPARE = "spare"
_SPARE_BYTES = 256 * 1024


def set_space_aside(snapshot_folder: Path) -> None:
    """Reserve disk space for the record, since a full disk is a likely reason for a rollback to fail."""
    (snapshot_folder / _SPARE).write_bytes(os.urandom(_SPARE_BYTES))


class Remainder(NamedTuple):
    """The record of what still differed from the snapshot when a rollback failed."""

    edits: dict[str, Stat | None]  # what was at each path that still differed
    errors: list[str]  # with none, only files with no copy are left

    def save(self, snapshot_folder: Path) -> None:
        (snapshot_folder / _SPARE).unlink(missing_ok=True)
        write_atomic(snapshot_folder / _RECORD, encode(json.dumps(self._asdict())))

    @classmethod
    def load(cls, snapshot_folder: Path) -> "Remainder | None":
        with contextlib.suppress(FileNotFoundError):
            record = json.loads((snapshot_folder / _RECORD).read_bytes())
            return cls(record["edits"], record["errors"])
        return None

    def later_work(self, edits: list[DiskChange]) -> set[str]:
        """The paths that have changed since, and the new folders that hold them."""
        later = {edit.path for edit in edits if not self.has(edit)}
        holders = {str(folder) for path in later for folder in Path(path).parents}
        return later | {edit.path for edit in edits if edit.path in holders and is_folder(edit.new)}

    def has(self, edit: DiskChange) -> bool:
        """Whether an edit was left by the failed rollback, and not made since."""
        if edit.path not in self.edits:
            return False
        if not edit.new:  # a restore takes nothing away here
            return True
        left = self.edits[edit.path]
        if not left:
            return False
        return (is_folder(left) and is_folder(edit.new)) or identity(left) == identity(edit.new)
