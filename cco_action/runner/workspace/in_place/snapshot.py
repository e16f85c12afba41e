"""The state of a work tree and its git directories before an attempt, kept on disk outside them."""

import filecmp
import json
import marshal
import os
import shutil
import stat
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.files import replacing, write_atomic
from cco_action.git.shadow import GitDir, Index, IndexEntry, RefState, Stash
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.runner.workspace.in_place import object_links
from cco_action.runner.workspace.in_place.copies import Copies
from cco_action.runner.workspace.in_place.inventory import (
    MODE,
    SIZE,
    DiskChange,
    Inventory,
    Stat,
    differences,
    is_file,
    is_folder,
    look_up,
    stat_of,
)
from cco_action.runner.workspace.in_place.layout import WatchedFolders, Zone, is_inside
from cco_action.runner.workspace.in_place.linked_files import LinkedFile
from cco_action.runner.workspace.in_place.scan import scan
from cco_action.text import encode

SNAPSHOT = "snapshot"  # its folder, inside the attempt's
DAMAGE = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError)  # from reading a bad record
COPIES = "copies"
LINKED = ".cco-linked"  # among saved files, the folder for those from outside the repository
_RECORD = "snapshot.json"
_INVENTORY = "inventory"
_FORMAT_VERSION = 1
_MARSHAL_VERSION = 4  # every Python that cco supports reads it
_CHUNK_BYTES = 1024 * 1024
_UNREADABLE: Stat = (0, 0, 0, 0, 0)  # neither a file, a link nor a folder


class GitState(NamedTuple):
    """One git directory's refs and index, before the attempt."""

    git_dir: GitDir
    refs: RefState
    index_entries: Index


