"""What is on disk, as far as stat tells."""

import os
import stat
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# A plain tuple, indexed by the names below, because a tree can have hundreds of thousands.
# Any write changes it, since no program can set a file's ctime.
Stat = tuple[int, int, int, int, int]
MODE, SIZE, MTIME, CTIME, INODE = range(5)

Listing = dict[str, Stat]  # one folder's entries, by name
Inventory = dict[str, Listing]  # by the folder's absolute path
FileIdentity = tuple[int, int, int]


def is_folder(info: Stat | None) -> bool:
    return info is not None and stat.S_ISDIR(info[MODE])


def is_file(info: Stat) -> bool:
    return stat.S_ISREG(info[MODE])


def is_link(info: Stat) -> bool:
    return stat.S_ISLNK(info[MODE])


def has_content(info: Stat) -> bool:
    """A file or a link, which git could store. Not a folder, a pipe or a socket."""
    return is_file(info) or is_link(info)


def git_mode(info: Stat) -> str:
    if is_link(info):
        return "120000"
    if info[MODE] & stat.S_IXUSR:
        return "100755"
    return "100644"


def identity(info: Stat) -> FileIdentity:
    """What a file keeps when it is moved."""
    return info[INODE], info[SIZE], info[MTIME]


def stat_of(path: str) -> Stat | None:
    try:
        info = os.lstat(path)
    except OSError:
        return None
    return info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino


def exists_in_place(path: str) -> bool:
    """Whether something is at this very path, and not behind a link that has replaced one of its folders."""
    parent = os.path.dirname(path)
    return os.path.lexists(path) and os.path.realpath(parent) == parent


class DiskChange(NamedTuple):
    """A path that differs from the snapshot. None means that nothing is there."""

    path: str
    old: Stat | None
    new: Stat | None

    def without_folders(self) -> "DiskChange | None":
        """The edit as git would see it, for git knows no folders. None if that leaves nothing."""
        old = None if is_folder(self.old) else self.old
        new = None if is_folder(self.new) else self.new
        if not old and not new:
            return None
        return DiskChange(self.path, old, new)

    @property
    def keeps_mode(self) -> bool:
        return self.old is not None and self.new is not None and self.old[MODE] == self.new[MODE]

    @property
    def keeps_identity(self) -> bool:
        return self.old is not None and self.new is not None and identity(self.old) == identity(self.new)


def look_up(inventory: Inventory, path: str) -> Stat | None:
    folder, _, name = path.rpartition("/")
    return inventory.get(folder, {}).get(name)


def differing_keys(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    """The keys that were added, removed or given another value."""
    return {key for key, _ in old.items() ^ new.items()}


def differences(old: Inventory, new: Inventory) -> Iterator[DiskChange]:
    for folder in old.keys() | new.keys():
        before = old.get(folder, {})
        after = new.get(folder, {})
        if before is after or before == after:
            continue
        for name in differing_keys(before, after):
            edit = DiskChange(f"{folder}/{name}", before.get(name), after.get(name))
            # A folder's size and times follow its entries, which are compared themselves.
            if not (is_folder(edit.old) and edit.keeps_mode):
                yield edit
