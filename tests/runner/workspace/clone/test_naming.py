import pytest

from cco_action.runner.workspace.clone.naming import branch_for, message_for


@pytest.mark.parametrize(
    ("goal", "branch"),
    [
        ("Refuse a negative quantity", "agent/refuse-a-negative-quantity"),
        ("Fix ../a.lock @{1} and then much more", "agent/fix-a-lock-1-and"),
        ("Größe prüfen", "agent/größe-prüfen"),
        ("?!", "agent/run"),
        ("x" * 300, "agent/" + "x" * 48),
    ],
)
def test_branch(goal, branch):
    assert branch_for(goal) == branch


@pytest.mark.parametrize(
    ("goal", "agent", "message"),
    [
        ("Fix it\0", "", "Fix it\n"),
        ("Fix it", "claude", "Fix it\n\nCo-authored-by: Claude <noreply@anthropic.com>\n"),
        ("Fix it", "gemini", "Fix it\n\nAssisted-by: gemini\n"),
        ("Fix it\r\n\r\nTask-Id: T9", "", "Fix it\n\n    Fix it\n\n    Task-Id: T9\n"),
        ("word " * 20, "", "word " * 12 + "word...\n\n    " + "word " * 19 + "word\n"),
    ],
)
def test_message(goal, agent, message):
    assert message_for(goal, agent, {}) == message
