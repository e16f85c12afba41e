"""Build Changes from commits, with one trial merge and one diff for all of them."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position
from cco_action.git import history
from cco_action.git.history import DiffRequest
from cco_action.git.merge import Merge, trial_merges
from cco_action.git.parse import Garbled
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Role, Step
from cco_action.model.tree import Diff


class Wanted(NamedTuple):
    head: str
    position: Position
    each_commit: bool

    @property
    def merge(self) -> tuple[str, str] | None:
        """The merge to try, unless one side already holds the other."""
        base, forks, _ = self.position
        return (base, self.head) if base and forks not in ([base], [self.head]) else None


def gather(repo: Repo, wanted: Sequence[Wanted], stack: ExitStack) -> list[Change]:
    """The changes can be read until `stack` closes."""
    pairs = list(dict.fromkeys(each.merge for each in wanted if each.merge))
    merges: dict[tuple[str, str] | None, Merge] = {}
    if pairs:
        from cco_action.git.scratch import borrowing  # tempfile is slow to import

        scratch = stack.enter_context(Repo(stack.enter_context(borrowing(repo))))
        if repo.objects.prefetch:
            scratch.objects.prefetch = partial(_fetch_borrowed, scratch, repo.objects.prefetch)
        repo = scratch
        merges.update(zip(pairs, trial_merges(repo, pairs), strict=True))
    plans = [_requests(repo, each, merges.get(each.merge)) for each in wanted]
    diffs = history.diffs(repo, [request for plan in plans for _, request in plan])
    return [
        _change(
            repo, each, [(role, request, diffs[request]) for role, request in plan], merges.get(each.merge)
        )
        for each, plan in zip(wanted, plans, strict=True)
    ]


def _fetch_borrowed(scratch: Repo, fetch: Callable[[set[str]], None], oids: set[str]) -> None:
    """A file that the trial merge made is a loose object of the scratch repository, and on no server."""
    fetch({oid for oid in oids if not os.path.exists(f"{scratch.git.folder}/objects/{oid[:2]}/{oid[2:]}")})


def _tree(repo: Repo, commit: str) -> str:
    found = repo.objects.find(f"{commit}^{{tree}}")
    if not found:
        raise Garbled(f"tree of {commit}")
    return found


def _requests(repo: Repo, wanted: Wanted, merge: Merge | None) -> list[tuple[Role, DiffRequest]]:
    base, forks, commits = wanted.position
    plan: list[tuple[Role, DiffRequest]] = []
    if wanted.each_commit:
        plan += [(Role.COMMIT, (commit.id, *commit.parents)) for commit in commits]
    plan.append((Role.NET, (wanted.head, *forks) if forks else (repo.empty_tree, _tree(repo, wanted.head))))
    if merge and base:
        plan.append((Role.MERGED, (_tree(repo, base), merge.tree)))
    return plan


def _change(
    repo: Repo, wanted: Wanted, parts: list[tuple[Role, DiffRequest, Diff]], merge: Merge | None
) -> Change:
    position = wanted.position
    base, head = repo.files(position.base), repo.files(wanted.head)
    forks = tuple(map(repo.files, position.forks)) or (repo.files(None),)
    steps = []
    for role, request, diff in parts:
        if role is Role.COMMIT:
            steps.append(Step(role, diff, tuple(map(repo.files, request[1:])), repo.files(request[0])))
        elif role is Role.MERGED:
            steps.append(Step(role, diff, (base,), repo.files(request[1])))
        elif len(forks) > 1:
            # What differs from every merge base may still be just their own merge, which the base has too.
            steps.append(Step(role, {path: diff[path] for path in diff if path in parts[-1][2]}, forks, head))
        else:
            steps.append(Step(role, diff, forks, head))
    return Change(
        base=base, fork=forks[0], head=head, steps=steps, commits=position.commits,
        can_squash=len(position.forks) == 1, conflicted=bool(merge and merge.conflicted),
    )  # fmt: skip


def replacing(repo: Repo, old: str | None, new: str, stack: ExitStack) -> Change:
    """A ref's move from one commit to another, whatever their history."""
    return gather(repo, [Wanted(new, Position(old, [old] if old else [], []), False)], stack)[0]
