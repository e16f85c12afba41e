"""Build the Change that a commit on top of HEAD would make."""

import contextlib
import os

from cco_action.engine.collect.ancestry import Position, locate
from cco_action.engine.trust import Trust
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Role, Step
from cco_action.model.diff import NO_EDITS, Diff
from cco_action.model.tree import FileTree, Objects
from cco_action.text import decode


def pending_change(
    trust: Trust, diff: Diff = NO_EDITS, base: str | None = None, objects: Objects | None = None
) -> Change:
    """`diff` on top of HEAD, as a part of its branch. `objects` are needed if git does not have its content."""
    repo, tips = trust.repo, list(trust.tips.values())
    merging = being_merged(repo)
    parents = [repo.head, *merging] if repo.head else []
    (position,) = locate(repo, tips, base, [parents])

    # Content that a trusted commit already has is not the agent's.
    known = [*tips, base] if base else tips
    trusted_merges = [commit for commit in merging if not history.count(repo, [commit], known)]
    trusted = [commit for commit in (position.base, *position.forks, *trusted_merges) if commit]
    return on_top_of(objects or repo.objects, parents, diff, position, trusted)


def pending_change_without_history(repo: Repo, diff: Diff) -> Change:
    parents = [repo.head] if repo.head else []
    return on_top_of(repo.objects, parents, diff, Position(repo.head, [], []), [])


def on_top_of(
    objects: Objects, parents: list[str], diff: Diff, position: Position, trusted: list[str]
) -> Change:
    before = tuple(FileTree(objects, parent) for parent in parents) or (FileTree(objects, None),)
    after = FileTree(objects, before[0].root, diff)
    return Change(
        base=FileTree(objects, position.base),
        fork=FileTree(objects, next(iter(position.forks), None)),
        head=after,
        steps=[Step(Role.PENDING, diff, before, after)],
        commits=position.commits,
        trusted=[FileTree(objects, commit) for commit in trusted],
    )


def being_merged(repo: Repo) -> list[str]:
    """A clean merge has no MERGE_HEAD yet when its hook runs; git names the commit in a variable."""
    names = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    with contextlib.suppress(OSError), open(os.path.join(repo.git_dir, "MERGE_HEAD"), "rb") as file:
        names = decode(file.read()).split()
    return [commit for commit in map(repo.commit, names) if commit]
