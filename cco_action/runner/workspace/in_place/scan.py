"""Take an inventory. No link is followed and no file is opened."""

import os
from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import NamedTuple

from cco_action.execution import folders
from cco_action.runner.workspace.in_place.inventory import Inventory, Listing
from cco_action.runner.workspace.in_place.parallel import in_two_processes

_as_stat = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
_WORTH_A_SECOND_PROCESS = 64  # folders that wait to be listed

# By folder, its listing or None for one that is as known; and the folders that could not be read.
_Listed = tuple[dict[str, Listing | None], list[str]]


class Scan(NamedTuple):
    """What a scan found."""

    inventory: Inventory
    unreadable: list[str]  # folders


def scan(
    roots: Iterable[str], skip: Collection[str], unlock: bool = False, known: Inventory | None = None
) -> Scan:
    """List all that is below `roots`.

    With `unlock`, an unreadable folder is made readable. A listing that equals the one in `known` is shared.
    """
    lister = _FolderLister(skip, unlock, known or {})
    waiting = list(roots)
    parts = [lister.walk(waiting, stop_at=_WORTH_A_SECOND_PROCESS)]
    if waiting:
        parts += in_two_processes(lister.walk, waiting[::2], waiting[1::2])

    result = Scan({}, [])
    for listings, unreadable in parts:
        result.unreadable.extend(unreadable)
        for folder, listing in listings.items():
            result.inventory[folder] = lister.known[folder] if listing is None else listing
    return result


class _FolderLister(NamedTuple):
    """Lists folders with the options of one scan, in this process or in a fork."""

    skip: Collection[str]
    unlock: bool
    known: Inventory

    def walk(self, waiting: list[str], stop_at: int | None = None) -> _Listed:
        """List these folders and all below. Once `stop_at` folders wait, they are left in `waiting`."""
        listings: dict[str, Listing | None] = {}
        unreadable = []
        while waiting and not (stop_at and len(waiting) >= stop_at):
            folder = waiting.pop()
            if folder in self.skip:
                continue
            try:
                listing, subfolders = _list(folder)
            except (FileNotFoundError, NotADirectoryError):
                if os.path.isdir(folder) and not os.path.islink(folder):
                    waiting.append(folder)  # only an entry went away, so try again
            except OSError:
                if self.unlock and folders.unlock(folder):
                    waiting.append(folder)
                else:
                    unreadable.append(folder)
            else:
                listings[folder] = None if listing == self.known.get(folder) else listing
                waiting += subfolders
        return listings, unreadable


def _list(folder: str) -> tuple[Listing, list[str]]:
    """A folder's listing, and the paths of its subfolders."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        with os.scandir(handle) as iterator:
            entries = list(iterator)
        listing = {entry.name: _as_stat(entry.stat(follow_symlinks=False)) for entry in entries}
        subfolders = [f"{folder}/{entry.name}" for entry in entries if entry.is_dir(follow_symlinks=False)]
        return listing, subfolders
    finally:
        os.close(handle)
