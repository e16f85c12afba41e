"""Which untracked files get a copy."""

import stat

import pytest
from support.disk import Guarded

from cco_action.errors import CcoError
from cco_action.runner.workspace.in_place.budget import MIN_FILE_COST, within_budget

FOLDER = (stat.S_IFDIR, 0, 0, 0, 0)


def file(blocks):
    return (stat.S_IFREG, blocks * MIN_FILE_COST, 0, 0, 0)


INVENTORY = {
    "/w": {"tracked": file(1), ".env": file(0), "build": FOLDER, "node_modules": FOLDER, "env": FOLDER},
    "/w/build": {"large": file(10), "small": file(2)},
    "/w/node_modules": {"package": file(1)},
    "/w/env": {"pyvenv.cfg": file(1)},
}


def copied(blocks, scratch=()):
    return within_budget(
        INVENTORY, "/w", {"/w/tracked"}, (), scratch.__contains__, blocks * MIN_FILE_COST
    ).keys()


def test_all_but_dependencies_are_copied_and_scratch_only_if_it_fits():
    own = {"/w/.env", "/w/build/small"}
    assert copied(13) == copied(13, ["/w/build/large"]) == {*own, "/w/build/large"}
    assert copied(12, ["/w/build/large"]) == own


@pytest.mark.parametrize(("blocks", "names"), [(12, "build/"), (0, "build/, .env")])
def test_what_does_not_fit_is_named_with_the_ways_out(blocks, names):
    with pytest.raises(CcoError, match=rf"first: {names}\. .*--isolated.*scratch.*snapshot_budget_mb to 1\."):
        copied(blocks)


def test_what_cannot_be_read_blocks_the_run(sandbox):
    locked = "build/data node_modules/p src/__pycache__"
    repo = Guarded(sandbox, f"mkdir -p {locked}")
    repo.shell(f"chmod 0 .env {locked}")
    outcome = repo.attempt('touch "$OUT/ran"')
    repo.shell(f"chmod 700 {locked}")
    assert (outcome["exit"], outcome["diagnostic"]) == (2, "snapshot_incomplete")
    assert "first: .env, build/data. " in outcome["message"]
    assert not (repo.outside / "ran").exists()
