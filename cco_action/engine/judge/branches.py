"""Judge commits: any number of branches in one pass over history."""

from collections.abc import Mapping, Sequence

from cco_action.engine.collect.ancestry import Branch, locate_branches
from cco_action.engine.collect.commits import Span, changes
from cco_action.engine.request import BranchRequest, judge_change, may_touch_policy, skipped
from cco_action.engine.trust import Trust
from cco_action.errors import MissingHistory
from cco_action.model.verdict import Verdict


def judge_branches(
    trust: Trust, requests: Sequence[BranchRequest], trust_by_base: Mapping[str | None, Trust] | None = None
) -> list[Verdict]:
    """`trust_by_base` is for branches that are judged by the policy of an earlier moment."""
    trusts = {request: (trust_by_base or {}).get(request.base, trust) for request in requests}
    for request, its_trust in trusts.items():
        if request.authorship(its_trust).is_agent:
            its_trust.require_policy()

    needed = [request for request in trusts if _needs_a_change(trusts[request], request)]
    spans = _spans(trust, {request: trusts[request] for request in needed})
    verdicts = {}
    for change, request in zip(changes(trust.repo, spans), needed, strict=True):
        verdicts[request] = judge_change(trusts[request], request, change)
    return [verdicts.get(request) or skipped(trust, request) for request in requests]


def _may_hold_agent_work(trust: Trust, request: BranchRequest) -> bool:
    return request.is_pull_request or request.authorship(trust).is_agent


def _needs_a_change(trust: Trust, request: BranchRequest) -> bool:
    return _may_hold_agent_work(trust, request) or may_touch_policy(trust, request)


def _spans(trust: Trust, trusts: Mapping[BranchRequest, Trust]) -> list[Span]:
    if not trusts:
        return []
    branches = [Branch([_head(request)], request.base) for request in trusts]
    try:
        positions = locate_branches(trust.repo, trust.tips.values(), branches)
    except MissingHistory:
        if any(_may_hold_agent_work(trusts[request], request) for request in trusts):
            raise
        # A person answers only for leaving the policy readable, which the two ends show.
        return [Span.replacing(request.base or trust.commit, _head(request)) for request in trusts]
    return [
        Span(_head(request), position, _needs_each_commit(trusts[request], request))
        for request, position in zip(trusts, positions, strict=True)
    ]


def _needs_each_commit(trust: Trust, request: BranchRequest) -> bool:
    if request.authorship(trust).is_agent:
        return trust.policy.judges_commits or request.may_extend_anothers_branch(trust)
    return request.is_pull_request  # to tell the paths of agents' commits from the person's


def _head(request: BranchRequest) -> str:
    assert request.head
    return request.head
