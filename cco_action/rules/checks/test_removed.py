"""A test of the base's is gone, with no sign of why."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import TESTS
from cco_action.rules.checks.reading import AFTER_THE_WRITE, content_rule

_BASE_RULE = content_rule(
    TESTS,
    kind="test_removed",
    summary="A test of the base's is gone, with no sign of why.",
    advice="Put the test back, and fix the code until it passes. If it really must be so, stop and ask a person.",
    response="approve",
    stages=AFTER_THE_WRITE,
)


def check(case: Case) -> Iterator[Finding]:
    for finding in _BASE_RULE.check(case):
        if case.context.stage == "commit":
            finding = finding.as_warning()  # the next commit may bring the test back in another place
        yield finding


RULE = _BASE_RULE._replace(check=check)
