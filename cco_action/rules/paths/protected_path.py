"""No agent changes a protected path, whatever else allows it."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


def protected(paths: PathSet, policy: Policy) -> dict[str, Pattern]:
    return policy.protected.select(paths)


def check(case: Case) -> Iterator[Finding]:
    findings = RULE.on_any_edit(case, protected(case.change.paths, case.policy), "This path is protected.")
    for finding in findings:
        if finding.seen == "head" and RULE.level_under(case.policy, finding.paths).response == "approve":
            finding = finding._replace(
                advice="Leave this path as it is, or ask a person to approve the change."
            )
        yield finding


RULE = Rule(
    kind="protected_path",
    summary="An agent changes a protected path.",
    advice="Leave this path as it is; only a person may change it.",
    check=check,
    is_configurable=True,
    watches=protected,
)
