"""Judge commits: any number of branches in one pass over history."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Branch, Position, locate_branches
from cco_action.engine.collect.commits import Span, changes
from cco_action.engine.judge.change import judge_change, may_touch_policy, skipped
from cco_action.engine.request import Attribution, BranchRequest, attribute
from cco_action.engine.trust import Trust
from cco_action.errors import MissingHistory
from cco_action.model.verdict import Verdict


class _Job(NamedTuple):
    number: int  # of its request
    trust: Trust
    whose: Attribution
    span: Span


def judge_branches(
    trust: Trust, requests: Sequence[BranchRequest], trust_by_base: Mapping[str | None, Trust] | None = None
) -> list[Verdict]:
    """`trust_by_base` is for branches that are judged by the policy of an earlier moment."""
    trusts = [(trust_by_base or {}).get(request.base, trust) for request in requests]
    for request, its_trust in zip(requests, trusts, strict=True):
        if (its_trust.broken or its_trust.is_lost) and request.authorship(its_trust).is_agent:
            its_trust.require_policy()

    jobs = []
    for number, position in enumerate(_positions(trust, requests)):
        request, its_trust = requests[number], trusts[number]
        whose = attribute(its_trust, request, position.commits)
        if whose.widest.has_agent_work or may_touch_policy(its_trust, request):
            span = Span(_head(request), position, needs_each_commit(its_trust, whose))
            jobs.append(_Job(number, its_trust, whose, span))

    verdicts = {}
    for change, job in zip(changes(trust.repo, [job.span for job in jobs]), jobs, strict=True):
        verdicts[job.number] = judge_change(job.trust, requests[job.number], change, job.whose)
    return [verdicts.get(number) or skipped(trust, request) for number, request in enumerate(requests)]


def needs_each_commit(trust: Trust, whose: Attribution) -> bool:
    """Even when only the net change counts, the commits show which paths are which agent's."""
    if whose.enforced.agent_commits or whose.widest.agent_commits:
        return True
    if whose.widest.marks and trust.policy.limits:
        return True
    return whose.widest.is_agent and trust.policy.judges_commits


def _positions(trust: Trust, requests: Sequence[BranchRequest]) -> list[Position]:
    if not requests:
        return []
    branches = [Branch([_head(request)], request.base) for request in requests]
    try:
        return locate_branches(trust.repo, trust.tips.values(), branches)
    except MissingHistory:
        if any(_needs_history(trust, request) for request in requests):
            raise
    # A person answers only for leaving the policy readable, which the two ends show.
    return [Span.replacing(request.base or trust.commit, _head(request)).position for request in requests]


def _needs_history(trust: Trust, request: BranchRequest) -> bool:
    marks_can_block = trust.policy.version > 1 and not trust.broken and not request.is_trusted
    return marks_can_block or request.is_pull_request or request.authorship(trust).is_agent


def _head(request: BranchRequest) -> str:
    assert request.head
    return request.head
