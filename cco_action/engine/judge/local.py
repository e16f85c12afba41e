"""Judge in a clone: a branch's commits, or the index."""

import os

from cco_action.engine.collect.index import pending_change, pending_change_without_history
from cco_action.engine.fixes import with_unpushed
from cco_action.engine.request import BranchRequest, judge_change
from cco_action.engine.trust import HEADS, ORIGIN, Trust, no_default_branch, short_name
from cco_action.git import history
from cco_action.model.verdict import Verdict
from cco_action.policy.stored import policy_entries

# `cco approve` sets this for its commit. If another hook stages more, the tree differs and is judged after all.
APPROVED_TREE = "CCO_APPROVED_TREE"


def judge_local(trust: Trust, request: BranchRequest) -> Verdict:
    judge = _judge_commits if request.head else _judge_index
    verdict = judge(trust, request)
    if verdict.findings and not verdict.skipped:
        return _with_unpushed_work(trust, verdict)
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
    if not request.authorship(trust).is_agent:
        return judge_change(trust, request, pending_change_without_history(repo, repo.staged()))
    trust.require_policy()
    return judge_change(trust, request, pending_change(trust, repo.staged(), request.base))


def _with_unpushed_work(trust: Trust, verdict: Verdict) -> Verdict:
    """A person's local trusted branch may have commits, or a policy, that the remote's lacks."""
    repo = trust.repo
    for ref, tip in trust.tips.items():
        name = short_name(ref)
        local = repo.refs.get(HEADS + name)
        if not ref.startswith(ORIGIN) or not local or local.oid == tip or name == verdict.branch:
            continue
        unpushed = {commit.id for commit in history.new_commits(repo, [local.oid], trust.tips.values())}
        if unpushed:
            policy_differs = policy_entries(repo.files(local.oid)) != policy_entries(repo.files(tip))
            verdict = with_unpushed(verdict, name, unpushed, policy_differs and ref == trust.ref)
    return verdict
