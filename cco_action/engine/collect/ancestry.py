"""Where a branch stands: its base, its merge bases and its new commits."""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from cco_action.engine.collect.lineage import Lineage
from cco_action.errors import MissingHistory
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.commit import Commit


class Branch(NamedTuple):
    """A branch to find in the history."""

    heads: Sequence[str]  # one, or several while a merge is being committed
    base: str | None  # None: the trusted tip that lacks the fewest of its commits; the first wins a tie


class Position(NamedTuple):
    """Where a branch stands: its base, its merge bases and its new commits."""

    base: str | None
    forks: list[str]  # the merge bases; none for an unrelated history
    commits: list[Commit]  # parents first


class Walk(NamedTuple):
    """The commits that a walk reached, and those at which it stopped."""

    commits: list[Commit]  # parents first
    boundary: frozenset[str]  # the older commits at which the walk stopped


class Graph:
    """The commits of one `rev-list`, to be walked in memory."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self._commits = commits
        self._numbers = {commit.id: number for number, commit in enumerate(commits)}

    def get(self, oid: str) -> Commit | None:
        number = self._numbers.get(oid)
        return None if number is None else self._commits[number]

    def walk(self, heads: Iterable[str], stop_at: Container[str] = ()) -> Walk:
        reached: set[int] = set()
        boundary = set()
        todo = list(heads)
        while todo:
            oid = todo.pop()
            number = self._numbers.get(oid)
            if number is None or oid in stop_at:
                boundary.add(oid)
            elif number not in reached:
                reached.add(number)
                todo += self._commits[number].parents
        return Walk([self._commits[number] for number in sorted(reached)], frozenset(boundary))

    def ids_reached(self, heads: Iterable[str]) -> set[str]:
        return {commit.id for commit in self.walk(heads).commits}

    def ids_reaching(self, oid: str | None) -> set[str]:
        """This commit and all that descend from it."""
        if oid not in self._numbers:
            return set()
        found = {oid}
        for commit in self._commits[self._numbers[oid] :]:
            if not found.isdisjoint(commit.parents):
                found.add(commit.id)
        return found


def locate(
    repo: Repo, tips: Iterable[str], base: str | None, heads: Sequence[Sequence[str]]
) -> list[Position]:
    """Branches that have one base, each given by its heads."""
    return locate_branches(repo, tips, [Branch(each, base) for each in heads])


def locate_branches(repo: Repo, tips: Iterable[str], branches: Sequence[Branch]) -> list[Position]:
    """`tips` are those of the trusted branches. The git processes do not grow with the branches."""
    known = list(dict.fromkeys(tips))
    heads = {head for branch in branches for head in branch.heads}
    bases = {branch.base for branch in branches}
    named_bases = [base for base in bases if base]
    if len(bases) == 1:
        known = list(dict.fromkeys([*named_bases, *known]))
        graph = Graph(history.new_commits(repo, heads, known))
    else:  # what one branch's base holds may be new to another's
        graph = Graph(history.new_commits(repo, heads.union(named_bases), known))

    walks = []
    for branch in branches:
        on_its_base = graph.ids_reached([branch.base]) if branch.base else ()
        walks.append(graph.walk(branch.heads, stop_at=on_its_base))

    starts = {*known, *named_bases}.union(*(walk.boundary for walk in walks))
    finder = _BaseFinder(repo, known, starts)
    cut_off = history.shallow_commits(repo)
    positions = []
    for branch, walk in zip(branches, walks, strict=True):
        base = branch.base or finder.nearest_tip(walk.boundary)
        position = Position(base, finder.merge_bases(base, walk.boundary), walk.commits)
        if cut_off and branch.heads and _may_begin_earlier(position, cut_off):
            raise MissingHistory
        positions.append(position)
    return positions


def _may_begin_earlier(position: Position, cut_off: set[str]) -> bool:
    """In a shallow clone, a commit with no parents may only seem to have none."""
    if not position.forks:
        return True
    return any(commit.id in cut_off or not commit.parents for commit in position.commits)


class _BaseFinder:
    """Answers from the boundary alone where it can, and reads the trusted history only where it cannot."""

    def __init__(self, repo: Repo, known: Sequence[str], starts: set[str]) -> None:
        self._repo = repo
        self._known = known
        self._starts = starts

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self._repo, self._starts)

    def nearest_tip(self, boundary: frozenset[str]) -> str | None:
        if not self._known:
            return None
        first = self._known[0]
        if len(self._known) == 1 or boundary <= {first}:
            return first
        return min(self._known, key=lambda tip: self._lineage.count_missing(tip, boundary))

    def merge_bases(self, base: str | None, boundary: frozenset[str]) -> list[str]:
        if not base or not boundary:
            return []
        if base in boundary:
            return [base]
        if len(boundary) == 1 and self._known == [base]:
            return list(boundary)  # only the base can have stopped the walk there
        return self._lineage.merge_bases(base, boundary)
