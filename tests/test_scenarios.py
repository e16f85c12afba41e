"""One engine: every entry gives the same findings on a sample of the scenarios.

integration/sweeps/test_entries.py puts every scenario to every entry.
"""

import pytest
from scenarios import SCENARIOS
from support.entries import (
    assert_audit_check_write_and_the_runner_agree,
    assert_every_entry_agrees,
)

ONE_CHANGE = ["add_edit_delete_move_and_chmod", "protected_paths", "links_that_escape"]
SAMPLE = [
    *ONE_CHANGE,
    "warn_mode",
    "outside_the_tasks_files",
    "a_persons_branch",
    "a_marked_commit_beside_a_persons_own",
    "an_edit_hidden_in_a_merge",
    "sha256_refused",
]


@pytest.mark.parametrize("name", SAMPLE)
def test_every_entry_agrees(project, name):
    assert_every_entry_agrees(project, SCENARIOS[name])


@pytest.mark.parametrize("name", ONE_CHANGE)
def test_audit_check_write_and_the_runner_agree_too(project, name):
    assert_audit_check_write_and_the_runner_agree(project, SCENARIOS[name])
