"""Judge commits: any number of branches in one pass over history."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cco_action.engine.approvals.signed import signatures_on
from cco_action.engine.collect.ancestry import Branch, Position, locate_branches
from cco_action.engine.collect.commits import Span, changes
from cco_action.engine.judge.change import judge_change, may_touch_policy, skipped
from cco_action.engine.request import BranchRequest, attribute
from cco_action.engine.trust import Trust, short_name
from cco_action.errors import MissingHistory
from cco_action.model.commit import Commit
from cco_action.model.verdict import Verdict
from cco_action.rules.context import Authorship


class _BranchToJudge(NamedTuple):
    """A branch that some rule could object to, so that its change must be collected."""

    number: int  # of its request
    trust: Trust
    whose: Authorship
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
    own_positions = _positions(trust, requests)
    for number, position in enumerate(_positions_for_floors(trust, requests, own_positions)):
        request, its_trust = requests[number], trusts[number]
        whose = attribute(its_trust, request, position.commits)
        if whose.has_agent_work or may_touch_policy(its_trust, request):
            span = Span(_head(request), position, needs_each_commit(its_trust, whose, position.commits))
            jobs.append(_BranchToJudge(number, its_trust, whose, span))

    verdicts = {}
    for change, job in zip(changes(trust.repo, [job.span for job in jobs]), jobs, strict=True):
        own_commits = own_positions[job.number].commits
        verdicts[job.number] = judge_change(job.trust, requests[job.number], change, job.whose, own_commits)
    return [verdicts.get(number) or skipped(trust, request) for number, request in enumerate(requests)]


def needs_each_commit(trust: Trust, whose: Authorship, commits: Sequence[Commit]) -> bool:
    """Even when only the net change counts, the commits show which paths are which agent's, or which approval's."""
    if whose.agent_commits or (whose.marks and trust.policy.limits):
        return True
    if not whose.is_agent:
        return False
    return trust.policy.judges_commits or bool(trust.policy.floors) or any(map(signatures_on, commits))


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


def _positions_for_floors(
    trust: Trust, requests: Sequence[BranchRequest], own: list[Position]
) -> list[Position]:
    """Under a floor, only a branch's base and the default branch vouch for its commits."""
    for_floors = trust.for_floors
    if for_floors is trust:
        return own
    bases = (
        _base_for_floors(trust, request, position) for request, position in zip(requests, own, strict=True)
    )
    return _positions(
        for_floors, [request._replace(base=base) for request, base in zip(requests, bases, strict=True)]
    )


def _base_for_floors(trust: Trust, request: BranchRequest, own: Position) -> str | None:
    if request.base:
        return request.base
    if request.is_trusted:  # as the server will judge it: against where the branch stands there
        return next((tip for ref, tip in trust.tips.items() if short_name(ref) == request.branch), own.base)
    would_be_its_own_base = trust.policy.trusts(request.branch or "")
    return trust.commit if would_be_its_own_base else own.base


def _needs_history(trust: Trust, request: BranchRequest) -> bool:
    marks_can_block = not trust.broken and not request.spared_because
    return marks_can_block or request.is_pull_request or request.authorship(trust).is_agent


def _head(request: BranchRequest) -> str:
    assert request.head
    return request.head
