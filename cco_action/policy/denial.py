"""Paths that are denied for one reason, by their own name or by a name through a symlink."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from cco_action.model.spelling import fold
from cco_action.policy.patterns import PathSet, Pattern, PatternList


class Link(NamedTuple):
    """A symlink on the default branch, and a path that opening it passes through or ends at."""

    path: str
    target: str
    is_end: bool  # else the target is a further link on the way


class Denial:
    """Several lists, of which the first to match decides. A `!` in one lifts nothing in another."""

    def __init__(self, *lists: PatternList, links: Iterable[Link] = ()) -> None:
        self.lists = lists
        self._links = tuple(links)

    def match(self, path: str, link: bool = False) -> Pattern | None:
        for patterns in self.lists:
            if pattern := patterns.match(path, link):
                return pattern
        return None

    def select(self, paths: PathSet) -> dict[str, Pattern]:
        denied = {}
        if self._links:
            denied = self._link_targets(paths) | self._links_above_targets(paths)
        for patterns in reversed(self.lists):
            denied |= patterns.select(paths)
        return denied

    @cached_property
    def _links_by_target(self) -> dict[str, list[Link]]:
        links: dict[str, list[Link]] = {}
        for link in reversed(self._links):
            links.setdefault(fold(link.target), []).append(link)
        return links

    def _link_targets(self, paths: PathSet) -> dict[str, Pattern]:
        """A path at or below a link's target is also judged by its name through the link."""
        if "" in self._links_by_target:  # a link to the root leads to every path
            suspects = paths.paths
        else:
            target_names = {target.rpartition("/")[2] for target in self._links_by_target}
            suspects = paths.holding(target_names & paths.names)
        denied = {}
        for path in suspects:
            if pattern := self._first_match(self._names_through_links(path), path in paths.links):
                denied[path] = pattern
        return denied

    def _links_above_targets(self, paths: PathSet) -> dict[str, Pattern]:
        """A new link in place of a folder redirects every link whose target is in that folder."""
        targets = sorted(self._links_by_target)
        denied = {}
        for path in paths.links:
            below = _below(fold(path), targets)
            redirected = (link.path for target in below for link in self._links_by_target[target])
            if pattern := self._first_match(redirected, link=True):
                denied[path] = pattern
        return denied

    def _names_through_links(self, path: str) -> Iterator[str]:
        folded = fold(path)
        for link in self._links_by_target.get(folded, ()):
            yield link.path
        folder = folded
        while folder:
            folder = folder.rpartition("/")[0]
            for link in self._links_by_target.get(folder, ()):
                if link.is_end:
                    rest = folded.removeprefix(folder).removeprefix("/")
                    yield f"{link.path}/{rest}"

    def _first_match(self, paths: Iterable[str], link: bool) -> Pattern | None:
        for path in paths:
            if pattern := self.match(path, link):
                return pattern
        return None


def _below(folder: str, sorted_paths: list[str]) -> list[str]:
    start = bisect_left(sorted_paths, folder + "/")
    end = bisect_left(sorted_paths, folder + "0")  # the character that follows /
    return sorted_paths[start:end]
