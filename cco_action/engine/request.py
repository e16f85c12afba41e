"""A question about one branch, and the context in which the rules answer it."""

from functools import partial
from typing import NamedTuple

from cco_action.engine import authorship, neighbours
from cco_action.engine.actor import Actor
from cco_action.engine.approvals.ids import APPROVAL_TRAILER, ApprovalRequest, FindApprover
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.evaluate import evaluate
from cco_action.engine.trust import Trust, no_default_branch
from cco_action.git import history
from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.model.verdict import Verdict
from cco_action.policy import names, stored
from cco_action.rules.context import Authorship, Context, Scope, Stage

__all__ = ["BranchRequest", "FindApprover", "judge_change", "may_touch_policy", "skipped"]

_SIGNATURE_MISSES = (
    "The signed approval on this branch is for other content, or its key is not in approvers.ssh."
)


class BranchRequest(NamedTuple):
    branch: str | None
    actor: Actor
    stage: Stage
    head: str | None = None  # None for the index
    base: str | None = None  # None for the nearest trusted branch
    task_id: str | None = None
    is_pull_request: bool = False
    find_approver: FindApprover | None = None  # beside the signatures that its commits carry
    old_head: str | None = None  # where the branch stood before a push
    is_trusted: bool = False  # the default branch stays the people's, even under a name like an agent's

    def authorship(self, trust: Trust) -> Authorship:
        if self.is_trusted:
            return authorship.of_person(self.branch, self.actor)
        return authorship.of_branch(trust.policy, self.branch, self.actor)

    def may_extend_anothers_branch(self, trust: Trust) -> bool:
        return bool(self.old_head and self.branch and not trust.policy.agent_branches.match(self.branch))


def judge_change(trust: Trust, request: BranchRequest, change: Change) -> Verdict:
    whose = request.authorship(trust)
    if whose.is_agent and request.may_extend_anothers_branch(trust):
        added = _commits_added(trust, request, change)
        if len(added) < len(change.commits):
            whose = Authorship(whose.reason, is_agent=False, agent_commits=added)
    elif not whose.is_agent:
        _require_policy_for_a_person(trust, change)
        if request.is_pull_request:
            whose = authorship.with_commits(whose, trust.policy, change.commits)
    if whose.is_agent or whose.agent_commits:
        trust.require_policy()

    approvers: list[FindApprover] = [_signer]
    if request.find_approver:
        approvers.append(request.find_approver)
    verdict = evaluate(change, _context(trust, request, whose, change), approvers)

    is_unapproved = verdict.approval_id and not verdict.notes
    if is_unapproved and request.head and _signatures(change):
        verdict = verdict._replace(notes=[_SIGNATURE_MISSES])
    notes = [*verdict.notes, *trust.notes]
    return verdict._replace(base_ref=neighbours.base_name(trust, verdict.base), notes=notes)


def _commits_added(trust: Trust, request: BranchRequest, change: Change) -> list[Commit]:
    """Those that the branch did not have before the push."""
    assert request.head and request.old_head
    graph = Graph(change.commits)
    if graph.get(request.old_head):
        return graph.walk([request.head], stop_at=graph.ids_reached([request.old_head])).commits
    if not trust.repo.commit(request.old_head):
        return list(change.commits)
    # A forced push may still keep some of the old commits.
    known = [request.old_head, *trust.tips.values()]
    added = {commit.id for commit in history.new_commits(trust.repo, [request.head], known)}
    return [commit for commit in change.commits if commit.id in added]


def may_touch_policy(trust: Trust, request: BranchRequest) -> bool:
    """When it cannot, a person's change needs no history to be let through."""
    if trust.broken:
        return True
    before, after = trust.repo.files(request.base or trust.commit), trust.repo.files(request.head)
    return stored.policy_entries(after) != stored.policy_entries(before)


def skipped(trust: Trust, request: BranchRequest) -> Verdict:
    """The verdict on a person's change that no rule could object to."""
    reason = request.authorship(trust).reason
    return Verdict(
        reason, request.branch, base=request.base, head=request.head, skipped=True, notes=trust.notes
    )


def _context(trust: Trust, request: BranchRequest, whose: Authorship, change: Change) -> Context:
    context = Context(
        trust.policy,
        request.stage,
        whose,
        request.branch,
        request.task_id,
        default_branch=trust.repo.files(trust.commit),
        remember=trust.reader.remember,
        find_branches_below=partial(neighbours.branches_below, trust, request.branch),
    )
    if not request.authorship(trust).is_agent:
        return context._replace(scope=Scope(any_task=True))
    if trust.policy.tasks and change.base.root != trust.commit:
        return context._replace(base_tasks=trust.reader.tasks(change.base))
    return context


def _require_policy_for_a_person(trust: Trust, change: Change) -> None:
    if trust.is_lost and stored.policy_entries(change.head):
        raise no_default_branch(trust.repo)  # its policy might name this person as an agent
    if trust.broken and not _is_repair(trust, change):
        trust.require_policy()


def _is_repair(trust: Trust, change: Change) -> bool:
    """It changes nothing but policy, and leaves all of that readable."""
    link_targets = {change.base.resolve(file).path for file in names.POLICY_FILES}
    policy_paths = link_targets.union(names.POLICY_FILES)
    for path in change.result.diff:
        if path not in policy_paths and not path.startswith(f"{names.SPEC_FOLDER}/"):
            return False
    return not stored.errors_in_changed(trust.repo.files(None), change.merged, trust.reader.remember)


def _signatures(change: Change) -> list[str]:
    return [value for commit in change.commits for value in commit.trailers(APPROVAL_TRAILER)]


def _signer(request: ApprovalRequest) -> str | None:
    signatures = _signatures(request.change)
    if not signatures:
        return None
    from cco_action.engine.approvals.signatures import signer  # tempfile is slow to import

    return signer(request.id, signatures, request.policy.approver_keys)
