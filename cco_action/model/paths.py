"""The paths of a change."""

import re
from collections.abc import Collection, Iterable

from cco_action.model.spelling import fold


class PathSet:
    """Paths, prepared once for all the lists that look at them."""

    def __init__(self, paths: Iterable[str], links: Collection[str] = ()) -> None:
        self.paths = list(paths)
        self.links = links  # those that are, or were, a symlink or a submodule
        self.text = fold("\0".join(self.paths))
        self.names = set(self.text.replace("\0", "/").split("/"))
        self.extensions = set(re.findall(r"\.(\w+)(?:[/\0]|\Z)", self.text))

    def holding(self, names: set[str]) -> list[str]:
        """The paths that have one of these folded names as a segment."""
        if not names:
            return []
        pairs = zip(self.paths, self.text.split("\0"), strict=False)
        return [path for path, folded in pairs if not names.isdisjoint(folded.split("/"))]
