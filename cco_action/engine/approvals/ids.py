"""The id that binds an approval to content."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from cco_action.model.change import Change
from cco_action.model.finding import Approvers, Finding
from cco_action.model.tree import TreeEntry
from cco_action.policy.model import Policy

FORMAT = "cco-approval-1"
RESULTS_FORMAT = "cco-results-approval-1"
APPROVAL_TRAILER = "Cco-Approval"


class ApprovalRequest(NamedTuple):
    """What an approval would have to cover."""

    id: str
    paths: list[str]
    findings: Sequence[Finding]  # that it would lift
    change: Change
    policy: Policy
    is_for_results: bool = False  # it is the id of the findings on test results, and lifts the others too
    excused: Sequence[Finding] = ()  # they need no approval now, but an earlier one may have named them

    def covers(self, other: "ApprovalRequest") -> bool:
        has_its_paths = set(self.paths).issuperset(other.paths)
        return has_its_paths and set(_subjects(self.findings)).issuperset(_subjects(other.findings))


def _every_finding(finding: Finding) -> bool:
    return True


class Approver(NamedTuple):
    """A person who gave an approval."""

    names: Sequence[str]  # a login, or the names that approvers.ssh has for one key
    # Whether they may approve outside the areas. It can take a request to tell.
    is_general: Callable[[], bool] = lambda: True

    @property
    def name(self) -> str:
        return self.names[0]

    def is_among(self, approvers: Approvers) -> bool:
        if approvers.names is None:
            return self.is_general()
        return any(name.lower() in approvers.names for name in self.names)


class Approval(NamedTuple):
    """One person's approval, and the findings that it stands for."""

    by: Approver
    covers: Callable[[Finding], bool] = _every_finding  # of those that can be approved
    # It lapses unless this holds for every finding that can be approved.
    only_if_all: Callable[[Finding], bool] = _every_finding


# A source of approvals, such as the comments of a pull request. It is read only until nothing is left to lift.
FindApprovals = Callable[[ApprovalRequest], Iterable[Approval]]


class Versions(NamedTuple):
    """Every content that one path has in a change."""

    fork: TreeEntry | None
    between: list[TreeEntry | None]  # in new commits only; their order and number do not matter
    head: TreeEntry | None
    merged: TreeEntry | None


def versions(change: Change, path: str) -> Versions:
    fork, head = change.fork.file(path), change.head.file(path)
    committed = {step.new(path) for step in change.touching(path) if not step.final}
    between = sorted(committed - {fork, head}, key=lambda entry: entry or ())
    return Versions(fork, between, head, change.merged.file(path))


def request_for(change: Change, policy: Policy, findings: Sequence[Finding]) -> ApprovalRequest:
    paths = covered_paths(change, findings)
    return ApprovalRequest(approval_id(change, paths, findings), paths, findings, change, policy)


def covered_paths(change: Change, findings: Sequence[Finding]) -> list[str]:
    if any(finding.path is None for finding in findings):
        return sorted(change.paths.paths)  # a finding about the whole change covers every path
    return sorted({finding.path for finding in findings if finding.path})


def request_for_results(change: Change, policy: Policy, findings: Sequence[Finding]) -> ApprovalRequest:
    """How a test ends depends on any file, so this covers every changed path."""
    paths = sorted(change.paths.paths)
    about_results = sorted(
        {(each.kind, each.path or "", each.subject or "") for each in findings if each.is_about_results}
    )
    results_id = _digest([RESULTS_FORMAT, [[path, *versions(change, path)] for path in paths], about_results])
    return ApprovalRequest(results_id, paths, findings, change, policy, is_for_results=True)


def approval_id(change: Change, paths: Sequence[str], findings: Sequence[Finding]) -> str:
    return id_of({path: versions(change, path) for path in paths}, findings)


def id_of(content: Mapping[str, Versions], findings: Sequence[Finding]) -> str:
    covered: list[object] = [FORMAT, [[path, *its_versions] for path, its_versions in content.items()]]
    # A finding about a part of a file can appear while that file stays the same, so the id names each one.
    if subjects := _subjects(findings):
        covered.append(subjects)
    return _digest(covered)


def _digest(covered: Sequence[object]) -> str:
    from hashlib import sha256  # slow to import, and a change that passes never needs it

    return sha256(json.dumps(covered, separators=(",", ":")).encode()).hexdigest()[:40]


def _subjects(findings: Sequence[Finding]) -> list[tuple[str, str, str]]:
    return sorted({(each.kind, each.path, each.subject) for each in findings if each.path and each.subject})
