"""A work tree inside this one: it comes back if it is deleted, and other edits there stay."""

from pathlib import Path

import pytest
from support.damage import EDIT, INNER_TREE, PACKAGES, budget
from support.disk import Guarded
from support.mishaps import assert_nothing_is_lost


def test_a_deleted_one_is_restored_and_the_run_is_rejected(sandbox):
    large = "head -c 2000000 /dev/zero > large; git add large\n"  # tracked files cost nothing of the budget
    repo = Guarded(sandbox, large + budget(1) + INNER_TREE + f"cd build/tree; git add draft; {PACKAGES}")

    outcome = repo.attempt(EDIT + "git worktree remove --force build/tree")

    assert outcome["scope_violations"] == [{"kind": "protected_path", "path": "build/tree/"}]
    assert outcome["state"] == "rolled_back"
    assert "Install these dependencies again: build/tree/node_modules." in outcome["message"]
    assert repo.changes.keys() == {"build/tree/node_modules/p/a", "build/tree/node_modules/p/b"}
    assert repo.git("-C", "build/tree", "status", "--porcelain") == "A  draft"


@pytest.mark.parametrize(("status", "state"), [(0, "ready"), (1, "rolled_back")])
def test_other_edits_stay_and_are_named(sandbox, status, state):
    repo = Guarded(sandbox, INNER_TREE)
    outcome = repo.attempt(f"echo theirs > build/tree/draft; touch build/tree/.draft.swp; exit {status}")
    assert (outcome["state"], outcome["changed_files"]) == (state, [])
    assert repo.read("build/tree/draft") == "theirs\n"
    named = str(outcome["warnings"]) + outcome["message"]
    assert ("build/tree/draft" in named, ".swp" in named) == (True, False)
    assert Path(outcome["run_dir"], "attempt-1/before/build/tree/draft").read_text() == "draft\n"


@pytest.mark.parametrize(
    ("setup", "agent"), [("rm build/tree/.git", EDIT), ("", 'git worktree move build/tree "$OUT/tree"')]
)
def test_one_that_was_dead_or_has_moved_out_is_not_deleted(sandbox, setup, agent):
    assert Guarded(sandbox, INNER_TREE + setup).attempt(agent)["state"] == "ready"


@pytest.mark.parametrize("seed", range(3))
def test_a_kill_or_a_full_disk_loses_nothing(sandbox, seed):
    """integration/sweeps/test_faults.py has more seeds."""
    assert_nothing_is_lost(sandbox, seed)
