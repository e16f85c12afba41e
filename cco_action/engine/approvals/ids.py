"""The id that binds an approval to content."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.tree import Entry
from cco_action.policy.model import Policy

FORMAT = "cco-approval-1"
APPROVAL_TRAILER = "Cco-Approval"


class ApprovalRequest(NamedTuple):
    """What an approval would have to cover."""

    id: str
    paths: list[str]
    findings: Sequence[Finding]  # that it would lift
    change: Change
    policy: Policy

    def covers(self, other: "ApprovalRequest") -> bool:
        has_its_paths = set(self.paths).issuperset(other.paths)
        return has_its_paths and set(_subjects(self.findings)).issuperset(_subjects(other.findings))


def _every_finding(finding: Finding) -> bool:
    return True


class Approval(NamedTuple):
    by: str
    lifts: Callable[[Finding], bool] = _every_finding  # of those that can be approved


FindApprover = Callable[[ApprovalRequest], Approval | None]


class Versions(NamedTuple):
    """Every content that one path has in a change."""

    fork: Entry | None
    between: list[Entry | None]  # in new commits only; their order and number do not matter
    head: Entry | None
    merged: Entry | None


def versions(change: Change, path: str) -> Versions:
    fork, head = change.fork.file(path), change.head.file(path)
    committed = {step.new(path) for step in change.touching(path) if not step.final}
    between = sorted(committed - {fork, head}, key=lambda entry: entry or ())
    return Versions(fork, between, head, change.merged.file(path))


def request_for(change: Change, policy: Policy, findings: Sequence[Finding]) -> ApprovalRequest:
    from hashlib import sha256  # slow to import, and a change that passes never needs it

    if any(finding.path is None for finding in findings):
        paths = sorted(change.paths.paths)  # a finding about the whole change covers every path
    else:
        paths = sorted({finding.path for finding in findings if finding.path})
    covered: list[object] = [FORMAT, [[path, *versions(change, path)] for path in paths]]
    # A finding about a part of a file can appear while that file stays the same, so the id names each one.
    if subjects := _subjects(findings):
        covered.append(subjects)
    content = json.dumps(covered, separators=(",", ":"))
    return ApprovalRequest(sha256(content.encode()).hexdigest()[:40], paths, findings, change, policy)


def _subjects(findings: Sequence[Finding]) -> list[tuple[str, str, str]]:
    return sorted({(each.kind, each.path, each.subject) for each in findings if each.path and each.subject})
