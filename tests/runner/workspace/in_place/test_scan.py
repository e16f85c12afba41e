"""A tree that is wide enough to be scanned by two processes."""

import os

import pytest

from cco_action.runner.workspace.in_place.inventory import differences
from cco_action.runner.workspace.in_place.parallel import in_two_processes
from cco_action.runner.workspace.in_place.scan import scan

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def test_a_change_in_either_half_is_found(tmp_path):
    files = [tmp_path / str(number) / "file" for number in range(80)]
    for file in files:
        file.parent.mkdir()
        file.touch()
    before = scan([str(tmp_path)], skip=()).inventory
    for file in files[1:]:
        file.write_text("new")

    after = scan([str(tmp_path)], skip=(), known=before).inventory

    assert {edit.path for edit in differences(before, after)} == set(map(str, files[1:]))


def test_the_parent_does_the_share_of_a_child_that_fails():
    parent = os.getpid()

    def double(number):
        assert os.getpid() == parent
        return 2 * number

    assert in_two_processes(double, 1, 2) == [2, 4]
