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
from cco_action.execution import folders
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.runner_settings import SCRATCH
from cco_action.runner.store import PATCH
from cco_action.runner.workspace.in_place import nested_trees, rescue, shared_refs
from cco_action.runner.workspace.in_place.installed import dependency_folders
from cco_action.runner.workspace.in_place.inventory import (
    MODE,
    DiskChange,
    exists_in_place,
    is_folder,
    stat_of,
)
from cco_action.runner.workspace.in_place.layout import Zone, is_inside
from cco_action.runner.workspace.in_place.linked_files import LinkedFile
from cco_action.runner.workspace.in_place.moved_files import MovedFiles
from cco_action.runner.workspace.in_place.ownership import Ownership
from cco_action.runner.workspace.in_place.remainder import Remainder
from cco_action.runner.workspace.in_place.snapshot import DAMAGE, LINKED, Snapshot
from cco_action.text import listed

_SAVED = "saved"


@dataclass
class RollbackReport:
    """What a rollback saved, and what it could not restore."""

    folder: Path  # where the rejected work is saved
    changed_files: list[str] = field(default_factory=list)  # of the work tree, before the rollback
    unrestored: list[str] = field(default_factory=list)  # names that still differ
    errors: list[str] = field(default_factory=list)  # with any, another try may help
    notes: list[str] = field(default_factory=list)
    damage: str | None = None  # what is wrong with the snapshot; then nothing was touched


def roll_back(snapshot: Snapshot, attempt_folder: Path) -> RollbackReport:
    report = RollbackReport(_unused_folder(attempt_folder))
    try:
        snapshot.require_whole()
        remainder = Remainder.load(snapshot.folder)
    except DAMAGE as error:
        report.damage = str(error)
        return report
    try:
        report.folder.mkdir(parents=True, exist_ok=True)
        _Rollback(snapshot, report, remainder).run()
    except Exception as error:
        report.errors.append(as_cco_error(error).cause)
    if report.errors or report.unrestored:
        _record_remainder(snapshot, report, remainder)
    return report


def _record_remainder(snapshot: Snapshot, report: RollbackReport, earlier: Remainder | None) -> None:
    """Note what is left undone. Without this record, the next try is like one after a kill."""
    with contextlib.suppress(OSError):
        if earlier:
            earlier._replace(errors=report.errors).save(snapshot.folder)
            return
        edits = {edit.path: edit.new for edit in snapshot.edits()}
        edits |= {file.path: stat_of(file.path) for file in snapshot.changed_linked_files()}
        Remainder(edits, report.errors).save(snapshot.folder)


def _unused_folder(attempt_folder: Path) -> Path:
    """A folder for the rejected work, such that a later try does not overwrite what an earlier one saved."""
    folder = attempt_folder
    tries = 0
    while (folder / PATCH).exists() or (folder / _SAVED).exists():
        tries += 1
        folder = attempt_folder / f"recovery-{tries}"
    return folder


