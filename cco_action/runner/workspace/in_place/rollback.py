"""Make the disk equal to the snapshot again, file by file. Nothing is deleted: what is in the way is moved out.

Every step works from a fresh comparison with the snapshot, so a rollback that was cut short can simply be run again.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import as_cco_error
from cco_action.files import write_atomic
from cco_action.git.rewind import rewind_refs
from cco_action.runner.workspace.in_place import rescue
from cco_action.runner.workspace.in_place.git_changes import is_background_config
from cco_action.runner.workspace.in_place.inventory import (
    MODE,
    Edit,
    identity,
    is_folder,
    is_really_there,
    look_up,
)
from cco_action.runner.workspace.in_place.layout import Zone, is_inside
from cco_action.runner.workspace.in_place.scan import open_up
from cco_action.runner.workspace.in_place.scope import changed_files
from cco_action.runner.workspace.in_place.snapshot import Snapshot

_SAVED = "saved"
_HASHED = re.compile(r"/objects/(?:pack/pack-)?([0-9a-f]{2}/?[0-9a-f]{38,62})(\.\w+)?$")


class Restored(NamedTuple):
    changed: list[str]  # the files of the work tree that it found changed
    left: list[str]  # paths that still differ
    errors: list[str]  # with any, another try may help
    notes: list[str]
    saved: Path


def roll_back(snapshot: Snapshot, folder: Path) -> Restored:
    """What is displaced goes into `folder`, or on a later try into a folder of its own below that."""
    fresh = (folder / f"recovery-{n}" for n in count(1))
    while (folder / rescue.PATCH).exists() or (folder / _SAVED).exists():
        folder = next(fresh)
    result = Restored([], [], [], [], folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _Rollback(snapshot, result).run()
    except Exception as error:
        result.errors.append(as_cco_error(error).cause)
    return result


class _Share:
    """Which edits a rollback undoes. Other work trees and other programs write to a git directory too."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        layout, known = snapshot.layout, snapshot.other_work_trees
        common, others = layout.top.common, layout.other_work_trees()
        inner = {each for each, tree in others.items() if is_inside(tree, layout.work_tree)}
        self._made_by_agent = inner - known.keys()
        staying = others.keys() - self._made_by_agent
        if not staying:
            self._made_by_agent.add(f"{common}/worktrees")
        self.has_shared_refs = bool(staying) and os.path.isdir(f"{common}/refs")
        # Neither a work tree that is still there nor a program gives up its whole folder.
        self._wiped = [each for each, tree in known.items() if os.path.isdir(tree)]
        self._wiped += [f"{common}/{name}" for name in snapshot.files.get(common, ()) if name != "worktrees"]
        self._wiped = [each for each in self._wiped if not os.path.lexists(each)]

    def includes(self, edit: Edit) -> bool:
        path, old, new = edit
        layout = self._snapshot.layout
        zone = layout.place(path)[0]
        if zone is Zone.STORE:
            return path in self._snapshot.objects or is_folder(old) or (not old and self._is_misfit(path))
        if zone is Zone.FOREIGN:
            if not old:
                return path in self._made_by_agent
            return not new and any(is_inside(path, each) for each in self._wiped)
        if self.has_shared_refs and layout.owner(path) == layout.top:
            return zone is not Zone.REFS and not is_background_config(self._snapshot, edit)
        return True

    def _is_misfit(self, path: str) -> bool:
        """New objects can stay, unless a fresh `git init` made them with another hash."""
        at, named = self._snapshot.layout.owner(path), _HASHED.search(path)
        if not at or not named:
            return path.endswith("/objects/info/commit-graph")  # it may be such a one, and git can do without
        return len(named[1].replace("/", "")) != 2 * hashlib.new(at.object_format).digest_size


