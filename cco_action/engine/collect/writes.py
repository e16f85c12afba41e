"""Judge writes that are in no commit: one that is only proposed, or those on disk."""

import os
from collections.abc import Callable
from typing import NamedTuple

from cco_action.model.change import Change, Role, Step
from cco_action.model.tree import FOLDER, Diff, Entry, FileTree, Objects, record


class UnstoredObjects:
    """Git's objects, and beside them content that is read only if a rule asks."""

    def __init__(self, objects: Objects) -> None:
        self.tree = objects.tree
        self.expect = objects.expect
        self._objects = objects
        self._readers: dict[str, Callable[[], bytes]] = {}

    def add(self, mode: str, read: Callable[[], bytes]) -> Entry:
        oid = f"unstored-{len(self._readers)}"
        self._readers[oid] = read
        return Entry(mode, oid)

    def blob(self, oid: str, limit: int | None = None) -> bytes:
        return self._readers[oid]()[:limit] if oid in self._readers else self._objects.blob(oid, limit)

    def change(self, diff: Diff, head: str | None, base: str | None, fork: str | None) -> Change:
        after = FileTree(self, head, diff)
        step = Step(Role.PENDING, diff, (FileTree(self, head),), after)
        return Change(base=FileTree(self, base), fork=FileTree(self, fork), head=after, steps=[step])


class Write(NamedTuple):
    path: str  # from the root of the work tree
    content: bytes | None = None  # None when it is not known: then the write is taken to add a line
    deletes: bool = False


def names_in(work_tree: str, path: str) -> list[str] | None:
    """The names under which a write to this absolute path lands: as given, and through links. None if it lands outside."""
    root = os.path.realpath(work_tree)
    names = [os.path.relpath(each, root) for each in (os.path.normpath(path), os.path.realpath(path))]
    inside = [name for name in names if name.partition("/")[0] != ".."]
    return list(dict.fromkeys(inside)) if names[1] in inside else None


def proposed_change(
    objects: Objects, writes: list[Write], head: str | None, base: str | None, fork: str | None
) -> Change:
    unstored = UnstoredObjects(objects)
    diff = {}
    for write in writes:
        old = FileTree(objects, head).entry(write.path)
        old = None if old and old.mode == FOLDER else old

        def content(write: Write = write, old: Entry | None = old) -> bytes:
            if write.content is not None:
                return write.content
            return (objects.blob(old.oid) if old and old.is_file else b"") + b"\n-\n"

        diff[write.path] = record(
            old,
            None if write.deletes else unstored.add(old.mode if old and old.is_file else "100644", content),
        )
    return unstored.change(diff, head, base, fork)
