"""A question about one branch, and who answers for which part of it."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.approvals.ids import FindApprover
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.trust import Trust
from cco_action.git import history
from cco_action.model.commit import Commit
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Stage


class BranchRequest(NamedTuple):
    branch: str | None
    actor: Actor
    stage: Stage
    head: str | None = None  # None for the index
    base: str | None = None  # None for the nearest trusted branch
    task_id: str | None = None
    is_pull_request: bool = False
    approvers: Sequence[FindApprover] = ()  # beside the signatures that its commits carry
    old_head: str | None = None  # where the branch stood before a push
    is_trusted: bool = False  # the branch is the default one or another that only people update

    def authorship(self, trust: Trust) -> Authorship:
        """What the branch and the actor say, before any commit is read."""
        return authorship.of_branch(trust.policy, self.branch, self.actor, self.is_trusted)


class Attribution(NamedTuple):
    """Whose work a change holds."""

    enforced: Authorship
    advisory: Authorship | None = None  # a wider view, whose further findings only warn

    @property
    def widest(self) -> Authorship:
        return self.advisory or self.enforced


def attribute(trust: Trust, request: BranchRequest, commits: Sequence[Commit]) -> Attribution:
    policy = trust.policy
    without_marks = _without_marks(trust, policy, request, commits)
    # While the policy is invalid or missing, marks judge nothing, so that a person can always repair it.
    if trust.broken or trust.is_lost or (request.head and not trust.commit):
        return Attribution(without_marks)
    if policy.version == 1:
        newer = policy.as_version_2
        in_version_2 = without_marks
        if not without_marks.is_agent:  # version 2 knows more branches and logins
            in_version_2 = _without_marks(trust, newer, request, commits)
        return Attribution(without_marks, _with_marks(trust, newer, request, commits, in_version_2))
    marked = _with_marks(trust, policy, request, commits, without_marks)
    if request.is_trusted and request.head and not without_marks.is_agent:
        # The person answers for this push. It may be the squash of a reviewed change, mixed with their own edits.
        return Attribution(without_marks, marked)
    return Attribution(marked)


def _without_marks(
    trust: Trust, policy: Policy, request: BranchRequest, commits: Sequence[Commit]
) -> Authorship:
    whose = authorship.of_branch(policy, request.branch, request.actor, request.is_trusted)
    if request.is_pull_request:
        return authorship.with_bots_commits(whose, policy, commits)
    is_anothers_branch = request.old_head and not policy.agent_branches.match(request.branch or "")
    if whose.is_agent and is_anothers_branch:
        added = _commits_added(trust, request, commits)
        if len(added) < len(commits):
            return whose._replace(is_agent=False, agent_commits=added)
    return whose


def _with_marks(
    trust: Trust, policy: Policy, request: BranchRequest, commits: Sequence[Commit], whose: Authorship
) -> Authorship:
    if request.head:
        return authorship.with_marks(whose, policy, commits)
    return authorship.with_pending_commit(whose, policy, trust.repo)


def _commits_added(trust: Trust, request: BranchRequest, commits: Sequence[Commit]) -> list[Commit]:
    """Those that the branch did not have before the push."""
    assert request.head and request.old_head
    graph = Graph(commits)
    if graph.get(request.old_head):
        return graph.walk([request.head], stop_at=graph.ids_reached([request.old_head])).commits
    if not trust.repo.commit(request.old_head):
        return list(commits)
    # A forced push may still keep some of the old commits.
    known = [request.old_head, *trust.tips.values()]
    added = {commit.id for commit in history.new_commits(trust.repo, [request.head], known)}
    return [commit for commit in commits if commit.id in added]
