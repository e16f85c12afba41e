"""A test of the base's stops running or counting."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import TESTS
from cco_action.rules.checks.reading import findings_of
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    return findings_of(RULE, TESTS, case)


RULE = Rule(
    kind="test_skipped",
    summary="A test of the base's stops running or counting.",
    advice="Let the test run, and fix the code until it passes. If it really must be so, stop and ask a person.",
    check=check,
    response="approve",
    is_configurable=True,
    in_version_1="absent",
    watches=TESTS.watches,
)
