"""Make the disk equal to the snapshot again, file by file. Nothing is deleted: what is in the way is moved out.

Every step works from a fresh comparison with the snapshot, so a rollback that was cut short can simply be run again.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cco_action.errors import as_cco_error
from cco_action.git.rewind import rewind_refs
from cco_action.runner import folders
from cco_action.runner.store import PATCH
from cco_action.runner.workspace.in_place import rescue
from cco_action.runner.workspace.in_place.inventory import MODE, Edit, exists_in_place, is_folder
from cco_action.runner.workspace.in_place.layout import Zone
from cco_action.runner.workspace.in_place.moved_files import MovedFiles
from cco_action.runner.workspace.in_place.ownership import Ownership
from cco_action.runner.workspace.in_place.snapshot import Snapshot

_SAVED = "saved"
_SHOWN_REFS = 20


@dataclass
class RollbackReport:
    folder: Path  # where the rejected work is saved
    changed_files: list[str] = field(default_factory=list)  # of the work tree, before the rollback
    unrestored: list[str] = field(default_factory=list)  # names that still differ
    errors: list[str] = field(default_factory=list)  # with any, another try may help
    notes: list[str] = field(default_factory=list)


def roll_back(snapshot: Snapshot, attempt_folder: Path) -> RollbackReport:
    report = RollbackReport(_unused_folder(attempt_folder))
    try:
        report.folder.mkdir(parents=True, exist_ok=True)
        _Rollback(snapshot, report).run()
    except Exception as error:
        report.errors.append(as_cco_error(error).cause)
    return report


def _unused_folder(attempt_folder: Path) -> Path:
    """A later try must not overwrite what an earlier one saved."""
    folder = attempt_folder
    tries = 0
    while (folder / PATCH).exists() or (folder / _SAVED).exists():
        tries += 1
        folder = attempt_folder / f"recovery-{tries}"
    return folder


class _Rollback:
    def __init__(self, snapshot: Snapshot, report: RollbackReport) -> None:
        self._snapshot = snapshot
        self._layout = snapshot.layout
        self._report = report
        self._ownership = Ownership(snapshot)
        self._moved_files = MovedFiles(snapshot)

    def run(self) -> None:
        for root in self._layout.roots:
            os.makedirs(root, exist_ok=True)
        edits = self._snapshot.edits(unlock=True)
        self._report.changed_files = sorted(self._snapshot.changed_files(edits))
        self._report.notes += rescue.save_work(self._snapshot, edits, self._report.folder)
        _unlock_folders(edits)
        self._restore_folders_and_moved_files(edits)
        self._restore_the_rest()
        self._report.unrestored = self._unrestored_names()
        if self._ownership.has_shared_refs:
            self._rewind_shared_refs()

    def _restore_folders_and_moved_files(self, edits: list[Edit]) -> None:
        """These go first: a file with no copy must be home before the folder that it was moved to is cleared."""
        ours = [edit for edit in edits if self._ownership.is_ours(edit)]
        locations = self._moved_files.gather(ours, edits)
        for edit in ours:
            if is_folder(edit.old) and not is_folder(edit.new):
                with self._noting_error(edit):
                    self._make_room(edit.path)
                    os.makedirs(edit.path)
        for edit in ours:
            if edit.path in locations:
                with self._noting_error(edit):
                    self._move_back(edit, locations[edit.path])

    def _restore_the_rest(self) -> None:
        pending = self._pending()
        for edit in pending:
            if not is_folder(edit.old):
                with self._noting_error(edit):
                    self._restore_file(edit)
        for edit in reversed(pending):  # children first, because a mode may lock a folder
            if is_folder(edit.old):
                with self._noting_error(edit):
                    _restore_mode(edit)

    def _unrestored_names(self) -> list[str]:
        names = []
        for edit in self._pending():
            zone, name = self._layout.place(edit.path)
            if not (zone is Zone.TREE and self._snapshot.is_scratch(name)):
                names.append(name)
        return names

    def _rewind_shared_refs(self) -> None:
        if any(name.startswith(".git/") for name in self._report.unrestored):
            return  # git would run under a config that may still be the agent's
        still_moved = rewind_refs(self._layout.top, self._snapshot.top.refs)
        if still_moved:
            names = ", ".join(still_moved[:_SHOWN_REFS])
            self._report.notes.append(
                f"Other work trees share the refs, so these stay as they are now: {names}."
            )

    def _pending(self) -> list[Edit]:
        """What is still to be undone."""
        ours = [edit for edit in self._snapshot.edits() if self._ownership.is_ours(edit)]
        return [edit for edit in ours if not self._moved_files.is_back(edit)]

    @contextlib.contextmanager
    def _noting_error(self, edit: Edit) -> Iterator[None]:
        """One file that fails does not keep the others from being restored."""
        try:
            yield
        except OSError as error:
            self._report.errors.append(f"{self._layout.place(edit.path).name}: {error.strerror or error}.")

    def _move_back(self, edit: Edit, location: str) -> None:
        if location != edit.path:
            self._make_room(edit.path)
            os.rename(location, edit.path)
        _restore_mode(edit)

    def _restore_file(self, edit: Edit) -> None:
        if not edit.old:
            self._move_out(edit.path)
        elif self._snapshot.has_copy(edit.path):  # else what is there now may be all that is left of it
            self._make_room(edit.path)
            self._snapshot.restore(edit.path, edit.old, to=edit.path)

    def _make_room(self, path: str) -> None:
        """Raises if a write to `path` would go through a link."""
        parent = os.path.dirname(path)
        if os.path.realpath(parent) != parent:
            raise OSError("a link stands in place of its folder")
        self._move_out(path)

    def _move_out(self, path: str) -> None:
        if not exists_in_place(path):
            return
        saved = self._report.folder / _SAVED
        target = saved / self._layout.place(path).name
        while not _is_free(target, saved):
            target = saved / f"also-{os.urandom(4).hex()}" / target.name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target, copy_function=_copy_if_it_has_content)


def _unlock_folders(edits: list[Edit]) -> None:
    """Moving a file needs write access to its folder, and moving a folder needs it to that folder too."""
    paths = {edit.path for edit in edits} | {os.path.dirname(edit.path) for edit in edits}
    for path in paths:
        if exists_in_place(path):
            folders.unlock(path)


def _restore_mode(edit: Edit) -> None:
    if edit.old and exists_in_place(edit.path) and not os.path.islink(edit.path):
        os.chmod(edit.path, stat.S_IMODE(edit.old[MODE]))


def _is_free(target: Path, saved: Path) -> bool:
    """Nothing is there, and no file or link that was saved earlier stands in place of one of its folders."""
    if os.path.lexists(target):
        return False
    parents = [parent for parent in target.parents if parent.is_relative_to(saved)]
    return not any(parent.is_symlink() or parent.is_file() for parent in parents)


def _copy_if_it_has_content(source: str, target: str) -> None:
    """For a move across file systems. A pipe or a socket holds nothing to save."""
    if not os.path.isfile(source):
        return
    if not os.access(source, os.R_OK):
        with contextlib.suppress(OSError):
            os.chmod(source, 0o600)
    shutil.copy2(source, target)
