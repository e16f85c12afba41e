"""Judge one branch's collected change: build its context, evaluate it, and add what the reader needs to know."""

from functools import partial

from cco_action.engine import neighbours
from cco_action.engine.approvals.ids import APPROVAL_TRAILER, Approval, ApprovalRequest
from cco_action.engine.evaluate import evaluate
from cco_action.engine.request import Attribution, BranchRequest, attribute
from cco_action.engine.trust import Trust, no_default_branch
from cco_action.model.change import Change
from cco_action.model.verdict import Verdict
from cco_action.policy import names, stored
from cco_action.rules.context import Context

_SIGNATURE_MISSES = (
    "The signed approval on this branch is for other content, or its key is not in approvers.ssh."
)


def judge_change(
    trust: Trust, request: BranchRequest, change: Change, whose: Attribution | None = None
) -> Verdict:
    """`whose` saves working it out again, if the caller has it."""
    whose = whose or attribute(trust, request, change.commits)
    if whose.enforced.has_agent_work:
        trust.require_policy()
    else:
        _require_policy_for_a_person(trust, change)
    verdict = evaluate(change, _context(trust, request, whose, change), [_signature, *request.approvers])

    notes = list(verdict.notes)
    if verdict.approval_id and request.head and not notes and _signatures(change):
        notes.append(_SIGNATURE_MISSES)
    return verdict._replace(base_ref=neighbours.base_name(trust, verdict.base), notes=[*notes, *trust.notes])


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


def _context(trust: Trust, request: BranchRequest, whose: Attribution, change: Change) -> Context:
    base_tasks = None
    if trust.policy.tasks and whose.widest.has_task and change.base.root != trust.commit:
        base_tasks = trust.reader.tasks(change.base)
    return Context(
        trust.policy,
        request.stage,
        whose.enforced,
        request.branch,
        request.task_id,
        advisory=whose.advisory,
        default_branch=trust.repo.files(trust.commit),
        base_tasks=base_tasks,
        remember=trust.reader.remember,
        find_branches_below=partial(neighbours.branches_below, trust, request.branch),
    )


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


def _signature(request: ApprovalRequest) -> Approval | None:
    signatures = _signatures(request.change)
    if not signatures:
        return None
    from cco_action.engine.approvals.signatures import signer  # tempfile is slow to import

    name = signer(request.id, signatures, request.policy.approver_keys)
    return Approval(name) if name else None
