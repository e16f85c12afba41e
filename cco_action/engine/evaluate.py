"""The one way to the rules: put a change to them, and decide what their findings come to."""

from collections.abc import Iterable, Sequence

from cco_action.engine import standing
from cco_action.engine.agents_work import AgentsFindings, judge_by_rules
from cco_action.engine.approvals.ids import ApprovalRequest, FindApprovals, request_for, request_for_results
from cco_action.engine.checking import findings_at_this_stage, findings_of
from cco_action.errors import CcoError
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.verdict import Verdict
from cco_action.policy.floor import with_floors
from cco_action.policy.levels import Level
from cco_action.policy.model import Policy
from cco_action.rules.case import Case
from cco_action.rules.checks.reading import account_of
from cco_action.rules.context import Authorship, Context, Scope
from cco_action.rules.registry import RULES, TASK_RULES, rules_on_results

_RULES_FOR_EVERYONE = [rule for rule in RULES if rule.for_everyone]
_RULES_FOR_AGENTS = [rule for rule in RULES if not rule.for_everyone]
_ALWAYS_ENFORCED = {rule.kind for rule in _RULES_FOR_EVERYONE}


def evaluate(change: Change, context: Context, approvers: Sequence[FindApprovals] = ()) -> Verdict:
    """`approvers` are asked, in turn, only if there is something to approve."""
    whole = Case(change, context)
    verdict = Verdict(
        reason=context.authorship.reason,
        branch=context.branch,
        base=change.base.root,
        head=change.head.root,
        stage=context.stage,
        findings=findings_at_this_stage(whole, _RULES_FOR_EVERYONE),
        skipped=not context.authorship.has_agent_work,
        agents=context.authorship.names,
    )
    if verdict.skipped:
        return verdict
    if context.authorship.spared_because:
        return _judge_spared_work(verdict, whole, approvers)
    return _judge_agents_work(verdict, whole, approvers)


def evaluate_task(change: Change, context: Context) -> tuple[Scope, list[Finding]]:
    """The limits of the change's task or route, and what stands against working on it."""
    case = Case(change, context)
    return case.scope, [finding for rule in TASK_RULES for finding in rule.check(case)]


def evaluate_results(change: Change, context: Context) -> Verdict:
    """Only what running the tests adds, for a change that has passed the other rules."""
    return _with_results(Verdict(stage=context.stage), Case(change, context))


def watched_paths(paths: PathSet, policy: Policy) -> set[str]:
    """With no task and no route, no rule objects to any other path, whatever its content."""
    watched: set[str] = set()
    for each in with_floors(policy):
        watched.update(path for rule in RULES if rule.is_on_under(each) for path in rule.watches(paths, each))
    return watched


def rule_summaries() -> dict[str, str]:
    """Each kind of finding, and what it means."""
    return {rule.kind: rule.summary for rule in (*RULES, *rules_on_results())}


def general_levels(policy: Policy) -> dict[str, Level]:
    """For each kind whose level a policy can set: the one that holds outside the areas."""
    return {
        rule.kind: rule.level_under(policy) for rule in (*RULES, *rules_on_results()) if rule.is_configurable
    }


def judges_results(policy: Policy) -> bool:
    return any(rule.is_on_under(each) for each in with_floors(policy) for rule in rules_on_results())


def kinds_about_checks() -> list[str]:
    """The kinds of finding on what a change does to the tests and the other checks."""
    return [rule.kind for rule in (*RULES, *rules_on_results()) if rule.reads_content]


def _judge_agents_work(verdict: Verdict, whole: Case, approvers: Sequence[FindApprovals]) -> Verdict:
    context = whole.context
    judged = judge_by_rules(whole, _RULES_FOR_AGENTS)
    case = judged.case
    verdict = verdict._replace(findings=[*verdict.findings, *judged.findings], tests=account_of(case))
    if context.results is not None:
        verdict = _with_results(verdict, whole)
    if case.scope.task:
        verdict = verdict._replace(task=case.scope.task.id)
    if case.scope.route:
        verdict = verdict._replace(route=case.scope.route.name)
    if context.strict or not verdict.findings:
        return verdict._replace(findings=standing.first_on_each_path(verdict.findings))
    from cco_action.engine.fixes import with_fixes  # a hook that passes does not pay for this import

    verdict = _with_approvals(verdict, judged, whole, approvers)
    findings = standing.at_this_stage(list(verdict.findings), context, _ALWAYS_ENFORCED)
    return with_fixes(verdict._replace(findings=findings), case)


def _with_results(verdict: Verdict, whole: Case) -> Verdict:
    """Results only ever add findings."""
    from cco_action.rules.retest.results import review_of

    findings = [
        *verdict.findings,
        *judge_by_rules(whole, rules_on_results(), of_the_whole_change=True).findings,
    ]
    review = review_of(whole)
    return verdict._replace(findings=findings, retest=review.account, notes=[*verdict.notes, *review.notes])


