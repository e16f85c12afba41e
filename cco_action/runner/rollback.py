"""Make the disk equal to the snapshot again, file by file. Nothing is deleted: what is in the way is moved out.

Every step works from a fresh comparison with the snapshot, so a rollback that was cut short can simply be run again.
"""

import os
import shutil
import stat
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import as_cco_error
from cco_action.files import replacing
from cco_action.git.rewind import rewind_refs
from cco_action.runner import rescue
from cco_action.runner.git_changes import is_background_config
from cco_action.runner.inventory import INODE, MODE, MTIME, SIZE, Edit, Stat, is_folder, open_up
from cco_action.runner.layout import Zone, is_inside
from cco_action.runner.scope import changed_files
from cco_action.runner.snapshot import Snapshot


class Restored(NamedTuple):
    changed: list[str]  # the files of the work tree that it found changed
    left: list[str]  # paths that still differ
    errors: list[str]  # with any, another try may help
    notes: list[str]
    saved: Path


def roll_back(snapshot: Snapshot, folder: Path) -> Restored:
    """What is displaced goes into `folder`, or on a later try into a folder of its own below that."""
    fresh = (folder / f"recovery-{n}" for n in count(1))
    while (folder / rescue.PATCH).exists() or (folder / "saved").exists():
        folder = next(fresh)
    job = _Rollback(snapshot, folder / "saved")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        job.run(folder)
    except Exception as error:
        job.errors.append(as_cco_error(error).cause)
    return Restored(job.changed, job.left, job.errors, job.notes, folder)


