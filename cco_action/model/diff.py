"""What differs between two states of the files."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

FOLDER, LINK, SUBMODULE = "040000", "120000", "160000"

# Stands in for the id of content that an entry can't know, such as that of a write that is only planned.
UNKNOWN = "unknown"


class TreeEntry(NamedTuple):
    """What a tree has under one name."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("10")

    @property
    def is_known(self) -> bool:
        return self.oid != UNKNOWN


class PathEdit(NamedTuple):
    """One path before and after. None means that it is absent."""

    old: TreeEntry | None
    new: TreeEntry | None


class Diff(Mapping[str, PathEdit]):
    """The edit to each path that differs. A move is a deletion and an addition."""

    def __init__(self, edits: Mapping[str, Any]) -> None:
        self._edits = edits

    def __getitem__(self, path: str) -> PathEdit:
        edit: PathEdit = self._edits[path]
        return edit

    def __contains__(self, path: object) -> bool:
        return path in self._edits

    def __iter__(self) -> Iterator[str]:
        return iter(self._edits)

    def __len__(self) -> int:
        return len(self._edits)

    def links(self) -> Collection[str]:
        """The paths that are, or were, a symlink or a submodule."""
        return [path for path, edit in self.items() if _has_link(edit)]

    def existing(self) -> Iterable[str]:
        """The paths that were there before: modified or deleted ones."""
        return (path for path, edit in self.items() if edit.old)

    def only(self, paths: Iterable[str]) -> "Diff":
        return Diff({path: self[path] for path in paths})


class SummedDiff(Diff):
    """What the diffs of a straight line of commits come to. Most changes pass without anyone asking."""

    def __init__(self, parts: Sequence[Diff]) -> None:
        self._parts = parts

    def existing(self) -> Iterable[str]:
        return self._existing

    @cached_property
    def _existing(self) -> list[str]:
        candidates = dict.fromkeys(path for part in self._parts for path in part.existing())
        return [path for path in candidates if path in self and self[path].old]

    @cached_property
    def _edits(self) -> Mapping[str, PathEdit]:  # type: ignore[override]
        if len(self._parts) == 1:
            return self._parts[0]
        first = {path: part for part in reversed(self._parts) for path in part}
        last = {path: part for part in self._parts for path in part}
        edits = {path: PathEdit(first[path][path].old, last[path][path].new) for path in last}
        return {path: edit for path, edit in edits.items() if edit.old != edit.new}


def _has_link(edit: PathEdit) -> bool:
    return any(entry and entry.mode in (LINK, SUBMODULE) for entry in edit)


NO_EDITS = Diff({})
