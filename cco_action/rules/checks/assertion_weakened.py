"""A test checks less than it did."""

from cco_action.rules.checks.readers import TESTS
from cco_action.rules.checks.reading import AFTER_THE_WRITE, content_rule

RULE = content_rule(
    TESTS,
    kind="assertion_weakened",
    summary="A test checks less than it did.",
    advice="Put the assertion back, and fix the code until it passes. If it really must be so, stop and ask a person.",
    response="approve",
    stages=AFTER_THE_WRITE,
)
