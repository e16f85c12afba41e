"""Ask each source of approvals, and take away the findings that it lifts."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from cco_action.engine.approvals.ids import Approval, ApprovalRequest, FindApprovals
from cco_action.errors import CcoError
from cco_action.model.finding import Finding


class AfterApprovals(NamedTuple):
    """What is left when every approval has been applied."""

    findings: list[Finding]  # that still stand
    approved_by: list[str]  # the people whose approval counted
    notes: list[str]


def ask_approvers(
    approvers: Sequence[FindApprovals], requests: Sequence[ApprovalRequest], findings: list[Finding]
) -> AfterApprovals:
    approved_by = []
    notes = []
    unreadable = []
    to_approve = [finding for finding in findings if finding.approvable]
    for find_approvals, request in product(approvers, requests):
        if find_approvals in unreadable:
            continue
        try:
            for approval in find_approvals(request):
                if not all(map(approval.only_if_all, to_approve)):
                    continue
                left = _left_after(approval, findings)
                if left != findings:
                    approved_by.append(approval.by.name)
                findings = left
                if not any(finding.approvable for finding in findings):
                    return AfterApprovals(findings, approved_by, [])
        except CcoError as error:
            unreadable.append(find_approvals)
            notes.append(f"Approvals could not be read, so they lift nothing. {error}")
    return AfterApprovals(findings, approved_by, notes)


def _left_after(approval: Approval, findings: Sequence[Finding]) -> list[Finding]:
    left = []
    for finding in findings:
        if not (finding.approvable and approval.covers(finding)):
            left.append(finding)
        elif awaited := tuple(each for each in finding.awaits if not approval.by.is_among(each)):
            left.append(finding._replace(awaits=awaited))
    return left
