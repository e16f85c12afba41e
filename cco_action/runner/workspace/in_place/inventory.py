"""What is on disk, as far as stat tells."""

import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

# Plain tuples: a tree can have 100,000s. A write cannot hide, because nobody can set ctime.
Stat = tuple[int, int, int, int, int]
MODE, SIZE, MTIME, CTIME, INODE = range(5)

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


def look_up(inventory: Inventory, path: str) -> Stat | None:
    folder, _, name = path.rpartition("/")
    return inventory.get(folder, {}).get(name)


def differences(old: Inventory, new: Inventory) -> Iterator[Edit]:
    for folder in old.keys() | new.keys():
        before, after = old.get(folder, {}), new.get(folder, {})
        if before is not after and before != after:
            for name in {name for name, _ in before.items() ^ after.items()}:
                a, b = before.get(name), after.get(name)
                if not (a and b and is_folder(a) and a[MODE] == b[MODE]):
                    yield Edit(f"{folder}/{name}", a, b)
