"""The files of one commit, index or work tree, seen through immutable objects."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from cco_action.model.spelling import fold
from cco_action.text import decode

FOLDER, LINK, SUBMODULE = "040000", "120000", "160000"
_MAX_LINK_HOPS = 40  # as on Linux
_MAX_LINK_BYTES = 4096
_MAX_LINK_NAMES = 512  # in all the links of one walk


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("10")


class Objects(Protocol):
    """Content by its hash. The same question always gets the same answer, so rules stay pure."""

    def tree(self, oid: str) -> Mapping[str, Entry]: ...

    def blob(self, oid: str, limit: int | None = None) -> bytes:
        """With a limit, at most that many bytes."""

    def expect(self, oids: Iterable[str]) -> None:
        """A hint that these blobs will be read."""


# Path to git's raw record, ":<old mode> <new mode> <old id> <new id> <status>". A push can hold
# 100,000 of them and rules look at a handful, so each is parsed only when asked for.
Diff = dict[str, str]


def sides(record: str) -> tuple[Entry | None, Entry | None]:
    old_mode, new_mode, old, new = record[1:].split(" ")[:4]
    return (
        None if old_mode == "000000" else Entry(old_mode, old),
        None if new_mode == "000000" else Entry(new_mode, new),
    )


def record(old: Entry | None, new: Entry | None) -> str:
    old, new = old or Entry("000000", "0"), new or Entry("000000", "0")
    return f":{old.mode} {new.mode} {old.oid} {new.oid} M"


class Resolved(NamedTuple):
    path: str | None  # None when the walk leaves the repository, or is too long to follow
    links: list[str]  # the links that it followed
    visited: list[str]  # every name that it stepped on


class FileTree:
    """A commit or tree (None for the empty one), with an optional diff laid over it."""

    def __init__(self, objects: Objects, root: str | None, overlay: Diff | None = None) -> None:
        self.objects = objects
        self.root = root
        self._overlay = overlay or {}
        self._link_texts: dict[str, str] = {}

    def entry(self, path: str) -> Entry | None:
        if path in self._overlay:
            return sides(self._overlay[path])[1]
        found = Entry(FOLDER, self.root) if self.root else None
        for name in path.split("/"):
            if not found or found.mode != FOLDER:
                return None
            found = self.objects.tree(found.oid).get(name)
        return found

    def version(self, path: str) -> str | None:
        """A file's mode and id, as evidence records them."""
        found = self.entry(path)
        return f"{found.mode} {found.oid}" if found and found.mode != FOLDER else None

    def twin(self, path: str) -> Entry | None:
        """The entry at `path`, or else one that macOS or Windows would open in its place."""
        exact = self.entry(path)
        if exact or not self.root:
            return exact
        found = [Entry(FOLDER, self.root)]
        for name in fold(path).split("/"):
            trees = [self.objects.tree(each.oid) for each in found if each.mode == FOLDER]
            found = [entry for tree in trees for entry in _named(tree, name)]
        return found[0] if found else None

    def files(self, folder: str) -> dict[str, Entry]:
        """What stands directly in a folder, other than folders."""
        found = self.entry(folder)
        listed = dict(self.objects.tree(found.oid)) if found and found.mode == FOLDER else {}
        for path, change in self._overlay.items():
            if path.rpartition("/")[0] == folder:
                name, new = path.rpartition("/")[2], sides(change)[1]
                listed[name] = new or Entry(FOLDER, "")
        return {name: entry for name, entry in listed.items() if entry.mode != FOLDER}

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes, following links."""
        target = self.resolve(path).path
        found = self.entry(target) if target else None
        return self.objects.blob(found.oid) if found and found.is_file else None

    def link_text(self, link: Entry) -> str:
        if link.oid not in self._link_texts:
            self._link_texts[link.oid] = decode(self.objects.blob(link.oid, _MAX_LINK_BYTES + 1))
        return self._link_texts[link.oid]

    def resolve(self, path: str) -> Resolved:
        """Follow links as the operating system would in a checkout."""
        # Each step down from the root: its path with a closing slash, and what the tree has there.
        here = [("", Entry(FOLDER, self.root) if self.root else None)]
        todo = path.split("/")[::-1]
        links: list[str] = []
        visited: list[str] = []
        names_left = _MAX_LINK_NAMES
        while todo and len(links) <= _MAX_LINK_HOPS:
            name = todo.pop()
            if name == "..":
                if len(here) == 1:
                    return Resolved(None, links, visited)
                here.pop()
            elif name not in ("", "."):
                visited.append(name)
                folder, parent = here[-1]
                at = folder + name
                in_tree = (
                    self.objects.tree(parent.oid).get(name) if parent and parent.mode == FOLDER else None
                )
                found = sides(self._overlay[at])[1] if at in self._overlay else in_tree
                if not found or found.mode != LINK:
                    here.append((at + "/", in_tree))
                    continue
                links.append(at)
                text = self.link_text(found).partition("\0")[0].replace("\\", "/")
                names_left -= text.count("/") + 1
                if text.startswith("/") or text[1:3] == ":/" or len(text) > _MAX_LINK_BYTES or names_left < 0:
                    return Resolved(None, links, visited)
                todo += text.split("/")[::-1]
        return Resolved(here[-1][0][:-1], links, visited)


def _named(tree: Mapping[str, Entry], folded: str) -> Iterator[Entry]:
    if f"\0{folded}\0" in fold("\0" + "\0".join(tree) + "\0"):
        yield from (entry for name, entry in tree.items() if fold(name) == folded)
