"""The state of a work tree and its git directories before an attempt, kept on disk outside them."""

import contextlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.git.shadow import GitDir, RefState, read_index, read_refs, shadow_of
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.runner import budget, inventory
from cco_action.runner.copies import Copies
from cco_action.runner.inventory import CTIME, MODE, Edit, Inventory, Stat, is_folder, look_up
from cco_action.runner.layout import Layout, Zone, is_inside

_COARSEST_CLOCK_NS = 2 * 10**9  # of file systems in use; a change that close in time may keep its stamps
# Object files never change, so a second name for one is as good as a copy.
_OBJECT = re.compile(r".*/objects/(?:[0-9a-f]{2}/.+|pack/pack-[^/]+)")


@dataclass
class Snapshot:
    folder: Path
    layout: Layout
    files: Inventory
    skipped: list[str]  # folders that were unreadable, or are other work trees
    recent: list[str]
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
        files, unreadable = inventory.scan(layout.roots, nested)
        root = layout.work_tree
        tracked = {
            f"{root}/{at.prefix}{path}"
            for at, index in zip(layout.git_dirs, indexes, strict=True)
            for path in (*index, ".git")
        }
        wanted = {path: found for path in (*tracked, *also) if (found := look_up(files, path))}
        submodules = {path for path, found in wanted.items() if is_folder(found)}
        git_dirs = {each for at in layout.git_dirs for each in (at.own, at.common)}
        wanted |= budget.within_budget(
            files, root, tracked - submodules | {f"{root}/.git"}, git_dirs, budget_bytes
        )
        objects = {}
        for path, found in _git_files(files, git_dirs):
            if _OBJECT.fullmatch(path):
                objects[path] = _second_name(path, folder, layout)
            elif layout.place(path)[0] is not Zone.STORE:
                wanted[path] = found
        copies = Copies.make(folder / "copies", wanted.items())
        recent = [path for path in copies.spans if wanted[path][CTIME] >= since]
        branches = checked_out_elsewhere(layout)
        snapshot = cls(
            folder,
            layout,
            files,
            nested + unreadable,
            recent,
            refs,
            indexes,
            others,
            branches,
            excludes,
            scratch,
            copies,
            objects,
        )
        snapshot._save()
        return snapshot

    def _save(self) -> None:
        fields = {**vars(self), "folder": None, "copies": self.copies.spans}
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
            "files": {
                path: {name: tuple(found) for name, found in listing.items()}
                for path, listing in fields["files"].items()
            },
            "refs": [RefState(*each) for each in fields["refs"]],
            "copies": Copies(folder / "copies", fields["copies"]),
        }
        return cls(**fields | rebuilt)

    def discard(self) -> None:
        for folder in (self.folder, _fallback_folder(self.layout)):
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
        now, unreadable = inventory.scan(self.layout.roots, set(self.skipped), unlock)
        found = {edit.path: edit for edit in inventory.differences(self.files, now)}
        for path in self.recent:
            found.setdefault(path, Edit(path, look_up(self.files, path), look_up(now, path)))
        edits = [edit for edit in found.values() if not self._is_same(edit)]
        edits += [Edit(path, None, (0, 0, 0, 0, 0)) for path in unreadable]
        return sorted(edits, key=lambda edit: edit.path.split("/"))

    def _is_same(self, edit: Edit) -> bool:
        path, old, new = edit
        if old and new and path in self.objects:
            return True
        return bool(old and new and old[MODE] == new[MODE] and self.copies.equals(path, new))

    def export_old(self, edits: Iterable[Edit], to: Path) -> None:
        for path, old, _ in edits:
            target = to / self.layout.place(path)[1]
            if old and path in self.copies and not os.path.lexists(target):
                self.copies.restore(path, old, str(target))


def _git_files(files: Inventory, git_dirs: set[str]) -> Iterable[tuple[str, Stat]]:
    starts = tuple(f"{each}/" for each in git_dirs)
    inside = ((folder, listing) for folder, listing in files.items() if f"{folder}/".startswith(starts))
    return (
        (f"{folder}/{name}", found)
        for folder, listing in inside
        for name, found in listing.items()
        if not is_folder(found)
    )


def _fallback_folder(layout: Layout) -> Path:
    return Path(layout.top.own, "cco", "objects")


def _second_name(path: str, folder: Path, layout: Layout) -> str:
    """A link cannot cross file systems. One in the git directory still outlives a `git gc --prune`."""
    name = os.urandom(8).hex()
    with contextlib.suppress(OSError):
        os.link(path, folder / name)
        return str(folder / name)
    with contextlib.suppress(OSError):
        _fallback_folder(layout).mkdir(parents=True, exist_ok=True)
        os.link(path, _fallback_folder(layout) / name)
        return str(_fallback_folder(layout) / name)
    with contextlib.suppress(FileNotFoundError):  # git has just packed it
        shutil.copy2(path, folder / name)
    return str(folder / name)


def checked_out_elsewhere(layout: Layout) -> list[str]:
    branches = []
    for git_dir in layout.other_work_trees():
        with shadow_of(layout.top._replace(own=git_dir)) as git:
            branches.append(git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1, 128)))
        branches += [
            os.fsdecode(file.read_bytes()).strip() for file in Path(git_dir).glob("rebase-*/head-name")
        ]
    return branches
