"""The paths of a change."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain

from cco_action.model.diff import Diff
from cco_action.model.spelling import fold


class PathSet:
    """Paths, folded and indexed once for all the lists of patterns that look at them."""

    def __init__(self, paths: Iterable[str], links: Collection[str] = (), diffs: Sequence[Diff] = ()) -> None:
        self.paths = list(paths)
        self._diffs = diffs
        self.links = links  # those that are, or were, a symlink or a submodule
        self.text = fold("\0".join(self.paths))
        self.names = set(self.text.replace("\0", "/").split("/"))  # every segment of every path

    @classmethod
    def of(cls, diffs: Sequence[Diff]) -> "PathSet":
        links = {path for diff in diffs for path in diff.links()}
        if len(diffs) == 1:
            return cls(diffs[0], links, diffs)  # it has no path twice
        return cls(dict.fromkeys(chain.from_iterable(diffs)), links, diffs)

    @cached_property
    def existing(self) -> set[str]:
        """Those that one of the diffs modifies or deletes."""
        return {path for diff in self._diffs for path in diff.existing()}

    @cached_property
    def extensions(self) -> set[str]:
        return set(re.findall(r"\.(\w+)(?:[/\0]|\Z)", self.text))

    def holding(self, names: set[str]) -> list[str]:
        """The paths that have one of these folded names as a segment."""
        if names.isdisjoint(self.names):
            return []
        pairs = zip(self.paths, self.text.split("\0"), strict=False)
        return [path for path, folded in pairs if not names.isdisjoint(folded.split("/"))]
