"""Files outside the repository that it leads to: by a link, as to a shared .env, or by an include in git's config."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from cco_action.runner.workspace.in_place.budget import MIN_FILE_COST
from cco_action.runner.workspace.in_place.copies import Copies
from cco_action.runner.workspace.in_place.inventory import (
    MODE,
    SIZE,
    Inventory,
    Stat,
    is_file,
    is_folder,
    is_link,
    look_up,
    stat_of,
)
from cco_action.runner.workspace.in_place.layout import WatchedFolders, is_inside

MAX_IN_A_LINKED_FOLDER = 2000  # entries; a link can lead to a whole disk


class LinkedFile(NamedTuple):
    """A file outside the repository, as it was before the attempt."""

    name: str  # as it is reached from the top of the work tree
    path: str
    old: Stat | None  # None for an included file that did not exist
    is_in_linked_folder: bool

    def has_changed(self, copies: Copies) -> bool:
        now = stat_of(self.path)
        if not now or not self.old:
            return now != self.old
        if self.path not in copies:
            return now != self.old
        return now[MODE] != self.old[MODE] or not copies.equals_disk(self.path, now)


def find(
    files: Mapping[str, Stat], inventory: Inventory, layout: WatchedFolders, snapshot: Path
) -> list[LinkedFile]:
    """What the links among `files` lead to, as far as the inventory does not have it."""
    found: dict[str, LinkedFile] = {}
    for link in sorted(path for path, info in files.items() if is_link(info)):
        name = layout.place(link).name
        target = os.path.realpath(link)
        info = stat_of(target)
        holds_the_run = is_inside(layout.work_tree, target) or is_inside(str(snapshot), target)
        if not info or holds_the_run or look_up(inventory, target):
            continue
        if is_file(info):
            found[target] = LinkedFile(name, target, info, is_in_linked_folder=False)
        elif is_folder(info):
            for path, inner in _files_of_small_folder(target).items():
                found.setdefault(path, LinkedFile(name + path.removeprefix(target), path, inner, True))
    return list(found.values())


def within_budget(linked: list[LinkedFile], budget: float) -> dict[str, Stat]:
    """The files to copy, smallest first. `budget` is in bytes."""
    chosen = {}
    present = [(file.is_in_linked_folder, file.old[SIZE], file.path, file.old) for file in linked if file.old]
    for _, size, path, old in sorted(present):
        cost = max(size, MIN_FILE_COST)
        if cost <= budget:
            budget -= cost
            chosen[path] = old
    return chosen


def _files_of_small_folder(top: str) -> dict[str, Stat]:
    files = {}
    for count, path in enumerate(_walk(top), 1):
        if count > MAX_IN_A_LINKED_FOLDER:
            return {}
        info = stat_of(path)
        if info and is_file(info):
            files[path] = info
    return files


def _walk(top: str) -> Iterator[str]:
    """Every path below a folder, but for what is inside another repository's .git."""
    waiting = [top]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                yield entry.path
                if entry.name != ".git" and entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
