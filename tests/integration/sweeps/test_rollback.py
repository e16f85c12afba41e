"""A rollback undoes each kind of damage, also when cco's state is on another file system."""

import os
import shutil
import tempfile

import pytest
from support.damage import ALONE, CASES, PRUNE, assert_undone, budget
from support.disk import Guarded


@pytest.mark.parametrize("cases", ALONE, ids=", ".join)
def test_everything_is_as_it_was(sandbox, cases):
    assert_undone(sandbox, cases)


@pytest.fixture
def other_file_system(sandbox):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == sandbox.root.stat().st_dev:
        pytest.skip("needs a second file system")
    folder = tempfile.mkdtemp(dir="/dev/shm")
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    "case", ["pruned pack", "deleted .git", "read-only folders", "modes", "pipes", "moved packages"]
)
def test_state_on_another_file_system(sandbox, other_file_system, case):
    setup, agent = CASES[case]
    repo = Guarded(sandbox, setup, XDG_STATE_HOME=other_file_system)
    repo.assert_rolled_back(repo.reject(agent))


def test_objects_too_large_to_copy_to_another_file_system(sandbox, other_file_system):
    large = (
        "git switch -qc side; head -c 2000000 /dev/urandom > a; git add a; git commit -qm A; git switch -q -"
    )
    repo = Guarded(sandbox, budget(1) + large, XDG_STATE_HOME=other_file_system)
    repo.assert_rolled_back(repo.reject("git branch -D side\n" + PRUNE))

    outcome = repo.reject("rm -rf .git")

    assert (outcome["diagnostic"], outcome["next_command"]) == ("rollback_failed", "cco recover --abandon")
    assert len(repo.changes) == 1
