"""What a review of one commit covers: the findings that its net change had, while their files stay the same."""

from functools import partial
from typing import NamedTuple

from cco_action.engine.approvals.ids import Approval, ApprovalRequest, Approver, Versions, versions
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust
from cco_action.model.change import Change
from cco_action.model.finding import Finding

Content = dict[str, Versions]  # by path


class Reviewed(NamedTuple):
    """What a reviewer saw: each finding of the reviewed commit, with the content of its files."""

    content: dict[tuple[str | None, ...], Content]  # by the key of each finding

    def covers(self, change: Change, finding: Finding) -> bool:
        if not can_be_reviewed(finding) or finding.key not in self.content:
            return False
        then, now = self.content[finding.key], _content(change, finding)
        if any(path not in now for path, old in then.items() if old.fork != old.head):
            return False
        return all(path in then and _is_unchanged(then[path], new) for path, new in now.items())


def can_be_reviewed(finding: Finding) -> bool:
    """A reviewer sees the net change: neither the earlier commits nor what a merge would make of it."""
    return finding.approvable and finding.seen == "head"


def judge_reviewed(trust: Trust, request: BranchRequest, commit: str) -> Reviewed:
    """Judge the branch as it stood at `commit`, on the same base and by the same policy as its head."""
    reviewed = Reviewed({})

    def record(change: Change, finding: Finding) -> bool:
        if can_be_reviewed(finding):
            reviewed.content[finding.key] = _content(change, finding)
        return False

    # A verdict shows only the first finding on each path, but an approval is asked about every one.
    def observer(asked: ApprovalRequest) -> list[Approval]:
        return [Approval(Approver([""]), covers=partial(record, asked.change))]

    # Results are for the head alone, and what a review does about them depends on its time.
    as_reviewed = request._replace(head=commit, approvers=[observer], find_results=None)
    judge_branches(_without_signers(trust), [as_reviewed])
    return reviewed


def _without_signers(trust: Trust) -> Trust:
    """A signature on the reviewed commit would hide its findings, and a rebase may drop that signature."""
    return trust._replace(policy=trust.policy.with_settings(approvers={}))


def _content(change: Change, finding: Finding) -> Content:
    if finding.path:
        return {finding.path: versions(change, finding.path)}
    return {path: versions(change, path) for path in change.paths.paths}


def _is_unchanged(then: Versions, now: Versions) -> bool:
    """A squash may drop versions from the history, but no commit may add one."""
    has_same_ends = (then.fork, then.head, then.merged) == (now.fork, now.head, now.merged)
    return has_same_ends and set(now.between) <= set(then.between)
