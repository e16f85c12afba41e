"""What is on disk, as far as stat tells. No link is followed and no file is opened."""

import os
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

# Plain tuples: a tree can have 100,000s. A write cannot hide, because nobody can set ctime.
Stat = tuple[int, int, int, int, int]
MODE, SIZE, MTIME, CTIME, INODE = range(5)
_STAT = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")

Inventory = dict[str, dict[str, Stat]]  # by a folder's absolute path, then by name


def is_folder(found: Stat | None) -> bool:
    return bool(found and stat.S_ISDIR(found[MODE]))


def identity(found: Stat) -> tuple[int, int, int]:
    """What a file keeps when it is moved."""
    return found[INODE], found[SIZE], found[MTIME]


def is_really_there(path: str) -> bool:
    """Not merely behind a link that stands where one of its folders stood."""
    parent = os.path.dirname(path)
    return os.path.lexists(path) and os.path.realpath(parent) == parent


class Edit(NamedTuple):
    path: str
    old: Stat | None
    new: Stat | None

    @property
    def files(self) -> "Edit":
        """Git sees no folders."""
        return Edit(
            self.path, None if is_folder(self.old) else self.old, None if is_folder(self.new) else self.new
        )


def scan(roots: Iterable[str], skip: Collection[str], unlock: bool = False) -> tuple[Inventory, list[str]]:
    """Also returns the folders that could not be read. `unlock` first tries to make them readable."""
    inventory: Inventory = {}
    unreadable = []
    todo = list(roots)
    while todo:
        folder = todo.pop()
        if folder in skip:
            continue
        try:
            inventory[folder], inner = _listing(folder)
            todo += [f"{folder}/{name}" for name in inner]
        except (FileNotFoundError, NotADirectoryError):
            if os.path.isdir(folder) and not os.path.islink(folder):
                todo.append(folder)  # an entry went away while it was being listed
        except OSError:
            if unlock and open_up(folder):
                todo.append(folder)
            else:
                unreadable.append(folder)
    return inventory, unreadable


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


def look_up(inventory: Inventory, path: str) -> Stat | None:
    folder, _, name = path.rpartition("/")
    return inventory.get(folder, {}).get(name)


def differences(old: Inventory, new: Inventory) -> Iterator[Edit]:
    for folder in old.keys() | new.keys():
        before, after = old.get(folder, {}), new.get(folder, {})
        if before != after:
            for name in {name for name, _ in before.items() ^ after.items()}:
                a, b = before.get(name), after.get(name)
                if not (a and b and is_folder(a) and a[MODE] == b[MODE]):
                    yield Edit(f"{folder}/{name}", a, b)
