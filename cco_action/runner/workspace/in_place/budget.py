"""Which untracked files get a copy: all of the user's own, and scratch files too if everything fits."""

from collections.abc import Callable, Collection, Iterable

from cco_action.errors import CcoError
from cco_action.runner.workspace.in_place.installed import INSTALLERS_LISTS, holds_dependencies
from cco_action.runner.workspace.in_place.inventory import SIZE, Inventory, Stat, is_folder
from cco_action.text import listed

MEBIBYTE = 2**20
MIN_FILE_COST = 4096  # bytes; this also bounds how many files are opened
_SHOWN_PATHS = 10
_OTHER_WAYS = "Start an isolated run (--isolated), or list what you can do without in runner.scratch"

FileStats = dict[str, Stat]  # by path


def within_budget(
    inventory: Inventory,
    root: str,
    tracked: Collection[str],
    git_dirs: Collection[str],
    is_scratch: Callable[[str], bool],
    budget: float,
) -> FileStats:
    """The files to copy. `budget` is in bytes. Raises CcoError if the user's own do not fit."""
    entries = _untracked_entries(inventory, root, tracked, git_dirs)
    everything = {path: info for files in entries.values() for path, info in files.items()}
    if _cost(everything) <= budget:
        return everything

    own = {path: info for path, info in everything.items() if not is_scratch(path)}
    if _cost(own) > budget:
        costs = {
            entry: _cost({path: own[path] for path in files if path in own})
            for entry, files in entries.items()
        }
        raise _too_large(costs, root, budget)
    return own


def unreadable(paths: Iterable[str], root: str) -> CcoError:
    return _no_copy(sorted(paths), root, "They cannot be read.", f"{_OTHER_WAYS}, or make them readable.")


def _too_large(costs: dict[str, int], root: str, budget: float) -> CcoError:
    """The error for files that do not fit. It names the largest entries, without which the rest would."""
    total = remaining = sum(costs.values())
    largest = []
    for entry in sorted(costs, key=costs.__getitem__, reverse=True):
        if remaining > budget:
            largest.append(entry)
            remaining -= costs[entry]
    reason = f"The budget for copies is {budget / MEBIBYTE:g} MB."
    fix = f"{_OTHER_WAYS}, or raise runner.snapshot_budget_mb to {total // MEBIBYTE + 1}."
    return _no_copy(largest, root, reason, fix)


def _no_copy(paths: list[str], root: str, reason: str, fix: str) -> CcoError:
    names = listed([path.removeprefix(f"{root}/") for path in paths], _SHOWN_PATHS)
    cause = (
        f"A run in place could lose these ignored files, since cco cannot copy them first: {names}. {reason}"
    )
    return CcoError("snapshot_incomplete", cause, fix)


def _untracked_entries(
    inventory: Inventory, root: str, tracked: Collection[str], git_dirs: Collection[str]
) -> dict[str, FileStats]:
    """The files of each entry: an untracked file, or a wholly untracked folder, that lies beside tracked files."""
    tracked_folders = _folders_above(tracked, root)
    entries = {}
    for folder in tracked_folders:
        for name, info in inventory.get(folder, {}).items():
            path = f"{folder}/{name}"
            if path in tracked_folders or path in tracked or path in git_dirs:
                continue
            if is_folder(info):
                entries[f"{path}/"] = _files_below(inventory, path)
            else:
                entries[path] = {path: info}
    return entries


def _folders_above(paths: Collection[str], root: str) -> set[str]:
    folders = {root}
    for path in paths:
        folder = path.rpartition("/")[0]
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _files_below(inventory: Inventory, top: str) -> FileStats:
    """The files to copy from a folder and all below it.

    Of a dependency folder, only the installer's list counts. With it, a rollback undoes an added package.
    """
    files = {}
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        listing = inventory.get(folder, {})
        if holds_dependencies(folder, listing):
            listing = {name: info for name, info in listing.items() if name in INSTALLERS_LISTS}
        for name, info in listing.items():
            if is_folder(info):
                waiting.append(f"{folder}/{name}")
            else:
                files[f"{folder}/{name}"] = info
    return files


def _cost(files: FileStats) -> int:
    return sum(max(info[SIZE], MIN_FILE_COST) for info in files.values())
