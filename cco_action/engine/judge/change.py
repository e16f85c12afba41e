"""Judge one branch's collected change: build its context, evaluate it, and add what the reader needs to know."""

from collections.abc import Sequence
from functools import partial

from cco_action.engine import neighbours
from cco_action.engine.approvals.ids import FindApprovals
from cco_action.engine.approvals.signed import partly_signed_approvals, signatures_on, signed_approvals
from cco_action.engine.evaluate import evaluate
from cco_action.engine.request import BranchRequest, attribute
from cco_action.engine.trust import Trust, no_default_branch
from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.model.verdict import Verdict
from cco_action.policy import names, stored
from cco_action.policy.floor import own_policy
from cco_action.rules.context import Authorship, Context, OwnPart

_SIGNATURE_MISSES = (
    "The signed approval on this branch is for other content, or its key is not in approvers.ssh, "
    "or its signer may not approve these paths."
)


def judge_change(
    trust: Trust,
    request: BranchRequest,
    change: Change,
    whose: Authorship | None = None,
    own_commits: Sequence[Commit] | None = None,
) -> Verdict:
    """`whose` saves working it out again, if the caller has it.

    `own_commits` are those of the change that the repository's own rules judge. A floor judges them all.
    """
    whose = whose or attribute(trust, request, change.commits)
    if whose.has_agent_work:
        trust.require_policy()
    else:
        _require_policy_for_a_person(trust, change)
    approvers: list[FindApprovals] = [
        partial(signed_approvals, change),
        partial(partly_signed_approvals, change),
        *request.approvers,
    ]
    context = _context(trust, request, whose, change)
    if trust.policy.floors and whose.has_agent_work:
        context = context._replace(own_part=_own_part(trust, request, change, own_commits))
    verdict = evaluate(change, context, approvers)

    notes = list(verdict.notes)
    lifted_nothing = verdict.approval_id and not verdict.approved_by
    if lifted_nothing and request.head and not notes and any(map(signatures_on, change.commits)):
        notes.append(_SIGNATURE_MISSES)
    base_ref = neighbours.base_name(trust, verdict.base)
    return verdict._replace(base_ref=base_ref, stage=request.stage, notes=[*notes, *trust.notes])


def may_touch_policy(trust: Trust, request: BranchRequest) -> bool:
    """When it cannot, no rule objects to a change that is all a person's."""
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
    base_tasks = None
    if trust.policy.tasks and whose.has_task and change.base.root != trust.commit:
        base_tasks = trust.reader.tasks(change.base)
    return Context(
        trust.policy,
        "merge" if request.is_trusted else request.stage,  # no merge follows, so nothing can wait for one
        whose,
        request.branch,
        request.task_id,
        results=request.find_results(change) if request.find_results and whose.has_agent_work else None,
        on_server=request.on_server,
        is_trusted=request.is_trusted,
        is_forges_merge=request.is_forges_merge,
        default_branch=trust.repo.files(trust.commit),
        base_tasks=base_tasks,
        remember=trust.reader.remember,
        find_branches_below=partial(neighbours.branches_below, trust, request.branch),
        destination=neighbours.destination(trust, request.branch, request.is_trusted),
    )


def _own_part(
    trust: Trust, request: BranchRequest, change: Change, commits: Sequence[Commit] | None
) -> OwnPart | None:
    policy = own_policy(trust.policy)
    if commits is not None and len(commits) < len(change.commits):
        change = change.with_history(commits)
    elif policy is trust.policy:
        return None
    return OwnPart(change, attribute(trust._replace(policy=policy), request, change.commits))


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
