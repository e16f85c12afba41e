"""Work out what a signed approval would cover, and record one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.engine.approvals import signatures
from cco_action.engine.approvals.awaited import awaited_approvers, how_to_name_a_signer, still_missing
from cco_action.engine.approvals.ids import APPROVAL_TRAILER, Approval, ApprovalRequest, Approver
from cco_action.engine.collect.index import being_merged
from cco_action.engine.judge.local import APPROVED_TREE, judge_local
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust
from cco_action.errors import CcoError
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
from cco_action.git.trial import commit as trial_commit
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict


class Proposal(NamedTuple):
    """What `cco approve` shows, and would sign and commit."""

    verdict: Verdict  # of the branch with the index committed on top
    tree: str
    shown: str  # the content that the approval covers
    staged: list[str]  # every path that its commit would change
    standing: Sequence[Finding] = ()  # those that a gate would report


def propose(trust: Trust, request: BranchRequest, show: Callable[[ApprovalRequest], str]) -> Proposal:
    repo = trust.repo
    if repo.is_bare:
        raise repo.no_work_tree()
    to_commit = list(repo.staged())
    tree = repo.git.text("write-tree")
    trial = trial_commit(repo, tree, [repo.resolve("HEAD", "The head"), *being_merged(repo)])
    shown: list[str] = []

    def show_now(approval: ApprovalRequest) -> list[Approval]:
        """The change can be read only while it is being judged."""
        if not shown or not request.find_results:  # a request for results comes first, and holds every path
            shown.append(show(approval))
        return []

    verdict = judge_local(trust, request._replace(head=trial, stage="merge", approvers=[show_now]))
    staged = [finding for finding in verdict.findings if finding.commit == trial]
    # The approving commit passes the hook, so it must not bring in what no approval lifts.
    if any(not finding.approvable and finding.severity == "error" for finding in staged):
        refusal = judge_local(trust, request._replace(head=None, stage="commit", find_results=None))
        return Proposal(refusal._replace(approval_id=None), tree, "", to_commit)
    if verdict.exit_code and not verdict.approval_id:
        return Proposal(_refusal_of_the_head(verdict, trust, request), tree, "", to_commit)
    standing = _findings_at_the_gates(verdict, trust, request._replace(head=trial, stage="merge"))
    return Proposal(verdict, tree, "".join(shown), to_commit, standing)


def _refusal_of_the_head(of_the_trial: Verdict, trust: Trust, request: BranchRequest) -> Verdict:
    """The same verdict as `cco check` gives, since a fix must name the branch's own commit, and not the trial's."""
    if request.branch and trust.is_trusted(request.branch):
        return judge_local(trust, _as_checked(request))._replace(approval_id=None)  # only people push there
    verdict = judge_local(trust, request)
    return verdict._replace(approval_id=None) if verdict.exit_code else of_the_trial


def _findings_at_the_gates(verdict: Verdict, trust: Trust, request: BranchRequest) -> Sequence[Finding]:
    """An approval is for a whole branch, but on a person's branch only agents' commits can be refused."""
    if not verdict.approval_id or not request.branch or _as_checked(request).authorship(trust).is_agent:
        return verdict.findings
    as_checked = judge_local(trust, _as_checked(request))
    if as_checked.skipped:  # with no marks, only the server can tell whether an agent's work is in it
        return [finding for finding in verdict.findings if finding.approvable]
    return as_checked.findings


def _as_checked(request: BranchRequest) -> BranchRequest:
    return request._replace(actor=request.actor._replace(declared=None))


def prepared_message(repo: Repo) -> str | None:
    """The message that git has ready for a merge, a squash, a cherry-pick or a revert."""
    for name in ("SQUASH_MSG", "MERGE_MSG"):
        path = Path(repo.git_dir, name)
        if path.exists():
            return repo.git.text("stripspace", "--strip-comments", stdin=path.read_bytes())
    return None


def record(
    trust: Trust, proposal: Proposal, key: str, message: str, task_id: str | None
) -> tuple[Approver, str]:
    """Sign the proposal and commit it. Returns who signed, and the new commit."""
    approval_id, repo = proposal.verdict.approval_id, trust.repo
    assert approval_id
    value = signatures.sign(approval_id, key)
    signer = next(signatures.signers(approval_id, [value], trust.policy.approver_keys), None)
    if not signer:
        raise CcoError(
            "bad_key",
            f"The key {key} is not in approvers.ssh on the default branch, so its approval would not count.",
            "Add '<your e-mail> <the contents of its .pub file>' to approvers.ssh in .cco.yaml there, and push that first.",
        )
    awaited = awaited_approvers(proposal.verdict.findings)
    if not any(map(signer.is_among, awaited)):
        raise CcoError(
            "bad_key",
            f"The key {key} is {signer.name}'s, whose approval would lift nothing here. {still_missing(awaited)}",
            how_to_name_a_signer(awaited, trust.policy) or "Ask them to run cco approve.",
        )
    if repo.git.text("write-tree") != proposal.tree:
        raise CcoError(
            "index_changed", "The staged files changed while you were reading.", "Run cco approve again."
        )
    trailers = [("Task-Id", task_id)] if task_id else []
    trailers.append((APPROVAL_TRAILER, value))
    if proposal.verdict.id_without_results:  # for the entries that have no results, such as a server's hook
        trailers.append((APPROVAL_TRAILER, signatures.sign(proposal.verdict.id_without_results, key)))
    return signer, Porcelain(repo.work_tree).commit(message, trailers, {APPROVED_TREE: proposal.tree})
