"""Judge in a clone: a branch's commits, or the index."""

import os

from cco_action.engine.collect.index import pending_change, pending_change_without_history
from cco_action.engine.judge.change import judge_change
from cco_action.engine.neighbours import unpushed_policy
from cco_action.engine.request import BranchRequest, attribute
from cco_action.engine.trust import Trust, no_default_branch
from cco_action.model.verdict import Verdict

# `cco approve` sets this for its commit. If another hook stages more, the tree differs and is judged after all.
APPROVED_TREE = "CCO_APPROVED_TREE"


def judge_local(trust: Trust, request: BranchRequest) -> Verdict:
    if request.branch and request.branch == trust.repo.branch and trust.is_trusted(request.branch):
        request = request._replace(is_trusted=True)
    judge = _judge_commits if request.head else _judge_index
    verdict = judge(trust, request)
    if not verdict.findings or verdict.skipped:
        return verdict
    local_default = unpushed_policy(trust)
    if local_default and local_default != verdict.branch:
        note = f"Your local {local_default} has another policy: to use it, push it to the default branch's remote first."
        return verdict.with_note(note)
    return verdict


def _judge_commits(trust: Trust, request: BranchRequest) -> Verdict:
    from cco_action.engine.judge.branches import judge_branches  # the commit hook never needs it

    if not trust.commit and request.authorship(trust).is_agent:
        raise no_default_branch(trust.repo)
    return judge_branches(trust, [request])[0]


def _judge_index(trust: Trust, request: BranchRequest) -> Verdict:
    repo = trust.repo
    if repo.is_bare:
        raise repo.no_work_tree()
    if APPROVED_TREE in os.environ and os.environ[APPROVED_TREE] == repo.git.text("write-tree"):
        return Verdict("cco approve is making this commit", request.branch, skipped=True)
    whose = attribute(trust, request, [])
    if not whose.is_agent:
        return judge_change(trust, request, pending_change_without_history(repo, repo.staged()), whose)
    trust.require_policy()
    return judge_change(trust, request, pending_change(trust, repo.staged(), request.base), whose)
