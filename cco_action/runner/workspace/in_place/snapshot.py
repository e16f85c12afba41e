"""The state of a work tree and its git directories before an attempt, kept on disk outside them."""

import filecmp
import json
import marshal
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cco_action.files import replacing, write_atomic
from cco_action.git.shadow import GitDir, RefState, read_index, read_refs, shadow_of
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.runner.workspace.in_place import budget, inventory, object_links
from cco_action.runner.workspace.in_place.copies import Copies
from cco_action.runner.workspace.in_place.inventory import (
    CTIME,
    MODE,
    Edit,
    Inventory,
    Stat,
    identity,
    is_folder,
    look_up,
)
from cco_action.runner.workspace.in_place.layout import Layout, Zone, is_inside
from cco_action.runner.workspace.in_place.scan import scan

_COARSEST_CLOCK_NS = 2 * 10**9  # of file systems in use; a change that close in time may keep its stamps


@dataclass
class Snapshot:
    folder: Path
    layout: Layout
    files: Inventory
    skipped: list[str]  # folders that were unreadable, or are other work trees
    recent: list[str]  # files whose stamps could hide a change
    refs: list[RefState]  # these two for each of the layout's git directories
    indexes: list[dict[str, str]]
    other_work_trees: dict[str, str]
    other_branches: list[str]
    excludes: str
    scratch_patterns: list[str]
    copies: Copies
    objects: dict[str, str]  # where each object file has its second name

    @classmethod
    def take(
        cls,
        folder: Path,
        layout: Layout,
        excludes: str,
        scratch: list[str],
        budget_bytes: float,
        also: Iterable[str],
    ) -> "Snapshot":
        """`also` names untracked files that get a copy whatever the budget."""
        folder.mkdir(parents=True)
        since = time.time_ns() - _COARSEST_CLOCK_NS
        refs, indexes = [], []
        for at in layout.git_dirs:
            with shadow_of(at) as git:
                refs.append(read_refs(git))
                indexes.append(read_index(git))
        others = layout.other_work_trees()
        nested = [tree for tree in others.values() if not is_inside(layout.work_tree, tree)]
        files, unreadable = scan(layout.roots, nested)
        wanted = _work_tree_files(files, layout, indexes, also, budget_bytes)
        objects = {}
        for path, found in _git_files(files, layout):
            zone, name = layout.place(path)
            if zone is not Zone.STORE:
                wanted[path] = found
            elif object_links.OBJECT.search(name):
                objects[path] = found
        copies = Copies.make(folder / "copies", wanted.items())
        snapshot = cls(
            folder=folder,
            layout=layout,
            files=files,
            skipped=nested + unreadable,
            recent=[path for path in copies.spans if wanted[path][CTIME] >= since],
            refs=refs,
            indexes=indexes,
            other_work_trees=others,
            other_branches=checked_out_elsewhere(layout),
            excludes=excludes,
            scratch_patterns=scratch,
            copies=copies,
            objects=object_links.second_names(objects, folder, layout, budget_bytes),
        )
        snapshot._save()
        return snapshot

    def _save(self) -> None:
        fields = {**vars(self), "folder": None, "files": None, "copies": self.copies.spans}
        # JSON would take as long as the scan. Every Python that cco supports reads this marshal format.
        write_atomic(self.folder / "inventory", marshal.dumps(self.files, 4))
        write_atomic(
            self.folder / "snapshot.json",
            json.dumps({"version": 1, **fields}, separators=(",", ":")).encode(),
        )

    @classmethod
    def load(cls, folder: Path) -> "Snapshot":
        fields = json.loads((folder / "snapshot.json").read_bytes())
        if fields.pop("version") != 1:
            raise ValueError("it was written by a newer cco")
        work_tree, git_dirs = fields["layout"]
        rebuilt = {
            "folder": folder,
            "layout": Layout(work_tree, [GitDir(*each) for each in git_dirs]),
            "files": marshal.loads((folder / "inventory").read_bytes()),
            "refs": [RefState(*each) for each in fields["refs"]],
            "copies": Copies(folder / "copies", fields["copies"]),
        }
        return cls(**fields | rebuilt)

    def discard(self) -> None:
        for folder in (self.folder, object_links.fallback_folder(self.layout)):
            shutil.rmtree(folder, ignore_errors=True)

    @cached_property
    def tracked(self) -> set[str]:
        return {
            at.prefix + path
            for at, index in zip(self.layout.git_dirs, self.indexes, strict=True)
            for path in index
        }

    @cached_property
    def committed(self) -> set[str]:
        """Tracked files with no index flag, whose content git has."""
        pairs = zip(self.layout.git_dirs, self.indexes, strict=True)
        return {at.prefix + path for at, index in pairs for path, entry in index.items() if entry[0] == "H"}

    @cached_property
    def _scratch(self) -> PatternList:
        return PatternList(map(Pattern, self.scratch_patterns), Dialect.ALLOW)

    def is_scratch(self, name: str) -> bool:
        return name not in self.tracked and bool(self._scratch.match(name))

    def edits(self, unlock: bool = False) -> list[Edit]:
        """What really differs now, parents first. A folder that has become unreadable counts as a changed file."""
        now, unreadable = scan(self.layout.roots, set(self.skipped), unlock, self.files)
        found = {edit.path: edit for edit in inventory.differences(self.files, now)}
        for path in self.recent:
            found.setdefault(path, Edit(path, look_up(self.files, path), look_up(now, path)))
        for path in self.skipped:
            if path in found:
                found[path] = self._as_a_whole(found[path])
        edits = [edit for edit in found.values() if not self._is_same(edit)]
        edits += [Edit(path, None, (0, 0, 0, 0, 0)) for path in unreadable]
        return sorted(edits, key=lambda edit: edit.path.split("/"))

    def _as_a_whole(self, edit: Edit) -> Edit:
        """Nobody looked into a skipped folder, so one that is gone counts as a file with no copy."""
        path, old, new = edit
        if not old or is_folder(new):
            return edit
        git_dir = next((each for each, tree in self.other_work_trees.items() if tree == path), None)
        if git_dir and not new and not os.path.exists(git_dir) and os.path.exists(self.layout.top.common):
            return edit  # its user ran `git worktree remove`
        return Edit(path, (stat.S_IMODE(old[MODE]), *old[1:]), new)

    def _is_same(self, edit: Edit) -> bool:
        path, old, new = edit
        if not old or not new:
            return False
        if path in self.objects:  # git touches an object, or writes it anew, when it needs it again
            return identity(old) == identity(new) or _have_equal_content(path, self.objects[path])
        is_special = stat.S_ISFIFO(old[MODE]) or stat.S_ISSOCK(old[MODE])
        return old[MODE] == new[MODE] and (is_special or self.copies.equals(path, new))

    def has_copy(self, path: str) -> bool:
        return path in self.copies or (path in self.objects and os.path.exists(self.objects[path]))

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

    def export_old(self, edits: Iterable[Edit], to: Path) -> None:
        for path, old, _ in edits:
            target = to / self.layout.place(path)[1]
            if old and self.has_copy(path) and not os.path.lexists(target):
                self.restore(path, old, str(target))