class _Rollback:
    def __init__(self, snapshot: Snapshot, result: Restored) -> None:
        self._snapshot = snapshot
        self._layout = snapshot.layout
        self._result = result
        self._share = _Share(snapshot)
        # Files with no copy whose new ctime has a known cause. On disk, because a later try could not tell.
        self._record = snapshot.folder / "moved.json"
        self._moved = set(json.loads(self._record.read_bytes()) if self._record.exists() else ())

    def run(self) -> None:
        snapshot, result = self._snapshot, self._result
        for root in self._layout.roots:
            os.makedirs(root, exist_ok=True)
        edits = snapshot.edits(unlock=True)
        result.changed.extend(sorted(changed_files(snapshot, edits)))
        result.notes.extend(rescue.save_work(snapshot, edits, result.saved))
        for path in {each for edit in edits for each in (os.path.dirname(edit.path), edit.path)}:
            if is_really_there(path):
                open_up(path)
        places = (self._layout.place(edit.path) for edit in self._restore(edits))
        result.left.extend(
            name for zone, name in places if zone is not Zone.TREE or not snapshot.is_scratch(name)
        )
        if self._share.has_shared_refs and not any(name.startswith(".git/") for name in result.left):
            moved = ", ".join(rewind_refs(self._layout.top, snapshot.refs[0])[:20])
            if moved:
                result.notes.append(
                    f"Other work trees share the refs, so these stay as they are now: {moved}."
                )

    def _restore(self, edits: list[Edit]) -> list[Edit]:
        """Returns what still differs."""
        ours = list(filter(self._share.includes, edits))
        sources = self._gather_moved(ours, edits)
        self._each(
            self._make_folder, (edit for edit in ours if is_folder(edit.old) and not is_folder(edit.new))
        )
        self._each(
            lambda edit: self._move_back(edit, sources[edit.path]),
            (edit for edit in ours if edit.path in sources),
        )
        pending = self._pending()
        self._each(self._restore_file, (edit for edit in pending if not is_folder(edit.old)))
        self._each(self._restore_mode, (edit for edit in reversed(pending) if is_folder(edit.old)))
        return self._pending()

    def _pending(self) -> list[Edit]:
        return [
            edit for edit in self._snapshot.edits() if self._share.includes(edit) and not self._is_back(edit)
        ]

    def _is_back(self, edit: Edit) -> bool:
        path, old, new = edit
        return bool(
            path in self._moved and old and new and old[MODE] == new[MODE] and identity(old) == identity(new)
        )

    def _each(self, action: Callable[[Edit], None], edits: Iterable[Edit]) -> None:
        """One file that fails does not keep the others from being restored."""
        for edit in edits:
            try:
                action(edit)
            except OSError as error:
                self._result.errors.append(f"{self._layout.place(edit.path)[1]}: {error.strerror or error}.")

    def _gather_moved(self, ours: list[Edit], edits: list[Edit]) -> dict[str, str]:
        """Where each file with no copy is now, if it was only moved, linked to, or given another mode."""
        elsewhere: dict[tuple[int, int, int], list[str]] = {}
        for path, old, new in edits:
            if new and not (old and identity(old) == identity(new)):
                elsewhere.setdefault(identity(new), []).append(path)
        sources = {}
        for path, old, new in ours:
            if not old or is_folder(old) or self._snapshot.has_copy(path):
                continue
            names = elsewhere.get(identity(old))
            if new and identity(new) == identity(old):
                if (
                    names or new[MODE] != old[MODE]
                ):  # else only its ctime tells of a change: its content is unknown
                    sources[path] = path
            elif names:
                sources[path] = names.pop()
        if sources:
            self._moved.update(sources)
            write_atomic(self._record, json.dumps(sorted(self._moved)).encode())
        return {path: path if source == path else self._park(source) for path, source in sources.items()}

    def _park(self, path: str) -> str:
        """Get a file out of any place that something else will be restored to."""
        taken = next((each for each in (path, *map(str, Path(path).parents)) if self._is_taken(each)), None)
        if not taken:
            return path
        parked = f"{os.path.dirname(taken)}/.cco-moved-{os.urandom(6).hex()}"
        os.rename(path, parked)
        return parked

    def _is_taken(self, path: str) -> bool:
        old = look_up(self._snapshot.files, path)
        return bool(old) and not (is_folder(old) and stat.S_ISDIR(os.lstat(path).st_mode))

    def _move_back(self, edit: Edit, source: str) -> None:
        if source != edit.path:
            self._clear(edit.path)
            os.rename(source, edit.path)
        self._restore_mode(edit)

    def _clear(self, path: str) -> None:
        """Make room for what stood at `path`."""
        parent = os.path.dirname(path)
        if os.path.realpath(parent) != parent:
            raise OSError("a link stands in place of its folder")
        self._move_out(path)

    def _move_out(self, path: str) -> None:
        if not is_really_there(path):
            return
        saved = self._result.saved / _SAVED
        target = saved / self._layout.place(path)[1]
        while os.path.lexists(target) or any(
            each.is_symlink() or each.is_file() for each in target.parents if each.is_relative_to(saved)
        ):
            target = saved / f"also-{os.urandom(4).hex()}" / target.name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target, copy_function=_copy_if_it_has_content)

    def _make_folder(self, edit: Edit) -> None:
        self._clear(edit.path)
        os.makedirs(edit.path)

    def _restore_file(self, edit: Edit) -> None:
        path, old, _ = edit
        if not old:
            self._move_out(path)
        elif self._snapshot.has_copy(path):  # else what is there now may be all that is left of it
            self._clear(path)
            self._snapshot.restore(path, old, path)

    def _restore_mode(self, edit: Edit) -> None:
        if edit.old and is_really_there(edit.path) and not os.path.islink(edit.path):
            os.chmod(edit.path, stat.S_IMODE(edit.old[MODE]))


def _copy_if_it_has_content(source: str, target: str) -> None:
    """Across file systems. A pipe or a socket holds nothing to save."""
    if os.path.isfile(source):
        with contextlib.suppress(OSError):
            if not os.access(source, os.R_OK):
                os.chmod(source, 0o600)
        shutil.copy2(source, target)
