"""An edit to a YAML file changes nothing else in it."""

import pytest

from cco_action.errors import InvalidFile
from cco_action.policy.editing import YamlText, with_status

TASKS = ".agent-os/tasks.yaml"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_added_task_keeps_the_line_ends(end):
    before = f"tasks:{end}  - id: T1{end}"
    after = YamlText(TASKS, before.encode()).with_record("tasks", {"id": "T2"})
    assert after.decode() == f"{before}  - id: T2{end}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "tasks:\n  - id: T2\n"),
        ("a: b", "a: b\ntasks:\n  - id: T2\n"),
        ("tasks: []  # none\na: b\n", "tasks:  # none\n  - id: T2\na: b\n"),
        ("- id: T1\n", "- id: T1\n- id: T2\n"),
        ("tasks:\n- id: T1\n\n# Next.\na: b\n", "tasks:\n- id: T1\n- id: T2\n\n# Next.\na: b\n"),
    ],
)
def test_where_an_added_task_goes(before, after):
    assert YamlText(TASKS, before.encode()).with_record("tasks", {"id": "T2"}).decode() == after


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_new_status_keeps_the_encoding(encoding, mark):
    text = mark + "- id: T1  # café\n  status: '{}'  # agreed\n"
    assert with_status(text.format("ready").encode(encoding), "T1", "done") == text.format("done").encode(
        encoding
    )


def test_a_status_that_another_task_shares_is_not_changed():
    with pytest.raises(InvalidFile, match="no status of its own"):
        with_status(b"- {id: T1, status: &s ready}\n- {id: T2, status: *s}\n", "T1", "done")