def _with_approvals(
    verdict: Verdict, judged: AgentsFindings, whole: Case, approvers: Sequence[FindApprovals]
) -> Verdict:
    """An approval of the results lifts the other findings too. One of the others lifts none about results."""
    from cco_action.engine.approvals.lifting import ask_approvers

    findings, notes, people = list(verdict.findings), list(verdict.notes), list[str]()
    request = _approval_request(judged, [finding for finding in findings if not finding.is_about_results])
    results_request = _results_request(whole, findings)
    if results_request:
        findings, people, more_notes = ask_approvers(approvers, [results_request], findings)
        notes += more_notes
    about_results = [finding for finding in findings if finding.is_about_results]
    others = [finding for finding in findings if not finding.is_about_results]
    if request and _has_approvable(others):
        others, more_people, more_notes = ask_approvers(
            approvers, _requests_that_cover(request, whole), others
        )
        people += more_people
        notes += [note for note in more_notes if note not in notes]

    approved_by = ", ".join(dict.fromkeys(people)) or None
    verdict = verdict._replace(findings=[*others, *about_results], approved_by=approved_by, notes=notes)
    other_id = request.id if request and _has_approvable(others) else None
    if results_request and _has_approvable(about_results):
        return verdict._replace(approval_id=results_request.id, id_without_results=other_id)
    return verdict._replace(approval_id=other_id)


def _has_approvable(findings: Iterable[Finding]) -> bool:
    return any(finding.approvable for finding in findings)


def _results_request(whole: Case, findings: Sequence[Finding]) -> ApprovalRequest | None:
    if not _has_approvable(finding for finding in findings if finding.is_about_results):
        return None
    change = whole.change if whole.policy.judges_commits else whole.change.without_commit_steps()
    return request_for_results(change, whole.policy, [finding for finding in findings if finding.approvable])


def _judge_spared_work(verdict: Verdict, whole: Case, approvers: Sequence[FindApprovals]) -> Verdict:
    """Its findings only warn, so a failure to find them must not block either."""
    try:
        verdict = _judge_agents_work(verdict, whole, approvers)
    except CcoError as error:
        return verdict.with_note(f"The marked commits could not be judged. {error}")
    if verdict.outcome != "warn":
        return verdict
    verdict = verdict._replace(undo="", how_to_approve="")
    return verdict.with_note(f"Marked commits only warn, because {whole.context.authorship.spared_because}.")


def _approval_request(judged: AgentsFindings, findings: Sequence[Finding]) -> ApprovalRequest | None:
    case = judged.case
    stage = case.context.stage
    approvable = [finding for finding in standing.first_on_each_path(findings) if finding.approvable]
    if not approvable or stage == "write":  # what is not yet written has no content to approve
        return None
    # The request is that of the merge stage, so that one approval holds from the push to the merge.
    for rule in _RULES_FOR_AGENTS:
        if (
            judged.own_case
            and rule.response == "approve"
            and stage not in rule.stages
            and "merge" in rule.stages
        ):
            approvable += findings_of(rule, judged.own_case)
    request = request_for(judged.change_to_approve, case.policy, approvable)
    return request._replace(excused=_excused(case, findings))


def _excused(case: Case, findings: Sequence[Finding]) -> list[Finding]:
    """The warnings about parts of files, and the removed tests that gave no finding."""
    account = account_of(case)
    explained = account.explained if account else ()
    removals = [Finding("test_removed", test.path, subject=test.subject).as_warning() for test in explained]
    warnings = [each for each in findings if each.subject and each.severity == "warning"]
    rules = {rule.kind: rule for rule in RULES}
    levels = (
        (each, rules[each.kind].level_under(case.policy, each.paths)) for each in (*warnings, *removals)
    )
    return [finding for finding, level in levels if level.response == "approve"]


def _requests_that_cover(request: ApprovalRequest, whole: Case) -> list[ApprovalRequest]:
    """`cco approve` signs for a whole branch. That also holds where only a part of it is judged."""
    context = whole.context
    if (context.own_part or context).authorship.is_agent:
        return [request]
    as_a_whole = Authorship("it is approved as a whole", marks=context.authorship.marks)
    context = context._replace(authorship=as_a_whole, scope=None)
    if context.own_part:
        context = context._replace(own_part=context.own_part._replace(authorship=as_a_whole))
    judged = judge_by_rules(Case(whole.change, context), RULES)
    for_whole = _approval_request(judged, judged.findings)
    if for_whole and for_whole.id != request.id and for_whole.covers(request):
        return [request, for_whole]
    return [request]
