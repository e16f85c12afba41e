"""From a gathered change to its verdict, for an agent and for a person."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cco_action.engine import authorship as identity
from cco_action.engine.actor import Actor
from cco_action.engine.approvals.ids import ApprovalRequest
from cco_action.engine.evaluate import Judgement
from cco_action.engine.policies import policy_entries
from cco_action.engine.trust import Trust, no_default_branch
from cco_action.errors import CcoError
from cco_action.model.change import Change
from cco_action.model.tree import FileTree
from cco_action.model.verdict import Verdict
from cco_action.policy import names
from cco_action.rules import policy_invalid
from cco_action.rules.context import Stage, Subject

APPROVAL_TRAILER = "Cco-Approval"

# Names the person who approved the request by some means other than a signature, if anyone did.
FindApprover = Callable[[ApprovalRequest], str | None]


class BranchRequest(NamedTuple):
    """One question to the gate."""

    branch: str | None
    actor: Actor
    stage: Stage
    head: str | None = None  # None for the index
    base: str | None = None
    task_id: str | None = None
    is_pull_request: bool = False
    find_approver: FindApprover | None = None

    def agent_reason(self, trust: Trust) -> str | None:
        return identity.agent_reason(trust.policy, self.branch, *self.actor)


def for_agent(
    trust: Trust, ask: BranchRequest, change: Change, reason: str, paths_only: bool = False
) -> Verdict:
    policy = trust.require_policy()
    change.invalid_policy = change.invalid_policy or trust.reader.left_invalid(change, policy)
    change.default, change.remember = trust.repo.files(trust.commit), trust.reader.cache.get
    if change.base.root != trust.commit and policy.tasks:
        change.base_tasks = trust.reader.tasks(change.base)
    judgement = Judgement(change, policy, Subject(ask.branch, reason, ask.stage, ask.task_id, paths_only))
    request = judgement.approval_request
    if not request:
        return judgement.verdict()
    signed = [value for commit in change.commits for value in commit.trailers(APPROVAL_TRAILER)]
    notes = []
    for find in (partial(_signer, signed), ask.find_approver):
        try:
            approver = find(request) if find else None
        except CcoError as error:
            notes.append(f"Approvals could not be read, so they lift nothing. {error}")
        else:
            if approver:
                return judgement.verdict(approver)
    if signed and not notes and ask.head:
        notes.append(
            "The signed approval on this branch is for other content, or its key is not in approvers.ssh."
        )
    return judgement.verdict()._replace(notes=notes)


def _signer(signed: list[str], request: ApprovalRequest) -> str | None:
    if not signed:
        return None
    from cco_action.engine.approvals.signatures import signer

    return signer(request.id, signed, request.policy.approver_keys)


def may_touch_policy(trust: Trust, before: FileTree, head: FileTree) -> bool:
    """When it cannot, a person's change needs no history to be let through."""
    return bool(trust.broken) or policy_entries(head) != policy_entries(before)


def skipped(ask: BranchRequest) -> Verdict:
    reason = identity.person_reason(ask.branch, ask.actor.login)
    return Verdict(reason, ask.branch, base=ask.base, head=ask.head, skipped=True)


def for_person(trust: Trust, ask: BranchRequest, change: Change) -> Verdict:
    """A person answers only for keeping the policy readable, and for agents' commits in their pull request."""
    if trust.is_lost and policy_entries(change.head):  # it might name this person as an agent
        raise no_default_branch(trust.repo)
    if trust.broken and not _is_repair(trust, change):
        trust.require_policy()
    change.invalid_policy = trust.reader.left_invalid(change, trust.policy)
    commits = identity.agent_commits(trust.policy, change.commits) if ask.is_pull_request else []
    if commits:
        part = change.only(commits)
        if not trust.policy.judges_commits:
            part = part.with_steps([step for step in part.steps if step.final])
        part.invalid_policy = change.invalid_policy
        return for_agent(trust, ask, part, "an agent actor authored some of the commits", paths_only=True)
    return skipped(ask)._replace(base=change.base.root, findings=policy_invalid.findings(change))


def _is_repair(trust: Trust, change: Change) -> bool:
    linked = {change.base.resolve(file).path for file in names.POLICY_FILES}
    paths = change.result.diff
    only_policy = all(
        path in names.POLICY_FILES or path in linked or path.startswith(f"{names.SPEC_FOLDER}/")
        for path in paths
    )
    return only_policy and not trust.reader.problems(trust.repo.files(None), change.merged)
