"""Ask each source of approvals, and take away the findings that it lifts."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine.approvals.ids import ApprovalRequest, FindApprover
from cco_action.errors import CcoError
from cco_action.model.finding import Finding


class Answer(NamedTuple):
    findings: list[Finding]  # that still stand
    approved_by: str | None  # the first person who lifted any
    notes: list[str]


def ask_approvers(
    approvers: Sequence[FindApprover], requests: Sequence[ApprovalRequest], findings: list[Finding]
) -> Answer:
    approved_by = None
    notes = []
    for find_approval in approvers:
        try:
            approval = next(filter(None, map(find_approval, requests)), None)
        except CcoError as error:
            notes.append(f"Approvals could not be read, so they lift nothing. {error}")
            continue
        if not approval:
            continue
        left = [finding for finding in findings if not (finding.approvable and approval.lifts(finding))]
        if len(left) < len(findings):
            approved_by = approved_by or approval.by
        findings = left
        if not any(finding.approvable for finding in findings):
            return Answer(findings, approved_by, [])
    return Answer(findings, approved_by, notes)
