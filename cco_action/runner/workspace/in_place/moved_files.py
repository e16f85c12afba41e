"""Files that have no copy, but that were only moved, linked to, or given another mode. They can still go back."""

import json
import os
import stat
from collections import defaultdict
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.runner.workspace.in_place.inventory import (
    DiskChange,
    FileIdentity,
    identity,
    is_folder,
    look_up,
)
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import encode


class MovedFiles:
    """Finds such files by their inode, size and time, so that a rollback can move them back."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        # The files whose new ctime has a known cause. On disk, because a later try could no longer tell.
        self._record = snapshot.folder / "moved.json"
        self._explained: set[str] = set()
        if self._record.exists():
            self._explained = set(json.loads(self._record.read_bytes()))

    def is_back(self, edit: DiskChange) -> bool:
        return edit.path in self._explained and edit.keeps_mode and edit.keeps_identity

    def gather(self, to_undo: list[DiskChange], all_edits: list[DiskChange]) -> dict[str, str]:
        """Where each moved file is now, by its old path. One that is in the way of a restore is first moved aside."""
        locations = self._locate(to_undo, all_edits)
        if locations:
            self._explained.update(locations)
            write_atomic(self._record, encode(json.dumps(sorted(self._explained))))
        for old_path, location in locations.items():
            if location != old_path:
                locations[old_path] = self._park(location)
        return locations

    def _locate(self, to_undo: list[DiskChange], all_edits: list[DiskChange]) -> dict[str, str]:
        new_paths: dict[FileIdentity, list[str]] = defaultdict(list)
        for edit in all_edits:
            if edit.new and not edit.keeps_identity:
                new_paths[identity(edit.new)].append(edit.path)

        locations = {}
        for edit in to_undo:
            if not edit.old or is_folder(edit.old) or self._snapshot.has_copy(edit.path):
                continue
            other_names = new_paths[identity(edit.old)]
            if edit.keeps_identity:
                # A new link or mode explains the new ctime. With neither, the content may have changed.
                if other_names or not edit.keeps_mode:
                    locations[edit.path] = edit.path
            elif other_names:
                locations[edit.path] = other_names.pop()
        return locations

    def _park(self, path: str) -> str:
        """Move a file aside if its place, or that of a folder above it, is needed. Returns where it is then."""
        for place in (Path(path), *Path(path).parents):
            if self._is_needed(str(place)):
                parked = f"{place.parent}/.cco-moved-{os.urandom(6).hex()}"
                os.rename(path, parked)
                return parked
        return path

    def _is_needed(self, path: str) -> bool:
        """Whether something else is going to be restored at this path."""
        old = look_up(self._snapshot.inventory, path)
        if not old:
            return False
        is_still_a_folder = is_folder(old) and stat.S_ISDIR(os.lstat(path).st_mode)
        return not is_still_a_folder
