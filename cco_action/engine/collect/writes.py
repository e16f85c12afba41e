"""Build the diff of writes that git has not stored: planned ones, and those on disk."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.model.diff import FOLDER, UNKNOWN, Diff, PathEdit, TreeEntry
from cco_action.model.tree import FileTree, Objects

_REGULAR_FILE = "100644"


class Write(NamedTuple):
    """A planned write or deletion of one file."""

    path: str  # from the root of the work tree
    content: bytes | None = None  # None when it is not known
    deletes: bool = False


class UnstoredObjects:
    """Git's objects, and beside them content that is read only if a rule asks."""

    def __init__(self, stored: Objects) -> None:
        self._stored = stored
        # Unknown content reads as empty. A rule that would be misled by that asks Entry.is_known first.
        self._readers: dict[str, Callable[[], bytes]] = {UNKNOWN: bytes}

    def add(self, mode: str, read: Callable[[], bytes]) -> TreeEntry:
        oid = f"unstored-{len(self._readers)}"
        self._readers[oid] = read
        return TreeEntry(mode, oid)

    def tree(self, oid: str) -> Mapping[str, TreeEntry]:
        return self._stored.tree(oid)

    def blob(self, oid: str, limit: int | None = None) -> bytes:
        if oid in self._readers:
            return self._readers[oid]()[:limit]
        return self._stored.blob(oid, limit)

    def expect(self, oids: Iterable[str]) -> None:
        self._stored.expect(oid for oid in oids if oid not in self._readers)


def diff_of_writes(objects: UnstoredObjects, head: str | None, writes: Iterable[Write]) -> Diff:
    files = FileTree(objects, head)
    edits = {}
    for write in writes:
        old = files.entry(write.path)
        # Deleting what git does not have, such as a hook, would show as no change. So it counts as a write.
        new = None if write.deletes and old else _written(objects, write, old)
        if old and old.mode == FOLDER:
            old = None
        edits[write.path] = PathEdit(old, new)
    return Diff(edits)


def _written(objects: UnstoredObjects, write: Write, old: TreeEntry | None) -> TreeEntry:
    mode = old.mode if old and old.is_file else _REGULAR_FILE
    if write.content is None:
        return TreeEntry(mode, UNKNOWN)
    return objects.add(mode, partial(bytes, write.content))


def files_on_disk(
    objects: UnstoredObjects, head: str | None, work_tree: str, paths: Iterable[str]
) -> FileTree:
    """HEAD's files, with these paths as the work tree has them now."""
    files = FileTree(objects, head)
    edits = {}
    for path in paths:
        location = os.path.join(work_tree, path)
        now = None
        if os.path.isfile(location):
            now = objects.add(_REGULAR_FILE, partial(_start_of_file, location))
        edits[path] = PathEdit(files.file(path), now)
    return FileTree(objects, head, Diff(edits))


def _start_of_file(location: str) -> bytes:
    """Enough for the rules on content to read it, or to see that it is too large."""
    with open(location, "rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def real_path(path: str, follow_last_link: bool) -> str:
    if follow_last_link:
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def names_in(work_tree: str, path: str, follow_last_link: bool = True) -> list[str] | None:
    """The names under which a write to this absolute path lands: as given, and through links.

    None if it lands outside the work tree.
    """
    root = os.path.realpath(work_tree)
    as_given = os.path.relpath(os.path.normpath(path), root)
    through_links = os.path.relpath(real_path(path, follow_last_link), root)
    if _is_outside(through_links):
        return None
    if _is_outside(as_given) or as_given == through_links:
        return [through_links]
    return [as_given, through_links]


def _is_outside(name: str) -> bool:
    return name.partition("/")[0] == ".."
