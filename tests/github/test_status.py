"""A verdict as a commit status."""

import pytest

from cco_action.errors import UsageError
from cco_action.github import status
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict


@pytest.mark.parametrize(
    ("verdict", "state"),
    [
        (Verdict(), "success"),
        (Verdict(skipped=True), "success"),
        (Verdict(findings=[Finding("protected_path", severity="warning")]), "success"),
        (Verdict(findings=[Finding("protected_path")]), "failure"),
        (Verdict(error=UsageError("Wrong.", "Correct it.")), "error"),
    ],
    ids=["pass", "skipped", "warn", "fail", "error"],
)
def test_the_state_of_each_verdict(verdict, state):
    assert status.of_verdict(verdict)["state"] == state


def test_the_description_is_one_that_github_accepts():
    description = status.of_verdict(Verdict(branch="agent/\U0001f600" + "x" * 200))["description"]
    assert description.startswith("passed: agent/?x") and len(description) == 140
