"""A question about one branch, and who answers for which part of it."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.approvals.ids import FindApprovals
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.trust import Trust
from cco_action.git import history
from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.rules.context import Authorship, Stage

if TYPE_CHECKING:
    from cco_action.model.results import NoResults, Results


class BranchRequest(NamedTuple):
    """What an entry asks the engine about one branch."""

    branch: str | None
    actor: Actor
    stage: Stage
    head: str | None = None  # None for the index
    base: str | None = None  # None for the nearest trusted branch
    task_id: str | None = None
    is_pull_request: bool = False
    approvers: Sequence[FindApprovals] = ()  # beside the signatures that its commits carry
    old_head: str | None = None  # where the branch stood before a push
    is_trusted: bool = False  # the branch is the default one or another that only people update
    on_server: bool = False
    spared_because: str | None = None  # why marked commits only warn
    is_forges_merge: bool = False  # a server's hook judges a forge's own merge of a pull request
    # For an entry that has test results. It is asked once, and only if the change has agents' work.
    find_results: "Callable[[Change], Results | NoResults] | None" = None
    judged_elsewhere: Collection[str] = ()  # commits that the same push has judged as an agent's branch

    def authorship(self, trust: Trust) -> Authorship:
        """What the branch and the actor say, before any commit is read."""
        return authorship.of_branch(trust.policy, self.branch, self.actor, self.is_trusted)


def attribute(trust: Trust, request: BranchRequest, commits: Sequence[Commit]) -> Authorship:
    """Whose work a change holds."""
    whose = _without_marks(trust, request, commits)
    # While the policy is invalid or missing, marks judge nothing, so that a person can always repair it.
    if trust.broken or trust.is_lost or (request.head and not trust.commit):
        return whose
    if not request.head:
        return authorship.with_pending_commit(whose, trust.policy, trust.repo)
    if not whose.has_agent_work:
        whose = whose._replace(spared_because=request.spared_because)
    if request.judged_elsewhere:
        commits = [commit for commit in commits if commit.id not in request.judged_elsewhere]
    if request.is_trusted:
        whose = authorship.with_merged_branches(whose, trust.policy, commits)
    return authorship.with_marks(whose, trust.policy, commits)


def _without_marks(trust: Trust, request: BranchRequest, commits: Sequence[Commit]) -> Authorship:
    policy, whose = trust.policy, request.authorship(trust)
    if request.is_pull_request:
        return authorship.with_bots_commits(whose, policy, commits)
    is_anothers_branch = request.old_head and not policy.agent_branches.match(request.branch or "")
    if whose.is_agent and is_anothers_branch:
        added = _commits_added(trust, request, commits)
        if len(added) < len(commits):
            return whose._replace(is_agent=False, agent_commits=added)
    return whose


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
