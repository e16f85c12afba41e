"""Which commits are ancestors of which, for many questions from one read of the history."""

from collections import Counter
from collections.abc import Collection, Iterable

from cco_action.git import history
from cco_action.git.repo import Repo


class Lineage:
    """The history of `starts`, back to a commit that all of them share.

    Commits are numbered parents first, and a set of commits is an integer with their bits set.
    """

    def __init__(self, repo: Repo, starts: Collection[str]) -> None:
        self._repo = repo
        shared = history.common_ancestor(repo, starts)
        parents: dict[str, tuple[str, ...]] = dict.fromkeys(shared, ())
        parents |= history.parents_by_commit(repo, starts, shared)
        self._ids = list(parents)
        self._ancestors: dict[str, int] = {}  # a commit counts as its own ancestor
        self._ancestor_counts: list[int] = []

        children_left = Counter(parent for each in parents.values() for parent in each)
        for number, oid in enumerate(self._ids):
            ancestors = 1 << number
            for parent in parents[oid]:
                ancestors |= self._ancestors.get(parent, 0)
                children_left[parent] -= 1
                if not children_left[parent] and parent not in starts:
                    self._ancestors.pop(parent, None)  # else memory would grow as the square of the commits
            self._ancestors[oid] = ancestors
            self._ancestor_counts.append(ancestors.bit_count())

    def count_missing(self, tip: str, commits: Iterable[str]) -> int:
        """How many of the ancestors of `commits` the tip lacks."""
        return (self._ancestors_of(commits) & ~self._ancestors_of([tip])).bit_count()

    def merge_bases(self, tip: str, commits: Collection[str]) -> list[str]:
        """Between the tip and a commit that has all of `commits` as parents."""
        common = self._ancestors_of(commits) & self._ancestors_of([tip])
        if not common:
            return []
        newest = common.bit_length() - 1
        if self._ancestor_counts[newest] == common.bit_count():
            return [self._ids[newest]]  # it descends from all the others
        return history.merge_bases(self._repo, tip, commits)  # criss-cross merges, which are rare

    def _ancestors_of(self, commits: Iterable[str]) -> int:
        found = 0
        for oid in commits:
            found |= self._ancestors[oid]
        return found
