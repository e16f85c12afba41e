"""The one way to the rules: put a change to them, and decide what their findings come to."""

from collections.abc import Iterable, Iterator, Sequence

from cco_action.engine import fixes
from cco_action.engine.approvals.ids import ApprovalRequest, FindApprover, request_for
from cco_action.errors import CcoError
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.verdict import Verdict
from cco_action.policy.model import Policy
from cco_action.rules.case import Case
from cco_action.rules.context import Authorship, Context, Scope
from cco_action.rules.registry import RULES, TASK_RULES
from cco_action.rules.rule import Rule

_RULES_FOR_EVERYONE = [rule for rule in RULES if rule.for_everyone]
_RULES_FOR_AGENTS = [rule for rule in RULES if not rule.for_everyone]
_ALWAYS_ENFORCED = {rule.kind for rule in _RULES_FOR_EVERYONE}


def evaluate(change: Change, context: Context, approvers: Sequence[FindApprover] = ()) -> Verdict:
    """`approvers` are asked, in turn, only if there is something to approve."""
    authorship = context.authorship
    whole = Case(change, context)
    findings = _findings(whole, _RULES_FOR_EVERYONE)
    verdict = Verdict(
        reason=authorship.reason,
        branch=context.branch,
        base=change.base.root,
        head=change.head.root,
        stage=context.stage,
    )
    if not authorship.is_agent and not authorship.agent_commits:
        return verdict._replace(findings=findings, skipped=True)

    case = whole if authorship.is_agent else Case(_agents_part(change, context), context)
    findings += _findings(case, _RULES_FOR_AGENTS)
    verdict = _with_task_and_route(verdict, case.scope)
    if context.strict:
        return verdict._replace(findings=_first_on_each_path(findings))

    request = _approval_request(case, findings)
    if request:
        verdict = _with_approval(verdict, _requests_that_cover(request, change, context), approvers)
    standing = _standing(findings, context, approved=bool(verdict.approved_by))
    return fixes.with_fixes(verdict._replace(findings=standing), case)


def evaluate_task(change: Change, context: Context) -> tuple[Scope, list[Finding]]:
    """The limits of the change's task or route, and what stands against working on it."""
    case = Case(change, context)
    return case.scope, [finding for rule in TASK_RULES for finding in rule.check(case)]


def watched_paths(paths: PathSet, policy: Policy) -> set[str]:
    """With no task and no route, no rule objects to any other path, whatever its content."""
    return {path for rule in RULES for path in rule.watches(paths, policy)}


def rule_summaries() -> dict[str, str]:
    """Each kind of finding, and what it means."""
    return {rule.kind: rule.summary for rule in RULES}


def _agents_part(change: Change, context: Context) -> Change:
    part = change.only(context.authorship.agent_commits)
    if context.policy.judges_commits:
        return part
    return part.without_commit_steps()


def _findings(case: Case, rules: Iterable[Rule]) -> list[Finding]:
    """In the order of the rules, and for each rule by path."""
    findings = []
    for rule in rules:
        if case.context.stage in rule.stages:
            findings += sorted(_check(case, rule), key=lambda finding: finding.path or "")
    return findings


def _check(case: Case, rule: Rule) -> Iterator[Finding]:
    if rule.needs_work and case.change.is_empty:
        return
    for finding in rule.check(case):
        if not finding.path or not _is_exempt(case, rule, finding.path):
            yield finding


def _is_exempt(case: Case, rule: Rule, path: str) -> bool:
    if rule.for_everyone:
        return False
    if rule.spares_evidence and path in case.runs.vouched:
        return True
    return case.change.is_as_trusted(path)


def _first_on_each_path(findings: Iterable[Finding]) -> list[Finding]:
    """Findings with a subject are about a part of a file, so a path may have any number of those."""
    kept = []
    paths_taken = set()
    for finding in findings:
        if finding.path and not finding.subject:
            if finding.path in paths_taken:
                continue
            paths_taken.add(finding.path)
        kept.append(finding)
    return kept


def _with_task_and_route(verdict: Verdict, scope: Scope) -> Verdict:
    if scope.task:
        verdict = verdict._replace(task=scope.task.id)
    if scope.route:
        verdict = verdict._replace(route=scope.route.name)
    return verdict


def _approval_request(case: Case, findings: Sequence[Finding]) -> ApprovalRequest | None:
    stage = case.context.stage
    approvable = [finding for finding in _first_on_each_path(findings) if finding.approvable]
    if not approvable or stage == "write":  # what is not yet written has no content to approve
        return None
    # The request is that of the merge stage, so that one approval holds from the push to the merge.
    for rule in _RULES_FOR_AGENTS:
        if rule.approvable and stage not in rule.stages and "merge" in rule.stages:
            approvable += _check(case, rule)
    if any(finding.path is None for finding in approvable):
        paths = case.change.paths.paths  # a finding about the whole change covers every path
    else:
        paths = [finding.path for finding in approvable if finding.path]
    return request_for(case.change, case.policy, paths)


def _requests_that_cover(request: ApprovalRequest, change: Change, context: Context) -> list[ApprovalRequest]:
    """`cco approve` signs for a whole branch. That also holds where only the agents' commits are judged."""
    if context.authorship.is_agent:
        return [request]
    whole = Case(change, context._replace(authorship=Authorship("it is approved as a whole"), scope=None))
    for_whole = _approval_request(whole, _findings(whole, RULES))
    if for_whole and for_whole.id != request.id and set(for_whole.paths) >= set(request.paths):
        return [request, for_whole]
    return [request]


def _with_approval(
    verdict: Verdict, requests: Sequence[ApprovalRequest], approvers: Sequence[FindApprover]
) -> Verdict:
    notes = []
    for find_approver in approvers:
        try:
            name = next(filter(None, map(find_approver, requests)), None)
        except CcoError as error:
            notes.append(f"Approvals could not be read, so they lift nothing. {error}")
            continue
        if name:
            return verdict._replace(approved_by=name)
    return verdict._replace(approval_id=requests[0].id, notes=notes)


def _standing(findings: list[Finding], context: Context, approved: bool) -> list[Finding]:
    """What is left after approvals, with the severity that the stage and the mode give it."""
    policy = context.policy
    if approved:
        findings = [finding for finding in findings if not finding.approvable]
    elif policy.approvals_at_merge and context.stage != "merge":
        findings = _with_approvals_deferred(findings)
    findings = _first_on_each_path(findings)
    if policy.warn_only:
        return [_softened(finding) for finding in findings]
    return findings


def _with_approvals_deferred(findings: list[Finding]) -> list[Finding]:
    """What an approval can lift becomes a warning, unless that would hide a firm finding on its path."""
    firm_paths = {finding.path for finding in findings if finding.path and not finding.approvable}
    deferred = []
    for finding in findings:
        if not finding.approvable:
            deferred.append(finding)
        elif finding.path not in firm_paths:
            deferred.append(finding.as_warning())
    return deferred


def _softened(finding: Finding) -> Finding:
    if finding.kind in _ALWAYS_ENFORCED:
        return finding
    return finding.as_warning()
