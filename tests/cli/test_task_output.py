"""A task command's answer as text."""

import pytest

from cco_action.cli.task_output import answer_lines
from cco_action.tasks.answer import CommandAnswer


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("text", ["key: text"]),
        (0, ["key: 0"]),
        (False, ["key: false"]),
        (None, []),
        ([], []),
        ({"whole": "record"}, []),
        (["a", "b"], ["key:", "  - a", "  - b"]),
        (
            [{"label": "late", "detail": "It is late.", "fix": "Hurry."}],
            ["key:", "  - late: It is late. Fix: Hurry."],
        ),
        ([{"stage": "mcp", "tools": ["a", "b"], "more": []}], ["key:", "  - stage: mcp; tools: a, b"]),
    ],
)
def test_each_kind_of_value(value, lines):
    assert answer_lines(CommandAnswer({"key": value})) == lines


def test_the_marker_comes_first_and_the_next_step_last():
    answer = CommandAnswer({"status": "done"}, "cco check", marker="TRACE_OK")
    assert answer_lines(answer) == ["TRACE_OK", "status: done", "next: cco check"]
