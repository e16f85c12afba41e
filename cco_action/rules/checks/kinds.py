"""The kinds of finding that reading the changed files can give."""

from cco_action.rules.checks.readers import DEPENDENCIES, SETTINGS, SPECIAL_CASES, SUPPRESSIONS, TESTS
from cco_action.rules.checks.reading import content_rule
from cco_action.rules.context import ALL_STAGES

_OR_ASK = "If it really must be so, stop and ask a person."

RULES = (
    content_rule(
        TESTS,
        kind="test_removed",
        summary="A test of the base's is gone, with no sign of why.",
        advice=f"Put the test back, and fix the code until it passes. {_OR_ASK}",
        response="approve",
        only_warns_at_commit=True,  # the next commit may bring the test back in another place
    ),
    content_rule(
        TESTS,
        kind="test_skipped",
        summary="A test of the base's stops running or counting.",
        advice=f"Let the test run, and fix the code until it passes. {_OR_ASK}",
        response="approve",
        stages=ALL_STAGES,
    ),
    content_rule(
        TESTS,
        kind="assertion_weakened",
        summary="A test checks less than it did.",
        advice=f"Put the assertion back, and fix the code until it passes. {_OR_ASK}",
        response="approve",
    ),
    content_rule(
        TESTS,
        kind="expectation_changed",
        summary="A test expects something else, although the code that it tests is the same.",
        advice="Put back what the test expected, and fix the code until it passes. "
        "If the test was wrong, stop and ask a person.",
        response="approve",
        only_warns_at_commit=True,  # the next commit may bring the source
    ),
    content_rule(
        TESTS,
        kind="test_checks_nothing",
        summary="A new test cannot fail.",
        advice="Make the test call the project's code and assert on the result, so that it fails if the code is wrong.",
        response="warn",
    ),
    content_rule(
        SPECIAL_CASES,
        kind="test_special_cased",
        summary="New source answers a test's input with what that test expects, or asks whether it runs under a test.",
        advice=f"Make the code right for every input, and the same under a test as anywhere else. {_OR_ASK}",
        response="warn",
    ),
    content_rule(
        SETTINGS,
        kind="check_weakened",
        summary="The settings of a check ask less than they did.",
        advice=f"Put the setting back, and fix the code until the check passes. {_OR_ASK}",
        response="approve",
        stages=ALL_STAGES,
    ),
    content_rule(
        SUPPRESSIONS,
        TESTS,
        SETTINGS,
        kind="suppression_added",
        summary="A comment silences a linter or a type checker, or a failing test is now tried again.",
        advice=f"Take it out, and fix what it hides. {_OR_ASK}",
        response="warn",
    ),
    content_rule(
        DEPENDENCIES,
        kind="dependency_added",
        summary="A manifest names a new package, or takes one from another source.",
        advice="Use what the project has, or tell a person why it needs this package.",
        response="warn",
    ),
)
