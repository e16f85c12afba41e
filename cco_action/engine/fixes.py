"""What to do about the findings of a verdict."""

from collections.abc import Mapping

from cco_action.engine.undo import Undo
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.rules.case import Case
from cco_action.rules.context import OtherBranch

MAX_PATHS_IN_ONE_FIX = 50

_ASK_A_PERSON = "Leave this path as it is, and ask a person to make the change or to allow it in the policy."


def with_fixes(verdict: Verdict, case: Case) -> Verdict:
    if case.context.stage == "write":
        return verdict._replace(findings=[_before_the_write(finding) for finding in verdict.findings])
    if not any(map(_can_be_undone, verdict.findings)):
        return verdict
    below = case.context.find_branches_below(case.change)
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
