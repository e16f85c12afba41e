"""What an approval still lifts when it was given for other findings inside files than the change has now.

A later commit, or a later release of cco, can add such a finding, make one a warning, or explain one away.
An id is a digest and does not say what it names, so each choice of these findings is tried against it.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations

from cco_action.engine.approvals.ids import (
    Approval,
    ApprovalRequest,
    Approver,
    covered_paths,
    id_of,
    versions,
)
from cco_action.model.finding import Finding

# Ten groups make 1,024 ids, and each takes as long as it has findings and paths.
_MOST_GROUPS = 10
_MOST_FINDINGS_AND_PATHS = 500
_FINEST_FIRST: Sequence[Callable[[Finding], Hashable]] = (
    lambda finding: finding.key,
    lambda finding: (finding.kind, finding.severity, finding.path),
    lambda finding: (finding.kind, finding.severity),
)


def partial_approvals(
    request: ApprovalRequest, given_ids: Collection[str], approvers_of: Callable[[str], Iterable[Approver]]
) -> Iterator[Approval]:
    """`approvers_of` is asked only about those of the given ids that fit, since it is slow."""
    if request.is_for_results or not set(given_ids) - {request.id}:
        return
    for approval_id, findings in _possible_ids(request):
        if approval_id in given_ids:
            covers = partial(_is_named, {finding.key for finding in findings})
            yield from (Approval(approver, covers) for approver in approvers_of(approval_id))


def _is_named(keys: Collection[Hashable], finding: Finding) -> bool:
    """Like the whole request's id, a partial one stands for every finding about a whole path."""
    return not finding.subject or finding.key in keys


def _possible_ids(request: ApprovalRequest) -> Iterator[tuple[str, list[Finding]]]:
    """Each with the findings that it names."""
    about_paths = [finding for finding in request.findings if not finding.subject]
    inside_files = [finding for finding in (*request.findings, *request.excused) if finding.subject]
    paths = covered_paths(request.change, [*about_paths, *inside_files])
    if not inside_files or len(inside_files) + len(paths) > _MOST_FINDINGS_AND_PATHS:
        return
    content = {path: versions(request.change, path) for path in paths}
    groups = _groups(inside_files)
    for size in range(len(groups) + 1):
        for chosen in combinations(groups, size):
            findings = [*about_paths, *chain.from_iterable(chosen)]
            covered = {path: content[path] for path in covered_paths(request.change, findings)}
            yield id_of(covered, findings), findings


def _groups(findings: Sequence[Finding]) -> list[list[Finding]]:
    """As many as can be tried. The findings of a group are taken or left together."""
    for key in _FINEST_FIRST:
        groups: dict[Hashable, list[Finding]] = {}
        for finding in findings:
            groups.setdefault(key(finding), []).append(finding)
        if len(groups) <= _MOST_GROUPS:
            return list(groups.values())
    return []