class _Rollback:
    """One try at a rollback. It fills in the report as it goes."""

    def __init__(self, snapshot: Snapshot, report: RollbackReport, remainder: Remainder | None) -> None:
        self._snapshot = snapshot
        self._remainder = remainder
        self._later_work: set[str] = set()  # paths
        self._layout = snapshot.layout
        self._report = report
        self._ownership = Ownership(snapshot)
        self._moved_files = MovedFiles(snapshot)

    def run(self) -> None:
        for root in self._layout.roots:
            os.makedirs(root, exist_ok=True)
        edits = self._snapshot.edits(unlock=True)
        if self._remainder:
            edits = self._leave_later_work(edits, self._remainder)
        self._report.changed_files = sorted(self._snapshot.changed_files(edits))
        self._report.notes += rescue.save_work(self._snapshot, edits, self._report.folder)
        _unlock_folders(edits)
        self._restore_folders_and_moved_files(edits)
        self._restore_the_rest()
        self._report_what_is_left()
        for file in self._snapshot.changed_linked_files():
            self._restore_linked(file)
        if self._ownership.has_shared_refs:
            self._rewind_shared_refs()
        self._report_nested_trees(edits)

    def _report_nested_trees(self, edits: list[DiskChange]) -> None:
        restored = self._ownership.deleted_trees.values()
        if restored:
            names = sorted(self._layout.place(tree).name for tree in restored)
            self._report.notes.append(f"These deleted work trees are restored: {listed(names)}.")
        staying = nested_trees.edits_that_stay(self._snapshot, edits, restored)
        if staying:
            before = self._snapshot.folder.parent / "before"
            self._snapshot.export_old(staying.values(), before)
            self._report.notes.append(
                f"These changed in another work tree, and stay: {listed(sorted(staying))}. "
                f"Any old content is in {before}."
            )

    def _leave_later_work(self, edits: list[DiskChange], remainder: Remainder) -> list[DiskChange]:
        """Spare what has changed since the failed rollback. Returns the edits that are still the run's."""
        self._later_work = remainder.later_work(edits)
        names = sorted(self._snapshot.changed_files(edit for edit in edits if edit.path in self._later_work))
        if names:
            self._report.notes.append(f"These changed after the failed rollback, and stay: {listed(names)}.")
        return [edit for edit in edits if edit.path not in self._later_work]

    def _restore_folders_and_moved_files(self, edits: list[DiskChange]) -> None:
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

    def _report_what_is_left(self) -> None:
        """Report each path that still differs, as a note or as a loss.

        Tools are expected to rewrite scratch files and to clear their caches, and a nested work tree's
        dependencies are no reason to stop runs in this one. All else is a loss.
        """
        caches = PatternList(map(Pattern, SCRATCH), Dialect.ALLOW)
        scratch = []
        pending = self._pending()
        nested = [edit.path for edit in pending if self._snapshot.nested_tree_of(edit.path)]
        installed = dependency_folders(nested, self._layout.work_tree, self._snapshot.inventory)
        if installed:
            names = sorted({self._layout.place(folder).name for folder in installed.values()})
            self._report.notes.append(f"Install these dependencies again: {listed(names)}.")
        for edit in pending:
            if edit.path in installed:
                continue
            zone, name = self._layout.place(edit.path)
            is_scratch = zone is Zone.TREE and self._snapshot.is_scratch(name)
            if is_scratch and (edit.new or caches.match(name)):
                scratch.append(name)
            else:
                self._report.unrestored.append(name)
        if scratch:
            self._report.notes.append(f"These scratch files could not be put back: {listed(scratch)}.")

    def _restore_linked(self, file: LinkedFile) -> None:
        """Restore a file outside the repository.

        One in a linked folder is only reported: that may be another project, where others work.
        """
        edit = DiskChange(file.path, file.old, stat_of(file.path))
        if self._remainder and not self._remainder.has(edit):
            return
        folder = os.path.dirname(file.path)
        is_plain = os.path.realpath(folder) == folder and not is_folder(edit.new)
        if file.is_in_linked_folder or not is_plain or (file.old and file.path not in self._snapshot.copies):
            self._snapshot.export_old_linked([file], self._snapshot.folder.parent / "before")
            self._report.unrestored.append(file.name)
            return
        if edit.new:
            saved = self._report.folder / _SAVED / LINKED / file.path.lstrip("/")
            saved.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file.path, saved, copy_function=_copy_if_it_has_content)
        if file.old:
            self._snapshot.restore(file.path, file.old, to=file.path)
        self._report.notes.append(f"{file.path}, outside the repository, is restored too.")

    def _rewind_shared_refs(self) -> None:
        if any(name.startswith(".git/") for name in self._report.unrestored):
            return  # git would run under a config that may still be the agent's
        head = f"{self._layout.top.own}/HEAD"
        if any(path == head or self._layout.place(path).zone is Zone.REFS for path in self._later_work):
            self._report.notes.append("Refs have changed since the failed rollback, so all stay as they are.")
            return
        self._report.notes += shared_refs.rewind(self._snapshot)

    def _pending(self) -> list[DiskChange]:
        """What is still to be undone."""
        edits = [edit for edit in self._snapshot.edits() if edit.path not in self._later_work]
        return [
            edit for edit in edits if self._ownership.is_ours(edit) and not self._moved_files.is_back(edit)
        ]

    @contextlib.contextmanager
    def _noting_error(self, edit: DiskChange) -> Iterator[None]:
        """Report a file's failure, and let the other files be restored."""
        try:
            yield
        except OSError as error:
            self._report.errors.append(f"{self._layout.place(edit.path).name}: {error.strerror or error}.")

    def _move_back(self, edit: DiskChange, location: str) -> None:
        if location != edit.path:
            self._make_room(edit.path)
            os.rename(location, edit.path)
        _restore_mode(edit)

    def _restore_file(self, edit: DiskChange) -> None:
        if not edit.old:
            self._move_out(edit.path)
        elif self._snapshot.has_copy(edit.path):  # else what is there now may be all that is left of it
            self._make_room(edit.path)
            self._snapshot.restore(edit.path, edit.old, to=edit.path)

    def _make_room(self, path: str) -> None:
        """Move out whatever is at `path`. Raises if a write there would go through a link."""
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


def _unlock_folders(edits: list[DiskChange]) -> None:
    """Give write access to each changed folder and each folder with a change, since a move needs both."""
    paths = {edit.path for edit in edits} | {os.path.dirname(edit.path) for edit in edits}
    for path in paths:
        if exists_in_place(path):
            folders.unlock(path)


def _restore_mode(edit: DiskChange) -> None:
    if edit.old and exists_in_place(edit.path) and not os.path.islink(edit.path):
        os.chmod(edit.path, stat.S_IMODE(edit.old[MODE]))


def _is_free(target: Path, saved: Path) -> bool:
    """Whether `target` is unused, and no saved file or link stands in place of one of its folders."""
    if os.path.lexists(target):
        return False
    parent = os.path.dirname(target)
    while is_inside(parent, str(saved)):
        if os.path.islink(parent) or os.path.isfile(parent):
            return False
        parent = os.path.dirname(parent)
    return True


def _copy_if_it_has_content(source: str, target: str) -> None:
    """For a move across file systems. A pipe or a socket holds nothing to save."""
    if not os.path.isfile(source):
        return
    if not os.access(source, os.R_OK):
        with contextlib.suppress(OSError):
            os.chmod(source, 0o600)
    shutil.copy2(source, target)
