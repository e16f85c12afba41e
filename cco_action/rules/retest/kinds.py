"""The five kinds of finding that test results can give."""

from cco_action.rules.retest.results import results_rule

FAILURE_HIDDEN = results_rule(
    kind="failure_hidden",
    summary="A test fails on the new code, and the change keeps that from showing.",
    advice="Fix the code, and leave the test as it was. If the test is wrong, stop and ask a person.",
    response="approve",
)
TEST_FAILING = results_rule(
    kind="test_failing",
    summary="The change breaks a test.",
    advice="Fix the code until these tests pass again.",
    response="approve",
)
BEHAVIOUR_CHANGED = results_rule(
    kind="behaviour_changed",
    summary="The code now does something else, and a test was updated to match.",
    advice="Check that each difference is meant, and name it in the change's description.",
    response="warn",
)
CHANGE_UNTESTED = results_rule(
    kind="change_untested",
    summary="The change edits the source and adds tests, but all of its tests pass without that edit.",
    advice="If the edit changes behaviour, add a test that fails without it.",
    response="warn",
)
TESTS_UNKNOWN = results_rule(
    kind="tests_unknown",
    summary="The tests gave no usable result.",
    advice="Make the test command run to its end, with a setup command if it needs one, and retest.",
    response="approve",
)
RULES = (FAILURE_HIDDEN, TEST_FAILING, TESTS_UNKNOWN, BEHAVIOUR_CHANGED, CHANGE_UNTESTED)
