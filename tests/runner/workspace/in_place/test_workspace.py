"""What the pipeline asks of a work tree beside an attempt: the content to deliver, and a look at the start."""

import os
import shutil

import pytest
from support.damage import BAD_WORK, EDIT, PACKAGES
from support.disk import Guarded

from cco_action.engine.collect.ancestry import Position
from cco_action.errors import RecoveryNeeded
from cco_action.execution.processes import Supervisor
from cco_action.report.progress import Progress
from cco_action.runner import preflight
from cco_action.runner.agents.base import Leftovers
from cco_action.runner.contract import Limits, read_contract
from cco_action.runner.store import RunStore
from cco_action.runner.workspace.in_place.workspace import InPlace


class Opened:
    """A workspace in this process, as it is after preflight."""

    def __init__(self, repo, monkeypatch):
        monkeypatch.setattr(os, "environ", repo.sandbox.env)
        self.store = RunStore(repo.path)
        self.run_dir = self.store.folder / "run-1"
        self.run_dir.mkdir(parents=True)
        self.workspace = InPlace(self.store)
        self.supervisor = Supervisor(str(repo.path), Progress())
        with preflight.opened(str(repo.path)) as trust:
            position = Position(trust.commit, [trust.commit], [])
            self.limits = Limits(trust.policy, read_contract(str(repo.contract)), position)
            self.workspace.enter(trust)
            self.workspace.check_ready(trust.repo, self.limits)

    def at_the_start(self):
        return self.workspace.at_the_start(self.run_dir / "start", self.limits, self.supervisor)


def test_content_differs_only_if_the_delivered_files_do(sandbox, monkeypatch):
    repo = Guarded(sandbox)
    opened = Opened(repo, monkeypatch)
    area = opened.workspace.begin(opened.run_dir / "attempt-1", opened.limits, Leftovers(), "mark")
    steps = {
        "echo one > src/cart.py": True,
        "echo one > src/new; mv src/new src/cart.py; touch README.md src/.cart.py.swp": False,
        "echo two > src/cart.py": True,
        "chmod +x src/cart.py": True,
        "rm src/cart.py": True,
    }
    content = area.check_scope().content
    for script, differs in steps.items():
        repo.shell(script)
        earlier, content = content, area.check_scope().content
        assert (content != earlier) == differs, script


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_look_at_the_start_is_undone_and_spares_the_patch(sandbox, monkeypatch, is_killed):
    repo = Guarded(sandbox)
    opened = Opened(repo, monkeypatch)
    (opened.run_dir / "rejected.patch").write_text("the agent's")
    with opened.at_the_start():
        repo.shell(BAD_WORK)
        if is_killed:
            shutil.copytree(opened.store.folder, repo.outside / "at the kill")
    if is_killed:
        shutil.rmtree(opened.store.folder)
        shutil.copytree(repo.outside / "at the kill", opened.store.folder)
        repo.shell(EDIT)
        repo.assert_rolled_back(repo.recover())
    assert (repo.changes, opened.store.is_unfinished) == ({}, False)
    assert (opened.run_dir / "rejected.patch").read_text() == "the agent's"


def test_a_look_at_the_start_that_cannot_be_undone_says_what_to_do(sandbox, monkeypatch):
    repo = Guarded(sandbox, PACKAGES)
    with (
        pytest.raises(RecoveryNeeded, match="node_modules") as raised,
        Opened(repo, monkeypatch).at_the_start(),
    ):
        repo.shell("rm node_modules/p/a")
    assert raised.value.next_command == "cco recover --abandon"
