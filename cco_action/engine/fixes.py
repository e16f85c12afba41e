"""What to do about the findings of a verdict."""

from collections.abc import Mapping

from cco_action.engine.approvals.awaited import awaited_approvers, how_to_name_a_signer, still_missing
from cco_action.model.change import Change, Role
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.policy import names
from cco_action.rules.case import Case
from cco_action.rules.context import OtherBranch

MAX_PATHS_IN_ONE_FIX = 50

_ASK_A_PERSON = "Leave this path as it is, and ask a person to make the change or to allow it in the policy."
_ADD_A_SIGNER = (
    "The policy lists no key for that yet. A person adds theirs as "
    f"""'approvers: {{ssh: ["NAME ssh-ed25519 AAAA..."]}}' to {names.CONFIG}, and pushes that alone to the default branch."""
)
_SIGN_WITH_THE_FLOOR = (
    "To sign, they need a copy of the floor, named in their clone with 'git config cco.floor FILE'."
)
_REACH_AN_APPROVER = (
    "The server keeps nothing of a refused push, so the approver needs this clone's commits. "
    f"With 'approvals_at: merge' in {names.CONFIG}, they can be pushed to a branch, and wait there for the approval."
)


def with_fixes(verdict: Verdict, case: Case) -> Verdict:
    if case.context.stage == "write":
        return verdict._replace(findings=[_before_the_write(finding) for finding in verdict.findings])
    verdict = _with_undo(verdict._replace(how_to_approve=_how_to_approve(verdict, case)), case)
    if not case.policy.areas.has_approvers:
        return verdict
    return verdict._replace(findings=list(map(_with_its_approvers, verdict.findings)))


def _with_its_approvers(finding: Finding) -> Finding:
    if not finding.approvable:
        return finding
    return finding._replace(advice=f"{finding.advice} {still_missing(finding.awaits)}")


def _with_undo(verdict: Verdict, case: Case) -> Verdict:
    if not any(map(_can_be_undone, verdict.findings)):
        return verdict
    from cco_action.engine.undo import Undo  # findings inside files never need it

    # A trusted branch takes other branches in, and does not build on them.
    below = {} if case.context.is_trusted else case.context.find_branches_below(case.change)
    undo = Undo(case, others_commits=below.keys())
    findings, paths = [], []
    has_several = len(verdict.findings) > 1
    for finding in verdict.findings:
        path = finding.path
        if path and _can_be_undone(finding):
            owner = _made_by_another_branch(finding, case.change, below)
            if owner:
                finding = finding._replace(advice=_advice_about(owner))
            else:
                finding = finding._replace(undo=undo.instruction([path], may_follow_another=has_several))
                paths.append(path)
        findings.append(finding)
    verdict = verdict._replace(findings=findings)
    if paths:
        return verdict._replace(undo=undo.instruction(paths[:MAX_PATHS_IN_ONE_FIX]))
    return verdict


def _how_to_approve(verdict: Verdict, case: Case) -> str:
    context, policy = case.context, case.policy
    is_uncommitted = case.change.step(Role.PENDING) is not None
    if not verdict.approval_id or (is_uncommitted and not verdict.exit_code):
        return ""  # a commit that goes through leaves nothing to stage
    sign = "runs 'cco approve --key FILE'"
    if any(finding.is_about_results and finding.approvable for finding in verdict.findings):
        sign = "retests with '--save RESULTS' added, and runs 'cco approve --key FILE --results RESULTS'"
    if is_uncommitted:
        steps = f"stages it and {sign}"
    elif context.on_server or context.is_trusted:
        steps = f"{sign} on this branch, and pushes it"
    else:
        steps = f"comments '/cco approve {verdict.approval_id}' on the pull request, or {sign}"
    lines = [f"To allow what can be approved, a person {steps}."]
    if not policy.approver_keys:
        lines.append(_ADD_A_SIGNER)
    elif for_an_area := how_to_name_a_signer(awaited_approvers(verdict.findings), policy):
        lines.append(for_an_area)
    if (
        any(finding.is_from_a_floor and finding.approvable for finding in verdict.findings)
        and context.stage != "commit"
    ):
        lines.append(_SIGN_WITH_THE_FLOOR)
    if context.on_server and verdict.exit_code and not policy.approvals_at_merge:
        lines.append(_REACH_AN_APPROVER)
    return "\n".join(lines)


def _before_the_write(finding: Finding) -> Finding:
    """Nothing has been written, so there is nothing to undo or to approve."""
    if finding.path and finding.approvable and finding.severity == "error":
        return finding._replace(advice=_ASK_A_PERSON)
    return finding


def _can_be_undone(finding: Finding) -> bool:
    """A finding about a part of a file is mended there, and one that only the merge causes needs a rebase first."""
    is_about_a_whole_path = finding.path and finding.line is None and finding.subject is None
    return bool(is_about_a_whole_path) and finding.seen != "merge"


def _made_by_another_branch(
    finding: Finding, change: Change, below: Mapping[str, OtherBranch]
) -> OtherBranch | None:
    if finding.commit:
        return below.get(finding.commit)
    if not below or not finding.path:
        return None
    # Only the net change is judged, so see whether the path is just as the other branch left it.
    newest = list(below)[-1]
    if change.head.at(newest).entry(finding.path) == change.head.entry(finding.path):
        return below[newest]
    return None


def _advice_about(branch: OtherBranch) -> str:
    if branch.is_unpushed:
        return (
            f"This commit is on your local {branch.name} only: if a person made it, "
            f"push {branch.name} to the default branch's remote first."
        )
    return (
        f"This comes from {branch.name}, which this branch builds on. "
        f"Have {branch.name} merged first, or start again from the base without it."
    )
