"""The one way to the rules: put a change to them, and decide what their findings come to."""

from collections.abc import Iterable, Iterator, Sequence

from cco_action.engine import fixes, standing
from cco_action.engine.advisory import Advisory, advisory_for
from cco_action.engine.approvals.ids import ApprovalRequest, FindApprover, request_for
from cco_action.engine.approvals.lifting import ask_approvers
from cco_action.errors import CcoError
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.verdict import Verdict
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.rules.case import Case
from cco_action.rules.context import Authorship, Context, Scope
from cco_action.rules.registry import RULES, TASK_RULES
from cco_action.rules.rule import Rule

_RULES_FOR_EVERYONE = [rule for rule in RULES if rule.for_everyone]
_RULES_FOR_AGENTS = [rule for rule in RULES if not rule.for_everyone]
_ALWAYS_ENFORCED = {rule.kind for rule in _RULES_FOR_EVERYONE}

HOW_TO_ENFORCE = f"To enforce these warnings, put 'version: 2' in {names.CONFIG} on the default branch."


def evaluate(change: Change, context: Context, approvers: Sequence[FindApprover] = ()) -> Verdict:
    """`approvers` are asked, in turn, only if there is something to approve."""
    whole = Case(change, context)
    verdict = Verdict(
        reason=context.authorship.reason,
        branch=context.branch,
        base=change.base.root,
        head=change.head.root,
        stage=context.stage,
        findings=_findings(whole, _RULES_FOR_EVERYONE),
        skipped=not context.authorship.has_agent_work,
        agents=(context.advisory or context.authorship).names,
    )
    if context.authorship.has_agent_work:
        verdict = _judge_agents_work(verdict, whole, approvers)
    advisory = advisory_for(context)
    if advisory:
        verdict = _with_advisory_findings(verdict, whole, advisory)
    return verdict


def evaluate_task(change: Change, context: Context) -> tuple[Scope, list[Finding]]:
    """The limits of the change's task or route, and what stands against working on it."""
    case = Case(change, context)
    return case.scope, [finding for rule in TASK_RULES for finding in rule.check(case)]


def watched_paths(paths: PathSet, policy: Policy) -> set[str]:
    """With no task and no route, no rule objects to any other path, whatever its content."""
    policy = policy.as_version_2
    rules = [rule for rule in RULES if rule.response_under(policy) != "off"]
    return {path for rule in rules for path in rule.watches(paths, policy)}


def without_rules_on_content(policy: Policy) -> Policy:
    off = {rule.kind: "off" for rule in RULES if rule.reads_content}
    return policy.with_settings(findings={**policy.responses, **off})


def rule_summaries() -> dict[str, str]:
    """Each kind of finding, and what it means."""
    return {rule.kind: rule.summary for rule in RULES}


def _judge_agents_work(verdict: Verdict, whole: Case, approvers: Sequence[FindApprover]) -> Verdict:
    context = whole.context
    case = _agents_case(whole)
    findings = [*verdict.findings, *_findings(case, _RULES_FOR_AGENTS)]
    if case.scope.task:
        verdict = verdict._replace(task=case.scope.task.id)
    if case.scope.route:
        verdict = verdict._replace(route=case.scope.route.name)
    if context.strict:
        return verdict._replace(findings=standing.first_on_each_path(findings))

    request = _approval_request(case, findings)
    if request:
        answer = ask_approvers(approvers, _requests_that_cover(request, whole), findings)
        findings = answer.findings
        verdict = verdict._replace(approved_by=answer.approved_by, notes=answer.notes)
        if any(finding.approvable for finding in findings):
            verdict = verdict._replace(approval_id=request.id)
    findings = standing.at_this_stage(findings, context, _ALWAYS_ENFORCED)
    return fixes.with_fixes(verdict._replace(findings=findings), case)


def _agents_case(whole: Case) -> Case:
    """The part of the change that the rules for agents see."""
    change, context = whole.change, whole.context
    if not context.authorship.is_agent:
        change = change.only(context.authorship.agent_commits)
    if not context.policy.judges_commits:
        change = change.without_commit_steps()
    if change is whole.change:
        return whole
    return Case(change, context, whole.change)


def _with_advisory_findings(verdict: Verdict, whole: Case, advisory: Advisory) -> Verdict:
    if verdict.skipped:
        verdict = verdict._replace(reason=advisory.context.authorship.reason, skipped=False)
    try:
        findings = _advisory_findings(whole, advisory)
    except CcoError as error:
        return verdict.with_note(f"Checks that only warn were left out. {error}")
    new = standing.not_among(standing.first_on_each_path(findings), verdict.findings)
    verdict = verdict._replace(findings=[*verdict.findings, *map(Finding.as_warning, new)])
    would_block = any(finding.severity == "error" for finding in new)
    if advisory.previews_version_2 and would_block:
        return verdict.with_note(HOW_TO_ENFORCE)
    return verdict


def _advisory_findings(whole: Case, advisory: Advisory) -> list[Finding]:
    rules = [rule for rule in _RULES_FOR_AGENTS if advisory.needs_rule(rule.in_version_1, whole.change.paths)]
    if not rules:
        return []
    findings = _findings(_agents_case(Case(whole.change, advisory.context)), rules)
    if not findings or advisory.sees_more_work:
        return findings
    # Leave out what version 1 found too, which an approval may have lifted.
    return standing.not_among(findings, _findings(_agents_case(whole), rules))


def _findings(case: Case, rules: Iterable[Rule]) -> list[Finding]:
    """In the order of the rules, and for each rule by path."""
    findings = []
    for rule in rules:
        if case.context.stage in rule.stages:
            findings += sorted(_check(case, rule), key=lambda finding: finding.path or "")
    return findings


def _check(case: Case, rule: Rule) -> Iterator[Finding]:
    response = rule.response_under(case.policy)
    if response == "off" or (rule.needs_work and case.change.is_empty):
        return
    for finding in rule.check(case):
        if not finding.path or not _is_exempt(case, rule, finding.path):
            yield standing.with_response(finding, response)


def _is_exempt(case: Case, rule: Rule, path: str) -> bool:
    if rule.for_everyone:
        return False
    if rule.spares_evidence and path in case.runs.vouched:
        return True
    return case.change.is_as_trusted(path)


def _approval_request(case: Case, findings: Sequence[Finding]) -> ApprovalRequest | None:
    stage = case.context.stage
    approvable = [finding for finding in standing.first_on_each_path(findings) if finding.approvable]
    if not approvable or stage == "write":  # what is not yet written has no content to approve
        return None
    # The request is that of the merge stage, so that one approval holds from the push to the merge.
    for rule in _RULES_FOR_AGENTS:
        if rule.response == "approve" and stage not in rule.stages and "merge" in rule.stages:
            approvable += _check(case, rule)
    return request_for(case.change, case.policy, approvable)


def _requests_that_cover(request: ApprovalRequest, whole: Case) -> list[ApprovalRequest]:
    """`cco approve` signs for a whole branch. That also holds where only a part of it is judged."""
    context = whole.context
    if context.authorship.is_agent:
        return [request]
    as_a_whole = Authorship("it is approved as a whole", marks=context.authorship.marks)
    case = _agents_case(Case(whole.change, context._replace(authorship=as_a_whole, scope=None)))
    for_whole = _approval_request(case, _findings(case, RULES))
    if for_whole and for_whole.id != request.id and for_whole.covers(request):
        return [request, for_whole]
    return [request]
