"""The settings of a check ask less than they did."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import SETTINGS
from cco_action.rules.checks.reading import findings_of
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    return findings_of(RULE, SETTINGS, case)


RULE = Rule(
    kind="check_weakened",
    summary="The settings of a check ask less than they did.",
    advice="Put the setting back, and fix the code until the check passes. If it really must be so, stop and ask a person.",
    check=check,
    response="approve",
    is_configurable=True,
    in_version_1="absent",
    watches=SETTINGS.watches,
)
