"""Judge commits: any number of branches in one pass over history."""

from collections.abc import Sequence
from contextlib import ExitStack

from cco_action.engine import request as decide
from cco_action.engine.collect.ancestry import locate
from cco_action.engine.collect.commits import Wanted, gather, replacing
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust
from cco_action.errors import MissingHistory
from cco_action.model.change import Change
from cco_action.model.verdict import Verdict


def judge_branches(trust: Trust, asks: Sequence[BranchRequest]) -> list[Verdict]:
    reasons = {ask: ask.agent_reason(trust) for ask in asks}
    if any(reasons.values()):
        trust.require_policy()
    needed = [ask for ask in asks if reasons[ask] or ask.is_pull_request or _may_touch_policy(trust, ask)]
    with ExitStack() as stack:
        try:
            changes = dict(zip(needed, _gather(trust, needed, reasons, stack), strict=True))
        except MissingHistory:
            if any(reasons[ask] or ask.is_pull_request for ask in needed):
                raise
            changes = {
                ask: replacing(trust.repo, ask.base or trust.commit, _head(ask), stack) for ask in needed
            }
        return [_verdict(trust, ask, changes.get(ask), reasons[ask]) for ask in asks]


def _head(ask: BranchRequest) -> str:
    assert ask.head
    return ask.head


def _may_touch_policy(trust: Trust, ask: BranchRequest) -> bool:
    snapshot = trust.repo.files
    return decide.may_touch_policy(trust, snapshot(ask.base or trust.commit), snapshot(ask.head))


def _gather(
    trust: Trust, asks: Sequence[BranchRequest], reasons: dict[BranchRequest, str | None], stack: ExitStack
) -> list[Change]:
    wanted = {}
    for base in dict.fromkeys(ask.base for ask in asks):
        group = [ask for ask in asks if ask.base == base]
        positions = locate(trust.repo, trust.tips.values(), base, [[_head(ask)] for ask in group])
        for ask, position in zip(group, positions, strict=True):
            each_commit = trust.policy.judges_commits if reasons[ask] else ask.is_pull_request
            wanted[ask] = Wanted(_head(ask), position, each_commit)
    return gather(trust.repo, [wanted[ask] for ask in asks], stack)


def _verdict(trust: Trust, ask: BranchRequest, change: Change | None, reason: str | None) -> Verdict:
    if not change:
        return decide.skipped(ask)
    return decide.for_agent(trust, ask, change, reason) if reason else decide.for_person(trust, ask, change)
