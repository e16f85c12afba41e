"""A test checks less than it did."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import TESTS
from cco_action.rules.checks.reading import findings_of
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    return findings_of(RULE, TESTS, case)


RULE = Rule(
    kind="assertion_weakened",
    summary="A test checks less than it did.",
    advice="Put the assertion back, and fix the code until it passes. If it really must be so, stop and ask a person.",
    check=check,
    response="approve",
    is_configurable=True,
    in_version_1="absent",
    stages=("run", "commit", "push", "merge"),
    watches=TESTS.watches,
)
