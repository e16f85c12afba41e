"""The order of a run's steps. Here each letter is a step."""

import pytest

from cco_action.tasks.record.guidance import first_step_due


@pytest.mark.parametrize(
    ("recorded", "due"),
    [
        pytest.param("", "a", id="none"),
        pytest.param("abc", None, id="in order"),
        pytest.param("axbxc", None, id="others between"),
        pytest.param("ac", "b", id="one left out"),
        pytest.param("acb", "c", id="out of order"),
        pytest.param("acbc", None, id="put right"),
        pytest.param("abca", None, id="gone back"),
    ],
)
def test_first_step_due(recorded, due):
    assert first_step_due(list("abc"), list(recorded)) == due
