"""A test of the base's stops running or counting."""

from cco_action.rules.checks.readers import TESTS
from cco_action.rules.checks.reading import content_rule

RULE = content_rule(
    TESTS,
    kind="test_skipped",
    summary="A test of the base's stops running or counting.",
    advice="Let the test run, and fix the code until it passes. If it really must be so, stop and ask a person.",
    response="approve",
)
