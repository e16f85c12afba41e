"""Put a case to some rules, and give each finding the level and the approvers that the policy sets for it."""

from collections.abc import Iterable

from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.floor import FloorPolicy
from cco_action.policy.levels import Level
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

_THE_FLOOR_DECIDES = "No setting in this repository can lift a floor's rule."


def agents_case(whole: Case) -> Case:
    """The part of the change that the rules for agents see."""
    change, context = whole.change, whole.context
    if not context.authorship.is_agent:
        change = change.only(context.authorship.agent_commits)
    if not context.policy.judges_commits:
        change = change.without_commit_steps()
    if change is whole.change:
        return whole
    case = Case(change, context, whole.change)
    case.readings = whole.readings  # a floor's rules read the same files
    return case


def findings_at_this_stage(case: Case, rules: Iterable[Rule]) -> list[Finding]:
    """In the order of the rules, and for each rule by path."""
    stage = case.context.stage
    return [finding for rule in rules if stage in rule.stages for finding in findings_of(rule, case)]


def findings_of(rule: Rule, case: Case) -> list[Finding]:
    if (rule.needs_work and case.change.is_empty) or not rule.is_on_under(case.policy):
        return []
    findings = []
    for finding in rule.check(case):
        level = rule.level_under(case.policy, finding.paths)
        if level.response != "off" and not _is_exempt(finding, rule, case):
            findings.append(_at_level(finding, level, rule, case))
    findings.sort(key=_path_of)
    return findings


def _path_of(finding: Finding) -> str:
    return finding.path or ""


def _is_exempt(finding: Finding, rule: Rule, case: Case) -> bool:
    if not finding.path or finding.is_about_results or rule.for_everyone:
        return False
    if rule.spares_evidence and finding.path in case.runs.vouched:
        return True
    return case.change.is_as_trusted(finding.path)


def _at_level(finding: Finding, level: Level, rule: Rule, case: Case) -> Finding:
    if rule.reads_content:  # no pattern stands behind it, so it cites its level
        finding = finding._replace(source=level.source)
    if level.response == "warn" or (finding.subject and finding.severity == "warning"):
        return finding._replace(severity="warning", approvable=False)
    # A hosted agent often cannot rewrite its history, so a person can always approve what is only there.
    if level.response == "approve" or (finding.seen == "history" and not rule.binds_history):
        return finding._replace(approvable=True, awaits=case.policy.approvers_for(finding.paths))
    finding = finding._replace(approvable=False)
    if finding.severity != "error" or not rule.is_configurable or case.context.strict:
        return finding
    if isinstance(case.policy, FloorPolicy) and not level.source.startswith(names.CONFIG):
        return finding._replace(advice=f"{finding.advice} {_THE_FLOOR_DECIDES}")
    return finding._replace(advice=f"{finding.advice} {_way_to_approval(rule.kind, level)}")


def _way_to_approval(kind: str, level: Level) -> str:
    """A refusal that the policy could make approvable names that setting."""
    place = f"the area '{level.area}' of {names.CONFIG}" if level.area else names.CONFIG
    return (
        f"With 'findings: {{{kind}: approve}}' in {place} on the default branch, a person could approve it."
    )
