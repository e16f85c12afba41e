"""Take an inventory. No link is followed and no file is opened."""

import marshal
import os
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from operator import attrgetter

from cco_action.runner.workspace.in_place.inventory import Inventory, Stat

_STAT = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
_WORTH_SHARING = 64  # folders that wait to be listed

# Listings, with None for one that is already known, and the folders that could not be read.
_Part = tuple[dict[str, dict[str, Stat] | None], list[str]]


def scan(
    roots: Iterable[str], skip: Collection[str], unlock: bool = False, known: Inventory | None = None
) -> tuple[Inventory, list[str]]:
    """Also returns the folders that could not be read. `unlock` first tries to make them readable.

    A listing that equals the one in `known` is shared with it.
    """
    known = known or {}
    todo = list(roots)
    walk = partial(_walk, skip=skip, unlock=unlock, known=known)
    parts = [walk(todo, until=_WORTH_SHARING)]
    if todo:
        parts += _in_two_processes(walk, todo[::2], todo[1::2])
    listings = (pair for part, _ in parts for pair in part.items())
    inventory = {folder: known[folder] if listing is None else listing for folder, listing in listings}
    return inventory, [folder for _, unreadable in parts for folder in unreadable]


def _in_two_processes(walk: Callable[[list[str]], _Part], ours: list[str], theirs: list[str]) -> list[_Part]:
    """Threads would spend the time handing the interpreter back and forth. If the child fails, we do its share."""
    reader, writer = os.pipe()
    with open(reader, "rb") as source, open(writer, "wb") as sink:
        try:
            child = os.fork()
        except OSError:
            return [walk(ours + theirs)]
        if not child:
            try:
                source.close()
                sink.write(marshal.dumps(walk(theirs)))
                sink.close()
                os._exit(0)
            finally:
                os._exit(1)
        sink.close()
        try:
            first, sent = walk(ours), source.read()
        finally:
            source.close()
            status = os.waitpid(child, 0)[1]
    return [first, walk(theirs) if status else marshal.loads(sent)]


def _walk(
    todo: list[str], skip: Collection[str], unlock: bool, known: Inventory, until: int = sys.maxsize
) -> _Part:
    """Stops early, with the rest left in `todo`, once `until` folders wait."""
    listings: dict[str, dict[str, Stat] | None] = {}
    unreadable = []
    while 0 < len(todo) < until:
        folder = todo.pop()
        if folder in skip:
            continue
        try:
            listing, inner = _listing(folder)
            listings[folder] = None if listing == known.get(folder) else listing
            todo += [f"{folder}/{name}" for name in inner]
        except (FileNotFoundError, NotADirectoryError):
            if os.path.isdir(folder) and not os.path.islink(folder):
                todo.append(folder)  # an entry went away while it was being listed
        except OSError:
            if unlock and open_up(folder):
                todo.append(folder)
            else:
                unreadable.append(folder)
    return listings, unreadable


def _listing(folder: str) -> tuple[dict[str, Stat], list[str]]:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        with os.scandir(handle) as listed:
            entries = list(listed)
        found = {entry.name: _STAT(entry.stat(follow_symlinks=False)) for entry in entries}
        return found, [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    finally:
        os.close(handle)


def open_up(folder: str) -> bool:
    """Give the owner full access to a folder. True if that changed anything."""
    try:
        mode = os.lstat(folder).st_mode
        if not stat.S_ISDIR(mode) or mode & 0o700 == 0o700:
            return False
        os.chmod(folder, stat.S_IMODE(mode) | 0o700)
    except OSError:
        return False
    return True


def remove_tree(folder: str | os.PathLike[str]) -> None:
    """As much of it as can go, read-only folders included."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder):
        for inner in scan([os.fspath(folder)], (), unlock=True)[0]:
            open_up(inner)
        shutil.rmtree(folder, ignore_errors=True)
