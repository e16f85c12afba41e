"""Where a branch stands: its base, its merge bases and its new commits."""

from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from cco_action.errors import MissingHistory
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Commit


class Position(NamedTuple):
    base: str | None
    forks: list[str]  # none for an unrelated history
    commits: list[Commit]  # parents first


class Graph:
    """The commits of one `rev-list`, to be walked in memory."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self.commits = commits
        self.numbers = {commit.id: n for n, commit in enumerate(commits)}

    def walk(self, heads: Iterable[str], stop_at: Container[str] = ()) -> tuple[list[Commit], frozenset[str]]:
        """The commits that `heads` reach, and the known commits at which the walk stops."""
        seen: set[str] = set()
        todo = list(heads)
        while todo:
            oid = todo.pop()
            if oid not in seen and oid not in stop_at:
                seen.add(oid)
                todo += self.commits[self.numbers[oid]].parents if oid in self.numbers else ()
        inside = sorted(self.numbers[oid] for oid in seen if oid in self.numbers)
        return [self.commits[n] for n in inside], frozenset(oid for oid in seen if oid not in self.numbers)


def locate(
    repo: Repo, tips: Iterable[str], base: str | None, branches: Sequence[Sequence[str]]
) -> list[Position]:
    """Each branch is given by its heads: one, or several while a merge is being committed.

    With no `base`, it is the tip that lacks the fewest of the branch's commits; the first wins a tie.
    """
    known = list(dict.fromkeys([*([base] if base else []), *tips]))
    graph = Graph(history.new_commits(repo, {head for heads in branches for head in heads}, known))
    cut = history.shallow_commits(repo)

    @cache
    def base_and_forks(edge: frozenset[str]) -> tuple[str | None, list[str]]:
        if not known or not edge:
            return next(iter(known), None), []
        is_settled = base or len(known) == 1 or edge == {known[0]}
        tip = known[0] if is_settled else min(known, key=lambda tip: history.count(repo, edge, [tip]))
        if tip in edge:
            return tip, [tip]
        if len(known) == len(edge) == 1:
            return tip, list(edge)
        return tip, history.merge_bases(repo, tip, edge)

    found = []
    for heads in branches:
        commits, edge = graph.walk(heads)
        tip, forks = base_and_forks(edge)
        if cut and heads and (not forks or any(commit.id in cut or not commit.parents for commit in commits)):
            raise MissingHistory
        found.append(Position(tip, forks, commits))
    return found
