"""A test of the base's is gone, with no sign of why."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import TESTS
from cco_action.rules.checks.reading import findings_of
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    for finding in findings_of(RULE, TESTS, case):
        if case.context.stage == "commit":
            finding = finding.as_warning()  # the next commit may bring the test back in another place
        yield finding


RULE = Rule(
    kind="test_removed",
    summary="A test of the base's is gone, with no sign of why.",
    advice="Put the test back, and fix the code until it passes. If it really must be so, stop and ask a person.",
    check=check,
    response="approve",
    is_configurable=True,
    in_version_1="absent",
    stages=("run", "commit", "push", "merge"),
    watches=TESTS.watches,
)
