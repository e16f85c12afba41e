"""Judge a person's update of a trusted branch: its policy, the agents' branches in it, and its marked commits."""

from collections.abc import Sequence
from functools import cache

from cco_action.engine.approvals.ids import Approval, ApprovalRequest, Approver, FindApprovals
from cco_action.engine.approvals.signed import signers_of
from cco_action.engine.collect.commits import Span, changes
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.change import judge_change, may_touch_policy, skipped
from cco_action.engine.judge.intake import BranchTip, judge_intake
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust
from cco_action.model.verdict import Verdict


def judge_trusted_update(trust: Trust, update: BranchRequest, branches: Sequence[BranchTip]) -> list[Verdict]:
    """`update.base` is where the branch stood, or None for a new one. `branches` are all that the server has."""
    on_the_policy = _judge_policy(trust, update._replace(base=update.base or trust.commit))
    if not update.head or not trust.commit or on_the_policy.exit_code:
        return [on_the_policy]
    intake = judge_intake(trust, update._replace(approvers=[_approved_as_a_whole(trust, update)]), branches)
    if trust.broken:
        return [on_the_policy, *intake.verdicts]  # it is a repair
    (on_the_marks,) = judge_branches(trust, [update._replace(judged_elsewhere=intake.commits)])
    return [on_the_policy if on_the_marks.skipped else on_the_marks, *intake.verdicts]


def _judge_policy(trust: Trust, update: BranchRequest) -> Verdict:
    """The new tip takes the old one's place, whatever their history, so its policy must load as it stands."""
    if not update.head or not may_touch_policy(trust, update):
        return skipped(trust, update)
    trust = trust._replace(is_lost=False)  # this may be the push that brings the default branch
    span = Span.replacing(update.base, update.head)
    (verdict,) = (judge_change(trust, update, change) for change in changes(trust.repo, [span]))
    return verdict


def _approved_as_a_whole(trust: Trust, update: BranchRequest) -> FindApprovals:
    """`cco approve` on the trusted branch signs for all of the update, and so for each branch that it takes in."""

    @cache
    def signed_requests() -> list[tuple[ApprovalRequest, Approver]]:
        signed: list[tuple[ApprovalRequest, Approver]] = []

        def observe(request: ApprovalRequest) -> list[Approval]:
            signed.extend(
                (request, each) for each in signers_of(request.id, request.change.commits, trust.policy)
            )
            return []

        # With no keys in its policy, the signature lifts nothing before the observer is asked.
        without_keys = trust._replace(policy=trust.policy.with_settings(approvers={}))
        as_signed = update._replace(actor=update.actor._replace(declared="it is approved as a whole"))
        judge_branches(without_keys, [as_signed._replace(approvers=[observe])])
        return signed

    def find_approvals(request: ApprovalRequest) -> list[Approval]:
        if not trust.policy.approver_keys:
            return []
        return [Approval(signer) for whole, signer in signed_requests() if whole.covers(request)]

    return find_approvals
