"""Bases and merge bases that are worked out in memory must be those that git gives."""

import random

import pytest
from support import Repo
from support.history import History

from cco_action.engine.collect.ancestry import Branch, locate_branches
from cco_action.git.process import Git
from cco_action.git.repo import Repo as OpenRepo


def random_history(server, choose):
    history = History()
    commits = [history.add({})]
    for _ in range(30):
        recent = commits[-8:]
        parents = choose.sample(recent, min(len(recent), choose.choice([0, *[1] * 12, *[2] * 6])))
        commits.append(history.add({}, *parents))
    return list(history.write(server, {"refs/heads/main": commits[0]}).values())


@pytest.mark.parametrize("seed", range(6))
def test_positions_agree_with_git(sandbox, seed):
    choose = random.Random(seed)
    server = Repo.create(sandbox, "server.git", "--bare")
    ids = random_history(server, choose)
    tips = choose.sample(ids[:22], 3)
    branches = [Branch([head], choose.choice([None, None, *ids[20:23]])) for head in ids[23:]]
    with OpenRepo(Git(str(server.path), sandbox.env)) as repo:
        positions = locate_branches(repo, tips, branches)

    for ((head,), base), position in zip(branches, positions, strict=True):
        base = base or min(tips, key=lambda tip: int(server.git("rev-list", "--count", head, f"^{tip}")))
        assert position.base == base
        assert set(position.forks) == set(server.run("git", "merge-base", "--all", base, head).stdout.split())
        new = server.git("rev-list", head, "--not", base, *tips).split()
        assert {commit.id for commit in position.commits} == set(new)
