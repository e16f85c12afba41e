"""Which untracked files get a copy."""

import heapq
from collections.abc import Collection
from operator import itemgetter
from stat import S_ISDIR

from cco_action.runner.workspace.in_place.inventory import MODE, SIZE, Inventory, Stat, is_folder

DEPENDENCY_FOLDERS = frozenset(
    ("node_modules", "bower_components", ".venv", "venv", "site-packages", ".tox", ".nox", "Pods")
)
BLOCK = 4096  # each file counts as at least this, which also bounds how many are opened
MAX_FROM_A_PARTIAL_ENTRY = 2000

File = tuple[str, Stat]


def within_budget(
    inventory: Inventory, root: str, tracked: Collection[str], git_dirs: Collection[str], budget: float
) -> list[File]:
    """An entry is an untracked file or folder beside tracked ones. The smallest entries go first."""
    mixed = {root}
    for path in tracked:
        while (path := path.rpartition("/")[0]) not in mixed:
            mixed.add(path)
    entries = [
        _entry(inventory, folder, name)
        for folder in mixed
        for name in inventory.get(folder, {})
        if not any(f"{folder}/{name}" in known for known in (mixed, tracked, git_dirs))
    ]
    chosen: list[File] = []
    for cost, entry in sorted(((_cost(entry), entry) for entry in entries), key=itemgetter(0)):
        files = (
            (found[SIZE], folder, name)
            for folder, listing in entry.items()
            for name, found in listing.items()
        )
        for size, folder, name in (
            files if cost <= budget else heapq.nsmallest(MAX_FROM_A_PARTIAL_ENTRY, files, itemgetter(0))
        ):
            if max(size, BLOCK) <= budget:
                budget -= max(size, BLOCK)
                chosen.append((f"{folder}/{name}", entry[folder][name]))
    return chosen


def _cost(entry: Inventory) -> int:
    return sum(
        BLOCK if found[SIZE] < BLOCK else found[SIZE]
        for listing in entry.values()
        for found in listing.values()
    )


def _entry(inventory: Inventory, folder: str, name: str) -> Inventory:
    """Its files, by folder, but for those in dependency folders."""
    if not is_folder(inventory[folder][name]):
        return {folder: {name: inventory[folder][name]}}
    entry = {}
    todo = [f"{folder}/{name}"]
    while todo:
        folder = todo.pop()
        listing = inventory.get(folder, {})
        if folder.rpartition("/")[2] not in DEPENDENCY_FOLDERS and "pyvenv.cfg" not in listing:
            inner = {name for name, found in listing.items() if S_ISDIR(found[MODE])}
            entry[folder] = (
                {name: listing[name] for name in listing if name not in inner} if inner else listing
            )
            todo += [f"{folder}/{name}" for name in inner]
    return entry
