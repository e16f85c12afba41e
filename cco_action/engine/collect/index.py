"""Judge the index against HEAD."""

import contextlib
import os

from cco_action.engine import request as decide
from cco_action.engine.collect.ancestry import Position, locate
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Role, Step
from cco_action.model.tree import Diff
from cco_action.model.verdict import Verdict

# `cco approve` sets this for its commit. If another hook stages more, the tree differs and is judged after all.
APPROVED_TREE = "CCO_APPROVED_TREE"


def judge_staged(trust: Trust, ask: BranchRequest) -> Verdict:
    repo = trust.repo
    if repo.is_bare:
        raise repo.no_work_tree()
    if APPROVED_TREE in os.environ and os.environ[APPROVED_TREE] == repo.git.text("write-tree"):
        return Verdict("cco approve is making this commit", ask.branch, skipped=True)
    reason = ask.agent_reason(trust)
    if reason:
        trust.require_policy()
        return decide.for_agent(trust, ask, pending_change(trust, repo.staged(), ask.base), reason)
    head = repo.head
    return decide.for_person(
        trust, ask, _change(repo, repo.staged(), [head] if head else [], Position(head, [], []))
    )


def pending_change(trust: Trust, diff: Diff, base: str | None = None) -> Change:
    """`diff` on top of HEAD. Content that a trusted commit already has is not the agent's."""
    repo, tips = trust.repo, list(trust.tips.values())
    head, merging = repo.head, being_merged(repo)
    parents = [head, *merging] if head else []
    position = locate(repo, tips, base, [parents])[0]
    change = _change(repo, diff, parents, position)
    known = [*tips, *([base] if base else [])]
    trusted = [commit for commit in merging if not history.count(repo, [commit], known)]
    change.trusted = [repo.files(commit) for commit in (position.base, *position.forks, *trusted) if commit]
    return change


def _change(repo: Repo, diff: Diff, parents: list[str], position: Position) -> Change:
    before = tuple(map(repo.files, parents)) or (repo.files(None),)
    after = repo.files(before[0].root, diff)
    return Change(
        base=repo.files(position.base),
        fork=repo.files(next(iter(position.forks), None)),
        head=after,
        steps=[Step(Role.PENDING, diff, before, after)],
        commits=position.commits,
    )


def being_merged(repo: Repo) -> list[str]:
    """A clean merge has no MERGE_HEAD yet when its hook runs; git names the commit in a variable."""
    names = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    with contextlib.suppress(OSError), open(os.path.join(repo.git_dir, "MERGE_HEAD"), "rb") as file:
        names = os.fsdecode(file.read()).split()
    return [commit for name in names if (commit := repo.commit(name))]
