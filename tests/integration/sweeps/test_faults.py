"""A run that is killed or out of disk space at any stage loses nothing."""

import os
import signal

import pytest
from support.damage import BAD_WORK, GOOD_WORK
from support.disk import Guarded, saved_contents
from support.faulty import with_fault
from support.mishaps import assert_nothing_is_lost

# A stage, and after how many changes to the disk. CCO_TEST_STRIDE=1 tries every one in a rollback.
BEFORE_THE_AGENT = [("take_snapshot.take_snapshot", 3), ("snapshot.save", 2), ("store.write_journal", 3)]
AFTER_THE_AGENT = [("scope.check", 0), ("verify.run_all", 1), ("attempt._keep", 0), ("attempt._keep", 4)]
IN_THE_ROLLBACK = [
    ("rollback.roll_back", n) for n in range(0, 80, int(os.environ.get("CCO_TEST_STRIDE", "13")))
]


@pytest.fixture
def repo(sandbox):
    repo = Guarded(sandbox)
    repo.contract.write_text(repo.contract.read_text() + "verify_commands: [git diff --check]\n")
    return repo


@pytest.mark.parametrize("fault", ["SIGKILL", "ENOSPC"])
@pytest.mark.parametrize("stage", BEFORE_THE_AGENT, ids=str)
def test_a_fault_in_the_snapshot_touches_nothing(repo, fault, stage):
    result = with_fault(repo, fault, stage, repo.arguments(BAD_WORK))
    assert result.code == (2 if fault == "ENOSPC" else -signal.SIGKILL)
    assert repo.changes == {}
    assert repo.attempt(GOOD_WORK)["state"] == "ready"


@pytest.mark.parametrize("fault", ["SIGKILL", "ENOSPC"])
@pytest.mark.parametrize("stage", AFTER_THE_AGENT + IN_THE_ROLLBACK, ids=str)
def test_recover_finishes_after_a_fault(repo, fault, stage):
    agent = BAD_WORK if stage in IN_THE_ROLLBACK else GOOD_WORK
    result = with_fault(repo, fault, stage, repo.arguments(agent))
    assert result.code == (1 if fault == "ENOSPC" else -signal.SIGKILL), result.output
    if fault == "ENOSPC":
        assert "rollback_failed" in result.stdout
        assert "No space left" in result.stdout

    outcome = repo.recover("--force")

    assert outcome["exit"] == 0
    repo.assert_rolled_back(outcome)
    assert b"work\n" in saved_contents(outcome)


@pytest.mark.parametrize("seed", range(3, int(os.environ.get("CCO_TEST_SEEDS", "30"))))
def test_a_random_fault_among_nested_work_trees_loses_nothing(sandbox, seed):
    assert_nothing_is_lost(sandbox, seed)
