"""Which untracked files get a copy.

An entry is an untracked file, or a wholly untracked folder, that lies beside tracked files.
The smallest entries go first, so that .env is not crowded out by a build folder.
"""

import heapq
from collections.abc import Collection, Iterable
from stat import S_ISDIR

from cco_action.runner.workspace.in_place.inventory import MODE, SIZE, Inventory, Listing, Stat, is_folder

DEPENDENCY_FOLDERS = frozenset(
    ("node_modules", "bower_components", ".venv", "venv", "site-packages", ".tox", ".nox", "Pods")
)
MIN_FILE_COST = 4096  # bytes; this also bounds how many files are opened
MAX_FROM_A_PARTIAL_ENTRY = 2000  # files, from an entry that does not fit as a whole


def within_budget(
    inventory: Inventory, root: str, tracked: Collection[str], git_dirs: Collection[str], budget: float
) -> dict[str, Stat]:
    """The files to copy, by path. `budget` is in bytes."""
    entries = [(_cost(entry), entry) for entry in _entries(inventory, root, tracked, git_dirs)]
    entries.sort(key=lambda pair: pair[0])
    chosen = {}
    for cost, entry in entries:
        files = _files(entry)
        if cost > budget:
            files = heapq.nsmallest(MAX_FROM_A_PARTIAL_ENTRY, files, key=lambda file: file[1][SIZE])
        for path, info in files:
            file_cost = max(info[SIZE], MIN_FILE_COST)
            if file_cost <= budget:
                budget -= file_cost
                chosen[path] = info
    return chosen


def _entries(
    inventory: Inventory, root: str, tracked: Collection[str], git_dirs: Collection[str]
) -> list[Inventory]:
    """The files of each entry, by folder."""
    tracked_folders = _folders_above(tracked, root)
    entries = []
    for folder in tracked_folders:
        for name, info in inventory.get(folder, {}).items():
            path = f"{folder}/{name}"
            if path in tracked_folders or path in tracked or path in git_dirs:
                continue
            if is_folder(info):
                entries.append(_files_below(inventory, path))
            else:
                entries.append({folder: {name: info}})
    return entries


def _folders_above(paths: Collection[str], root: str) -> set[str]:
    folders = {root}
    for path in paths:
        folder = path.rpartition("/")[0]
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _files_below(inventory: Inventory, top: str) -> Inventory:
    """Dependency folders are left out."""
    files = {}
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        listing = inventory.get(folder, {})
        if _holds_dependencies(folder, listing):
            continue
        subfolders = {name for name, info in listing.items() if S_ISDIR(info[MODE])}
        if subfolders:
            listing = {name: info for name, info in listing.items() if name not in subfolders}
        files[folder] = listing
        waiting += [f"{folder}/{name}" for name in subfolders]
    return files


def _holds_dependencies(folder: str, listing: Listing) -> bool:
    is_virtual_environment = "pyvenv.cfg" in listing
    return is_virtual_environment or folder.rpartition("/")[2] in DEPENDENCY_FOLDERS


def _files(entry: Inventory) -> Iterable[tuple[str, Stat]]:
    for folder, listing in entry.items():
        for name, info in listing.items():
            yield f"{folder}/{name}", info


def _cost(entry: Inventory) -> int:
    return sum(max(info[SIZE], MIN_FILE_COST) for listing in entry.values() for info in listing.values())
