"""What the signatures in a change's commits approve: all of it, or the branches that it joins."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from cco_action.engine.approvals.ids import APPROVAL_TRAILER, Approval, ApprovalRequest, Approver, approval_id
from cco_action.engine.collect.ancestry import Graph
from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy


def signatures_on(commit: Commit) -> list[str]:
    """`git merge --squash` indents the messages that it joins, and a signature is as good there."""
    if APPROVAL_TRAILER.lower() not in commit.message.lower():
        return []
    return re.findall(rf"(?im)^[ \t]*{APPROVAL_TRAILER}:[ \t]*(\S.*?)\s*$", commit.message)


def signers_of(wanted_id: str, commits: Iterable[Commit], policy: Policy) -> Iterable[Approver]:
    values = [value for commit in commits for value in signatures_on(commit) if value.startswith(wanted_id)]
    if not values:
        return ()
    from cco_action.engine.approvals.signatures import signers  # tempfile is slow to import

    return signers(wanted_id, values, policy.approver_keys)


def signed_approvals(whole: Change, request: ApprovalRequest) -> Iterator[Approval]:
    """`whole` is the change with every commit's own step, which the request's may lack."""
    signed_commits = [commit for commit in whole.commits if signatures_on(commit)]
    if not signed_commits or not request.policy.approver_keys:
        return
    yield from map(Approval, signers_of(request.id, signed_commits, request.policy))
    if not request.is_for_results:
        yield from _approvals_of_parts(whole, request, signed_commits)


def partly_signed_approvals(whole: Change, request: ApprovalRequest) -> Iterable[Approval]:
    """What a signature still lifts, if the findings inside files are no longer just those that it names."""
    ids = {value.partition(" ")[0] for commit in whole.commits for value in signatures_on(commit)}
    if not ids:
        return ()
    from cco_action.engine.approvals.partial import partial_approvals

    return partial_approvals(
        request, ids, lambda wanted_id: signers_of(wanted_id, whole.commits, request.policy)
    )


def _approvals_of_parts(
    whole: Change, request: ApprovalRequest, signed_commits: Sequence[Commit]
) -> list[Approval]:
    """A signature holds for the commits below it, as long as no other commit changes the files that it covers."""
    graph = Graph(whole.commits)
    paths_by_commit = {step.after.root: step.diff for step in whole.steps if not step.final}
    with_findings = {finding.path for finding in request.findings if finding.path}
    approvals, approved_commits, approved_paths = [], set[str](), set[str]()
    for signed in signed_commits:
        below = [commit.id for commit in graph.walk([signed.id]).commits]
        newest_first = [paths_by_commit.get(oid, ()) for oid in reversed(below)]
        not_yet_approved = [paths_by_commit.get(oid, ()) for oid in below if oid not in approved_commits]
        # A branch may have been rebased since, so nothing shows where it began: try each place.
        candidates = list(_growing_sets(newest_first, within=with_findings))
        # If it had a finding about the whole branch, such as a route's gate, its id covers every path.
        for diffs in (newest_first, not_yet_approved):
            candidates.append(set(chain.from_iterable(diffs)).intersection(request.change.paths.paths))
        for paths in candidates:
            if signers := list(signers_of(_id_for(request, paths), [signed], request.policy)):
                approvals += [Approval(signer, partial(_is_at, paths)) for signer in signers]
                approved_commits.update(below)
                approved_paths |= paths & with_findings
                break
    return [approval._replace(only_if_all=partial(_is_at, approved_paths)) for approval in approvals]


def _is_at(paths: set[str], finding: Finding) -> bool:
    return finding.path in paths


def _growing_sets(diffs: Iterable[Iterable[str]], within: set[str]) -> Iterator[set[str]]:
    """The paths of the first diff, then of the first two, and so on. Each set comes once."""
    paths: set[str] = set()
    for diff in diffs:
        more = paths | within.intersection(diff)
        if more != paths:
            paths = more
            yield paths


def _id_for(request: ApprovalRequest, paths: set[str]) -> str:
    """The id that a branch with just these paths would have had."""
    findings = [finding for finding in request.findings if finding.path in paths]
    return approval_id(request.change, sorted(paths), findings)