@dataclass
class Snapshot:
    """All that is needed to tell what an attempt changed, and to undo it."""

    folder: Path
    layout: WatchedFolders
    inventory: Inventory
    skipped: list[str]  # folders that were not scanned
    recent: list[str]  # files so young that their stamps could hide a change
    git_states: list[GitState]  # one for each of the layout's git directories
    other_work_trees: dict[str, str]  # the folder of each, by its git directory
    other_branches: list[str]  # those that other work trees had checked out
    excludes: str  # the ignore rules from outside the work tree
    scratch_patterns: list[str]
    copies: Copies
    objects: dict[str, str]  # where each of git's object files is preserved
    # An older cco stored none of these.
    linked: list[LinkedFile] = field(default_factory=list)
    checksums: dict[str, int] = field(default_factory=dict)  # of the snapshot's own files, by name
    policy_refs: list[str] = field(default_factory=list)
    config_includes: list[str] = field(default_factory=list)  # paths, whether a file is there or not

    def save(self) -> None:
        # As JSON, the inventory would take as long to write as the scan took.
        write_atomic(self.folder / _INVENTORY, marshal.dumps(self.inventory, _MARSHAL_VERSION))
        self.checksums = {name: _checksum(self.folder / name) for name in (_INVENTORY, COPIES)}
        record = {
            "version": _FORMAT_VERSION,
            "layout": self.layout,
            "skipped": self.skipped,
            "recent": self.recent,
            "refs": [state.refs for state in self.git_states],
            "indexes": [state.index_entries for state in self.git_states],
            "other_work_trees": self.other_work_trees,
            "other_branches": self.other_branches,
            "excludes": self.excludes,
            "scratch_patterns": self.scratch_patterns,
            "copies": self.copies.spans,
            "objects": self.objects,
            "linked": self.linked,
            "checksums": self.checksums,
            "policy_refs": self.policy_refs,
            "config_includes": self.config_includes,
        }
        write_atomic(self.folder / _RECORD, encode(json.dumps(record, separators=(",", ":"))))

    @classmethod
    def load(cls, folder: Path) -> "Snapshot":
        record = json.loads((folder / _RECORD).read_bytes())
        if record["version"] != _FORMAT_VERSION:
            raise ValueError("it was written by a newer cco")
        checksums = record.get("checksums", {})
        _require_checksum(folder / _INVENTORY, checksums)
        work_tree, stored_git_dirs = record["layout"]
        layout = WatchedFolders(work_tree, [GitDir(*fields) for fields in stored_git_dirs])
        return cls(
            folder=folder,
            layout=layout,
            inventory=marshal.loads((folder / _INVENTORY).read_bytes()),
            skipped=record["skipped"],
            recent=record["recent"],
            git_states=_load_git_states(layout, record),
            other_work_trees=record["other_work_trees"],
            other_branches=record["other_branches"],
            excludes=record["excludes"],
            scratch_patterns=record["scratch_patterns"],
            copies=Copies(folder / COPIES, record["copies"]),
            objects=record["objects"],
            linked=[
                LinkedFile(name, path, tuple(old) if old else None, is_in_folder)
                for name, path, old, is_in_folder in record.get("linked", [])
            ],
            checksums=checksums,
            policy_refs=record.get("policy_refs", []),
            config_includes=record.get("config_includes", []),
        )

    def require_whole(self) -> None:
        """Raises one of DAMAGE if the copies are not as they were written."""
        pack = self.folder / COPIES
        if pack.stat().st_size < self.copies.size:
            raise ValueError(f"{pack} is cut short")
        _require_checksum(pack, self.checksums)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.rmtree(object_links.fallback_folder(self.layout), ignore_errors=True)

    @property
    def top(self) -> GitState:
        """The state of the repository itself, not of a submodule."""
        return self.git_states[0]

    @cached_property
    def tracked(self) -> Index:
        """All indexes as one, by the path from the top of the work tree."""
        tracked: Index = {}
        for state in self.git_states:
            tracked |= {state.git_dir.prefix + path: entry for path, entry in state.index_entries.items()}
        return tracked

    def git_has_content(self, name: str) -> bool:
        """Whether git has a file's old content. The tree was clean, so it does if it tracks and watches the file."""
        return name in self.tracked and IndexEntry.parse(self.tracked[name]).is_watched

    @cached_property
    def _scratch(self) -> PatternList:
        return PatternList(map(Pattern, self.scratch_patterns), Dialect.ALLOW)

    def is_scratch(self, name: str) -> bool:
        """Whether a file is untracked and matches runner.scratch.

        In a nested work tree, the patterns also count from its own top.
        """
        if name in self.tracked:
            return False
        path = f"{self.layout.work_tree}/{name}"
        tree = self.nested_tree_of(path)
        return bool(self._scratch.match(name) or (tree and self._scratch.match(path[len(tree) + 1 :])))

    @cached_property
    def nested_trees(self) -> dict[str, str]:
        """The other work trees whose files are in the snapshot, by their git directories."""
        trees = self.layout.nested(self.other_work_trees)
        dot_gits = {tree: look_up(self.inventory, f"{tree}/.git") for tree in trees.values()}
        alive = {tree for tree, info in dot_gits.items() if info and is_file(info)}
        return {git_folder: tree for git_folder, tree in trees.items() if tree in alive}

    def nested_tree_of(self, path: str) -> str | None:
        """The folder of the innermost nested work tree that holds a path."""
        return max(
            (tree for tree in self.nested_trees.values() if is_inside(path, tree)), key=len, default=None
        )

    def edits(self, unlock: bool = False) -> list[DiskChange]:
        """All that differs now, parents first. A folder that has become unreadable counts as a new file."""
        now, unreadable = scan(self.layout.roots, set(self.skipped), unlock, known=self.inventory)
        suspects = {edit.path: edit for edit in differences(self.inventory, now)}
        for path in self.recent:
            suspects.setdefault(path, DiskChange(path, look_up(self.inventory, path), look_up(now, path)))
        for path in suspects.keys() & self.skipped:
            suspects[path] = self._edit_of_skipped_folder(suspects[path])
        edits = [edit for edit in suspects.values() if not self._is_only_touched(edit)]
        edits += [DiskChange(path, None, _UNREADABLE) for path in unreadable]
        return sorted(edits, key=lambda edit: edit.path.split("/"))

    def own_files(self, edits: Iterable[DiskChange]) -> dict[str, DiskChange]:
        """The edits of this work tree's files, by name: not of folders, git's own files or a nested work tree's."""
        files = {}
        for edit in edits:
            zone, name = self.layout.place(edit.path)
            file_edit = edit.without_folders()
            if file_edit and zone is Zone.TREE and not self.nested_tree_of(edit.path):
                files[name] = file_edit
        return files

    def changed_files(self, edits: Iterable[DiskChange]) -> dict[str, DiskChange]:
        """The edits that count as work, by name."""
        return {name: edit for name, edit in self.own_files(edits).items() if not self.is_scratch(name)}

    def changed_linked_files(self) -> list[LinkedFile]:
        return [file for file in self.linked if file.has_changed(self.copies)]

    def _edit_of_skipped_folder(self, edit: DiskChange) -> DiskChange:
        """Treat an unscanned folder that is gone as a lost file with no copy, since its content is unknown."""
        path, old, new = edit
        if not old or is_folder(new):
            return edit
        mode_without_type = stat.S_IMODE(old[MODE])
        return DiskChange(path, (mode_without_type, *old[1:]), new)

    def _is_only_touched(self, edit: DiskChange) -> bool:
        """Whether only a file's stamps differ, and not its content or mode."""
        path, old, new = edit
        if not old or not new:
            return False
        if path in self.objects:  # git touches an object, or writes it anew, when it needs it again
            if edit.keeps_identity:
                return True
            return self.has_copy(path) and _have_equal_content(path, self.objects[path])
        if not edit.keeps_mode:
            return False
        if stat.S_ISFIFO(old[MODE]) or stat.S_ISSOCK(old[MODE]):
            return True
        return self.copies.equals_disk(path, new)

    def has_copy(self, path: str) -> bool:
        if path not in self.objects:
            return path in self.copies
        kept, old = stat_of(self.objects[path]), look_up(self.inventory, path)
        return bool(kept and old and kept[SIZE] == old[SIZE])

    def restore(self, path: str, old: Stat, to: str) -> None:
        if path in self.copies:
            self.copies.restore(path, old, to)
            return
        try:
            os.link(self.objects[path], to)
        except OSError:
            with open(self.objects[path], "rb") as original, replacing(to) as file:
                shutil.copyfileobj(original, file)
        os.chmod(to, stat.S_IMODE(old[MODE]))

    def export_old(self, edits: Iterable[DiskChange], to: Path) -> None:
        """Write what these paths held before into a folder, as far as there are copies."""
        for path, old, _ in edits:
            target = to / self.layout.place(path).name
            if old and self.has_copy(path) and not os.path.lexists(target):
                self.restore(path, old, str(target))

    def export_old_linked(self, files: Iterable[LinkedFile], to: Path) -> None:
        for file in files:
            if file.old and file.path in self.copies:
                self.copies.restore(file.path, file.old, str(to / LINKED / file.path.lstrip("/")))


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _require_checksum(file: Path, checksums: dict[str, int]) -> None:
    if file.name in checksums and _checksum(file) != checksums[file.name]:
        raise ValueError(f"{file} is damaged")


def _load_git_states(layout: WatchedFolders, record: dict[str, Any]) -> list[GitState]:
    states = []
    for git_dir, stored_refs, index in zip(layout.git_dirs, record["refs"], record["indexes"], strict=True):
        branch, head, refs, stored_stashes = stored_refs
        stashes = [Stash(*fields) for fields in stored_stashes]
        states.append(GitState(git_dir, RefState(branch, head, refs, stashes), index))
    return states


def _have_equal_content(one: str, other: str) -> bool:
    try:
        return filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False
