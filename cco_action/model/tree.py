"""The files of one commit, index or work tree, seen through immutable objects."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, Protocol

from cco_action.model.diff import FOLDER, LINK, NO_EDITS, SUBMODULE, Diff, PathEdit, TreeEntry
from cco_action.model.spelling import fold
from cco_action.text import decode

__all__ = ["FOLDER", "LINK", "SUBMODULE", "FileTree", "Objects", "Resolved", "TreeEntry", "diff_between"]

_MAX_LINK_HOPS = 40  # as on Linux
_MAX_LINK_BYTES = 4096
_MAX_LINK_NAMES = 512  # in all the links of one walk


class Objects(Hashable, Protocol):
    """Content by its id. The same question always gets the same answer, so rules stay pure."""

    def tree(self, oid: str) -> Mapping[str, TreeEntry]: ...

    def blob(self, oid: str, limit: int | None = None) -> bytes:
        """With a limit, at most that many bytes."""

    def expect(self, oids: Iterable[str]) -> None:
        """A hint that these blobs will be read, so that a partial clone can fetch them together."""


class Resolved(NamedTuple):
    """Where a path leads when its symlinks are followed."""

    path: str | None  # None when the walk leaves the repository, or is too long to follow
    links: list[str]  # the links that it followed
    visited: list[str]  # every name that it stepped on


class FileTree:
    """A commit or a tree, with an optional diff laid over it. With no root it is empty."""

    __slots__ = ("_link_texts", "_overlay", "objects", "root")

    def __init__(self, objects: Objects, root: str | None, overlay: Diff = NO_EDITS) -> None:
        self.objects = objects
        self.root = root
        self._overlay = overlay
        self._link_texts: dict[str, str] = {}

    def at(self, root: str) -> "FileTree":
        """The files of another commit of the same repository."""
        return FileTree(self.objects, root)

    def entry(self, path: str) -> TreeEntry | None:
        if path in self._overlay:
            return self._overlay[path].new
        found = self._top()
        for name in path.split("/"):
            found = self._children(found).get(name)
        return found

    def file(self, path: str) -> TreeEntry | None:
        """The entry, unless it is a folder."""
        found = self.entry(path)
        if found and found.mode == FOLDER:
            return None
        return found

    def version(self, path: str) -> str | None:
        """A file's mode and id, as evidence records them."""
        found = self.file(path)
        return f"{found.mode} {found.oid}" if found else None

    def entry_in_any_spelling(self, path: str) -> TreeEntry | None:
        """The entry at `path`, or else one that macOS or Windows would open in its place."""
        exact = self.entry(path)
        if exact or not self.root:
            return exact
        found = [TreeEntry(FOLDER, self.root)]
        for name in fold(path).split("/"):
            found = [entry for folder in found for entry in _spelt_like(self._children(folder), name)]
        return next(iter(found), None)

    def files(self, folder: str) -> dict[str, TreeEntry]:
        """What stands directly in a folder, other than folders."""
        listed: dict[str, TreeEntry | None] = dict(
            self._children(self.entry(folder) if folder else self._top())
        )
        for path in self._overlay:
            parent, _, name = path.rpartition("/")
            if parent == folder:
                listed[name] = self._overlay[path].new
        return {name: entry for name, entry in listed.items() if entry and entry.mode != FOLDER}

    def all_files(self) -> dict[str, TreeEntry]:
        """By path."""
        listed: dict[str, TreeEntry | None] = {}
        folders = [("", self._top())]
        while folders:
            prefix, folder = folders.pop()
            for name, entry in self._children(folder).items():
                if entry.mode == FOLDER:
                    folders.append((f"{prefix}{name}/", entry))
                else:
                    listed[prefix + name] = entry
        listed |= {path: edit.new for path, edit in self._overlay.items()}
        return {path: entry for path, entry in listed.items() if entry}

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes, following links."""
        target = self.resolve(path).path
        if not target:
            return None
        found = self.entry(target)
        if not found or not found.is_file:
            return None
        return self.objects.blob(found.oid)

    def resolve(self, path: str) -> Resolved:
        """Follow links as the operating system would in a checkout."""
        # The folders from the root down to where the walk stands: each one's prefix and entry.
        trail = [("", self._top())]
        names_to_walk = path.split("/")[::-1]
        links: list[str] = []
        visited: list[str] = []
        names_left = _MAX_LINK_NAMES
        while names_to_walk and len(links) <= _MAX_LINK_HOPS:
            name = names_to_walk.pop()
            if name in ("", "."):
                continue
            if name == "..":
                trail.pop()
                if not trail:
                    return Resolved(None, links, visited)
                continue
            visited.append(name)
            prefix, parent = trail[-1]
            here = prefix + name
            found = stored = self._children(parent).get(name)
            if here in self._overlay:
                found = self._overlay[here].new
            if not found or found.mode != LINK:
                trail.append((here + "/", stored))
                continue
            links.append(here)
            target = self._link_target(found)
            names_left -= target.count("/") + 1
            if _is_absolute(target) or len(target) > _MAX_LINK_BYTES or names_left < 0:
                return Resolved(None, links, visited)
            names_to_walk += target.split("/")[::-1]
        return Resolved(trail[-1][0].removesuffix("/"), links, visited)

    def _top(self) -> TreeEntry | None:
        return TreeEntry(FOLDER, self.root) if self.root else None

    def _children(self, folder: TreeEntry | None) -> Mapping[str, TreeEntry]:
        if not folder or folder.mode != FOLDER:
            return {}
        return self.objects.tree(folder.oid)

    def _link_target(self, link: TreeEntry) -> str:
        """Where a link points. A checkout ends it at a NUL, and Windows also splits it at backslashes."""
        if link.oid not in self._link_texts:
            text = decode(self.objects.blob(link.oid, _MAX_LINK_BYTES + 1))
            self._link_texts[link.oid] = text.partition("\0")[0].replace("\\", "/")
        return self._link_texts[link.oid]


def diff_between(before: FileTree, after: FileTree) -> Diff:
    """It reads only the folders that differ."""
    paths = {*before._overlay, *after._overlay}
    folders = [("", before._top(), after._top())]
    while folders:
        prefix, old_folder, new_folder = folders.pop()
        old, new = before._children(old_folder), after._children(new_folder)
        for name in {name for name, _ in old.items() ^ new.items()}:
            paths.add(prefix + name)
            folders.append((f"{prefix}{name}/", old.get(name), new.get(name)))
    edits = {path: PathEdit(before.file(path), after.file(path)) for path in sorted(paths)}
    return Diff({path: edit for path, edit in edits.items() if edit.old != edit.new})


def _is_absolute(target: str) -> bool:
    has_drive_letter = target[1:3] == ":/"
    return target.startswith("/") or has_drive_letter


def _spelt_like(children: Mapping[str, TreeEntry], folded_name: str) -> list[TreeEntry]:
    # Folding all the names in one call is far quicker than folding each, and most folders have no match.
    if f"\0{folded_name}\0" not in fold("\0" + "\0".join(children) + "\0"):
        return []
    return [entry for name, entry in children.items() if fold(name) == folded_name]
