"""Which untracked files get a copy."""

import stat

import pytest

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


@pytest.mark.parametrize(
    ("blocks", "copied"),
    [
        (0, set()),
        (2, {"/w/.env"}),
        (12, {"/w/.env", "/w/build/small"}),
        (100, {"/w/.env", "/w/build/small", "/w/build/large"}),
    ],
)
def test_the_smallest_go_first_and_dependencies_never(blocks, copied):
    assert within_budget(INVENTORY, "/w", {"/w/tracked"}, (), blocks * MIN_FILE_COST).keys() == copied
