"""What the rules say of agents' work: the repository's own rules, and those of each floor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cco_action.engine.checking import agents_case, findings_at_this_stage
from cco_action.engine.standing import topic_of
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.policy.floor import FloorPolicy, floor_policies
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


class AgentsFindings(NamedTuple):
    """The findings on agents' work, with the cases that they were made in."""

    findings: list[Finding]
    own_case: Case | None  # None if the repository's own rules take the change for a person's
    case: Case  # that shows the most of what the findings are about

    @property
    def change_to_approve(self) -> Change:
        """The repository's own view of it gives the same id with a floor and without, so it is used where it can be."""
        is_only_in_history = any(each.is_from_a_floor and each.seen == "history" for each in self.findings)
        return (self.case if is_only_in_history else self.own_case or self.case).change


def judge_by_rules(whole: Case, rules: Sequence[Rule], of_the_whole_change: bool = False) -> AgentsFindings:
    """Rules see only the agents' part of a change, unless `of_the_whole_change` is set."""

    def part_of(case: Case) -> Case:
        return case if of_the_whole_change else agents_case(case)

    own_whole = _for_the_repositorys_rules(whole)
    own_case = part_of(own_whole) if own_whole else None
    findings = findings_at_this_stage(own_case, rules) if own_case else []
    case = own_case
    for policy in floor_policies(whole.policy):
        floor_case = part_of(whole.under(policy))
        of_the_floor = list(_findings_of_a_floor(floor_case, policy, rules))
        findings = _the_graver(findings, of_the_floor, whole)
        if of_the_floor or not case:
            case = floor_case
    assert case
    return AgentsFindings(findings, own_case, case)


def _for_the_repositorys_rules(whole: Case) -> Case | None:
    part = whole.context.own_part
    if not part:
        return whole
    if not part.authorship.has_agent_work:
        return None
    return Case(part.change, whole.context._replace(authorship=part.authorship))


def _findings_of_a_floor(case: Case, policy: FloorPolicy, rules: Sequence[Rule]) -> Iterator[Finding]:
    """Those on its own paths, and those of a kind whose level it sets."""
    for rule in (each for each in rules if each.kind in policy.kinds):
        sets_the_level = rule.is_configurable and rule.kind in policy.floor_responses
        for finding in findings_at_this_stage(case, [rule]):
            if policy.wrote(finding.source):
                yield finding._replace(is_from_a_floor=True)
            elif sets_the_level:
                yield finding._replace(
                    is_from_a_floor=True, source=policy.floor.source("findings", rule.kind)
                )


def _the_graver(others: list[Finding], of_the_floor: list[Finding], whole: Case) -> list[Finding]:
    """A path shows its first finding, so the graver one comes first. Of two that are alike, only that one stays."""
    only_warns = whole.policy.warn_only and not whole.context.strict

    def gravity(finding: Finding) -> int:
        if finding.severity == "warning" or (only_warns and not finding.is_from_a_floor):
            return 0
        return 1 if finding.approvable else 2

    on_the_floor = {topic_of(finding): gravity(finding) for finding in reversed(of_the_floor)}
    graver = [each for each in others if gravity(each) > on_the_floor.get(topic_of(each), 2)]
    shown = {finding.key for finding in graver}
    from_the_floor = [finding for finding in of_the_floor if finding.key not in shown]
    shown.update(finding.key for finding in from_the_floor)
    return [*graver, *from_the_floor, *(finding for finding in others if finding.key not in shown)]