def _have_equal_content(one: str, other: str) -> bool:
    try:
        return filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False


def _git_folders(layout: Layout) -> set[str]:
    return {each for at in layout.git_dirs for each in (at.own, at.common)}


def _work_tree_files(
    files: Inventory, layout: Layout, indexes: list[dict[str, str]], also: Iterable[str], budget_bytes: float
) -> dict[str, Stat]:
    """Those that get a copy: all tracked ones, and of the rest what fits."""
    root = layout.work_tree
    tracked = {
        f"{root}/{at.prefix}{path}"
        for at, index in zip(layout.git_dirs, indexes, strict=True)
        for path in (*index, ".git")
    }
    wanted = {path: found for path in (*tracked, *also) if (found := look_up(files, path))}
    submodules = {path for path, found in wanted.items() if is_folder(found)}
    not_budgeted = (tracked - submodules) | {f"{root}/.git"}
    return wanted | dict(budget.within_budget(files, root, not_budgeted, _git_folders(layout), budget_bytes))


def _git_files(files: Inventory, layout: Layout) -> Iterator[tuple[str, Stat]]:
    starts = tuple(f"{each}/" for each in _git_folders(layout))
    for folder, listing in files.items():
        if f"{folder}/".startswith(starts):
            yield from (
                (f"{folder}/{name}", found) for name, found in listing.items() if not is_folder(found)
            )


def checked_out_elsewhere(layout: Layout) -> list[str]:
    branches = []
    for git_dir in layout.other_work_trees():
        with shadow_of(layout.top._replace(own=git_dir)) as git:
            branches.append(git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1, 128)))
        branches += [
            os.fsdecode(file.read_bytes()).strip() for file in Path(git_dir).glob("rebase-*/head-name")
        ]
    return branches
