"""Build Changes from commits, with one trial merge and one diff for any number of branches."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position
from cco_action.git import history
from cco_action.git.history import DiffRequest
from cco_action.git.merge import Merge, trial_merges
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Role, Step
from cco_action.model.commit import Commit
from cco_action.model.diff import Diff, SummedDiff


class Span(NamedTuple):
    """The stretch of history that one change covers."""

    head: str
    position: Position
    with_each_commit: bool = False  # beside the net change

    @classmethod
    def replacing(cls, old: str | None, new: str) -> "Span":
        """A ref's move from one commit to another, whatever their history."""
        forks = [old] if old else []
        return cls(new, Position(old, forks, []))

    @property
    def commits(self) -> Sequence[Commit]:
        """Those that need a diff of their own."""
        return self.position.commits if self.with_each_commit else ()

    @property
    def is_straight(self) -> bool:
        """Its commits lead from the merge base to the head with no merge, so their diffs add up to the net one."""
        commits = self.commits
        if not commits or list(commits[0].parents) != self.position.forks:
            return False
        return all(len(commit.parents) == 1 for commit in commits)

    @property
    def merge(self) -> tuple[str, str] | None:
        """The merge to try, unless one side already holds the other."""
        base, forks, _ = self.position
        if not base or forks in ([base], [self.head]):
            return None
        return base, self.head


def changes(repo: Repo, spans: Sequence[Span]) -> Iterator[Change]:
    """One at a time, so that memory follows the largest change and not their sum.

    A change can be read only until the iterator ends or is closed.
    """
    with ExitStack() as stack:
        pairs = list(dict.fromkeys(span.merge for span in spans if span.merge))
        merges: dict[tuple[str, str] | None, Merge] = {}
        if pairs:
            repo = _scratch_copy(repo, stack)
            merges.update(zip(pairs, trial_merges(repo, pairs), strict=True))
        builders = [_ChangeBuilder(repo, span, merges.get(span.merge)) for span in spans]

        # Each change is given out as soon as its diffs have come, so git works on the next meanwhile.
        new_commits = _first_seen(spans)
        requests: list[DiffRequest] = []
        for commits, builder in zip(new_commits, builders, strict=True):
            requests += [(commit.id, *commit.parents) for commit in commits] + builder.requests
        diffs = stack.enter_context(closing(history.stream_diffs(repo, requests)))

        commit_steps: dict[str, Step] = {}  # branches that share commits share their steps
        for commits, builder in zip(new_commits, builders, strict=True):
            commit_steps.update((commit.id, _commit_step(repo, commit, next(diffs))) for commit in commits)
            yield builder.build(commit_steps, diffs)


def _first_seen(spans: Sequence[Span]) -> list[list[Commit]]:
    """For each span, the commits that no earlier one has. Root commits all go to the first, as stream_diffs needs."""
    unseen = {commit.id: commit for span in spans for commit in span.commits}
    roots = [unseen.pop(oid) for oid, commit in list(unseen.items()) if not commit.parents]
    found = [[unseen.pop(commit.id) for commit in span.commits if commit.id in unseen] for span in spans]
    if roots:
        found[0][:0] = roots
    return found


def _scratch_copy(repo: Repo, stack: ExitStack) -> Repo:
    """Trial merges write objects, so they are made in a repository that only borrows the real one's."""
    from cco_action.git.scratch import borrowing  # tempfile is slow to import

    scratch = stack.enter_context(Repo(stack.enter_context(borrowing(repo))))
    if repo.objects.prefetch:
        scratch.objects.prefetch = partial(_fetch_borrowed, scratch, repo.objects.prefetch)
    return scratch


def _fetch_borrowed(scratch: Repo, fetch: Callable[[set[str]], None], oids: set[str]) -> None:
    """A file that the trial merge made is a loose object of the scratch repository, and on no server."""
    fetch({oid for oid in oids if not os.path.exists(f"{scratch.git.folder}/objects/{oid[:2]}/{oid[2:]}")})


def _commit_step(repo: Repo, commit: Commit, diff: Diff) -> Step:
    return Step(Role.COMMIT, diff, tuple(map(repo.files, commit.parents)), repo.files(commit.id))


class _ChangeBuilder:
    """Says which final diffs a span needs, and builds its Change from them."""

    def __init__(self, repo: Repo, span: Span, merge: Merge | None) -> None:
        self._repo = repo
        self._span = span
        self._merge = merge
        base = span.position.base
        self._is_straight = span.is_straight
        self.requests: list[DiffRequest] = []
        if not self._is_straight:
            self.requests.append(self._net_request())
        if merge and base:
            self.requests.append((repo.tree_of(base), merge.tree))

    def _net_request(self) -> DiffRequest:
        head, forks = self._span.head, self._span.position.forks
        if forks:
            return (head, *forks)
        return (self._repo.empty_tree, self._repo.tree_of(head))

    def build(self, commit_steps: dict[str, Step], diffs: Iterator[Diff]) -> Change:
        repo, position = self._repo, self._span.position
        base, head = repo.files(position.base), repo.files(self._span.head)
        forks = tuple(map(repo.files, position.forks)) or (repo.files(None),)
        steps = [commit_steps[commit.id] for commit in self._span.commits]

        net = SummedDiff([step.diff for step in steps]) if self._is_straight else next(diffs)
        merged = next(diffs) if self._merge else None
        if merged is not None and len(forks) > 1:
            # What differs from every merge base may still be just their own merge, which the base has too.
            net = net.only(path for path in net if path in merged)
        steps.append(Step(Role.NET, net, forks, head))
        if self._merge and merged is not None:
            steps.append(Step(Role.MERGED, merged, (base,), repo.files(self._merge.tree)))

        return Change(
            base=base,
            fork=forks[0],
            head=head,
            steps=steps,
            commits=position.commits,
            can_squash=len(position.forks) == 1,
            conflicted=bool(self._merge and self._merge.conflicted),
        )