class _Rollback:
    def __init__(self, snapshot: Snapshot, saved: Path) -> None:
        self.snapshot = snapshot
        self.layout = snapshot.layout
        self.saved = saved
        self.changed: list[str] = []
        self.left: list[str] = []
        self.errors: list[str] = []
        self.notes: list[str] = []
        self.settled: set[str] = set()  # files with no copy that are back, though their stamps differ
        self.nested: set[str] = set()  # the git directories of work trees that the agent made inside this one
        self.orphaned: list[str] = []  # those of other work trees, if they went while the work tree stayed
        self.shares_refs = False

    def run(self, folder: Path) -> None:
        snapshot, top = self.snapshot, self.layout.top
        others = self.layout.other_work_trees()
        self.nested = {
            each
            for each, tree in others.items()
            if each not in snapshot.other_work_trees and is_inside(tree, self.layout.work_tree)
        }
        self.shares_refs = bool(others.keys() - self.nested) and os.path.isdir(f"{top.common}/refs")
        trees = snapshot.other_work_trees.items()
        self.orphaned = [
            each for each, tree in trees if os.path.isdir(tree) and not os.path.exists(f"{each}/HEAD")
        ]
        for root in self.layout.roots:
            os.makedirs(root, exist_ok=True)
        edits = snapshot.edits(unlock=True)
        self.changed = sorted(changed_files(snapshot, edits))
        self.notes += rescue.save_work(snapshot, edits, folder)
        for edit in edits:
            for each in (os.path.dirname(edit.path), edit.path):
                open_up(each)
        ours = [edit for edit in edits if self._is_ours(edit)]
        self._each(
            self._make_folder, [edit for edit in ours if is_folder(edit.old) and not is_folder(edit.new)]
        )
        self._move_back(ours, edits)
        self._each(self._restore_file, [edit for edit in self._pending() if not is_folder(edit.old)])
        pending = self._pending()
        if any(is_folder(edit.old) and is_folder(edit.new) for edit in pending):
            self._each(
                self._restore_mode,
                [edit for edit in reversed(pending) if is_folder(edit.old) and is_folder(edit.new)],
            )
            pending = self._pending()
        places = (self.layout.place(edit.path) for edit in pending)
        self.left = [name for zone, name in places if not (zone is Zone.TREE and snapshot.is_scratch(name))]
        if self.shares_refs and not any(name.startswith(".git") for name in self.left):
            moved = rewind_refs(top, snapshot.refs[0])
            if moved:
                self.notes.append(
                    f"Other work trees share the refs, so these stay as they are now: {', '.join(moved[:20])}."
                )

    def _pending(self) -> list[Edit]:
        return [
            edit for edit in self.snapshot.edits() if self._is_ours(edit) and edit.path not in self.settled
        ]

    def _is_ours(self, edit: Edit) -> bool:
        path, old, new = edit
        zone = self.layout.place(path)[0]
        if zone is Zone.STORE:
            return not new and (path in self.snapshot.objects or is_folder(old))
        if zone is Zone.FOREIGN:
            return path in self.nested or (not new and any(is_inside(path, each) for each in self.orphaned))
        if self.shares_refs and self.layout.owner(path) == self.layout.top:
            return zone is not Zone.REFS and not is_background_config(self.snapshot, edit)
        return True

    def _each(self, action: Callable[[Edit], None], edits: list[Edit]) -> None:
        """One file that fails does not keep the others from being restored."""
        for edit in edits:
            try:
                action(edit)
            except OSError as error:
                self.errors.append(f"{self.layout.place(edit.path)[1]}: {error.strerror or error}.")

    def _is_really_there(self, path: str) -> bool:
        """Not merely behind a link that stands where one of its folders stood."""
        parent = os.path.dirname(path)
        return os.path.lexists(path) and os.path.realpath(parent) == parent

    def _move_out(self, path: str) -> None:
        if not self._is_really_there(path):
            return
        target = self.saved / self.layout.place(path)[1]
        while os.path.lexists(target) or any(
            each.is_symlink() or each.is_file() for each in target.parents if each.is_relative_to(self.saved)
        ):
            target = self.saved / f"also-{os.urandom(4).hex()}" / target.name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target, copy_function=_copy_if_it_has_content)

    def _make_folder(self, edit: Edit) -> None:
        self._move_out(edit.path)
        os.makedirs(edit.path)

    def _move_back(self, ours: list[Edit], edits: list[Edit]) -> None:
        """A file with no copy may only have been moved, or had its mode changed."""
        found = {_identity(edit.new): edit.path for edit in edits if edit.new and not is_folder(edit.new)}

        def move(edit: Edit) -> None:
            path, old, new = edit
            source = found.get(_identity(old)) if old else None
            if not old or not source or not self._is_really_there(source):
                return
            if source != path:
                self._move_out(path)
                os.rename(source, path)
            elif new and new[MODE] == old[MODE]:
                return  # only its ctime tells of a change, so its content is unknown
            if stat.S_ISREG(old[MODE]):
                os.chmod(path, stat.S_IMODE(old[MODE]))
            self.settled.add(path)

        uncopied = (
            edit
            for edit in ours
            if edit.path not in self.snapshot.copies and edit.path not in self.snapshot.objects
        )
        self._each(move, [edit for edit in uncopied if edit.old and not is_folder(edit.old)])

    def _restore_file(self, edit: Edit) -> None:
        path, old, _ = edit
        snapshot = self.snapshot
        if old and path not in snapshot.copies and path not in snapshot.objects:
            return  # what is there now may be all that is left of it
        self._move_out(path)
        parent = os.path.dirname(path)
        if old and os.path.realpath(parent) != parent:
            raise OSError("a link stands in place of its folder")
        if path in snapshot.objects:
            _link_or_copy(snapshot.objects[path], path)
        elif old:
            snapshot.copies.restore(path, old, path)

    def _restore_mode(self, edit: Edit) -> None:
        assert edit.old
        os.chmod(edit.path, stat.S_IMODE(edit.old[MODE]))


def _identity(found: Stat) -> tuple[int, int, int]:
    return found[INODE], found[SIZE], found[MTIME]


def _copy_if_it_has_content(source: str, target: str) -> None:
    """Across file systems. A pipe or a socket holds nothing to save."""
    if os.path.isfile(source):
        shutil.copy2(source, target)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        with open(source, "rb") as original, replacing(target, 0o444) as file:
            shutil.copyfileobj(original, file)
