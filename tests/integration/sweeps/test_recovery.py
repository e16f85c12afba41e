"""A run that is killed, interrupted or out of disk space loses nothing.

integration/sweeps/test_faults.py strikes at every stage.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import CCO
from support.damage import BAD_WORK, GOOD_WORK
from support.disk import Guarded, saved_contents
from support.faulty import with_fault

KILL_THE_RUNNER = "\nkill -KILL $PPID"
WAIT = '\necho $$ > "$OUT/pid.tmp"; mv "$OUT/pid.tmp" "$OUT/pid"; exec sleep 60'


@pytest.fixture
def repo(sandbox):
    repo = Guarded(sandbox)
    repo.contract.write_text(repo.contract.read_text() + "verify_commands: [git diff --check]\n")
    return repo


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def waiting(repo):
    """A runner, and its agent, which has done some damage and goes on working."""
    argv = [CCO, *repo.arguments("echo work > README.md; rm .env" + WAIT)]
    options = {
        "cwd": repo.path,
        "env": repo.sandbox.env,
        "stdout": subprocess.PIPE,
        "start_new_session": True,
    }
    with subprocess.Popen(argv, **options) as runner:
        wait_for((repo.outside / "pid").exists)
        agent = psutil.Process(int((repo.outside / "pid").read_text()))
        yield runner, agent
        runner.kill()
        if agent.is_running():
            agent.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_whose_rollback_failed_is_listed_as_rolled_back_once_recovered(repo):
    blocked = json.loads(
        with_fault(repo, "ENOSPC", ("rollback.roll_back", 0), repo.arguments(BAD_WORK)).stdout
    )
    envelope = {**blocked, "goal": "Work", "routing": {}}  # the full disk had no room for it
    Path(blocked["run_dir"], "execution_envelope.json").write_text(json.dumps(envelope))

    def listed_state():
        return json.loads(repo.cco("runs", "--json").stdout)["runs"][0]["state"]

    assert listed_state() == "blocked"
    repo.recover("--force")
    assert listed_state() == "rolled_back"


@pytest.mark.parametrize(
    "stage", [("take_snapshot.take_snapshot", 3), ("scope.check", 0), ("rollback.roll_back", 20)], ids=str
)
def test_a_signal_at_any_stage_rolls_back(repo, stage):
    assert with_fault(repo, "SIGTERM", stage, repo.arguments(BAD_WORK)).code == 1
    assert repo.changes == {}
    assert "nothing to recover" in repo.recover()["message"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_ends_the_agent_and_rolls_back(repo, waiting, sent):
    runner, agent = waiting
    os.killpg(runner.pid, sent)
    outcome = json.loads(runner.communicate(timeout=60)[0])
    assert (outcome["state"], outcome["diagnostic"]) == ("rolled_back", "interrupted")
    assert (runner.returncode, has_ended(agent), repo.changes) == (1, True, {})


def test_recover_waits_for_the_runner_and_the_agent(repo, waiting):
    runner, agent = waiting
    assert repo.recover()["diagnostic"] == "run_in_progress"
    runner.kill()
    runner.wait()
    assert repo.attempt("true")["diagnostic"] == "recovery_needed"
    refused = repo.recover("--force")
    assert refused["exit"] == 2
    assert f"kill {agent.pid}" in refused["message"]
    assert repo.read("README.md") == "work\n"

    agent.kill()
    wait_for(lambda: has_ended(agent))

    repo.assert_rolled_back(repo.recover())


def test_a_zombie_is_dead(repo):
    """The subreaper inherits the agent from the killed runner, and does not collect it."""
    subreaper = """
import ctypes, os, subprocess, sys
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
subprocess.run(sys.argv[1:])
os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
sys.exit(subprocess.run([sys.argv[1], "recover"]).returncode)
"""
    if sys.platform != "linux":
        pytest.skip("needs a subreaper")
    repo.run(
        sys.executable,
        "-c",
        subreaper,
        CCO,
        *repo.arguments("rm .env; sleep 0.3" + KILL_THE_RUNNER + "; sleep 0.2"),
    ).ok()
    assert repo.changes == {}


def crash(repo, agent):
    assert repo.cco(*repo.arguments(agent + KILL_THE_RUNNER)).code == -signal.SIGKILL


def test_work_done_after_the_crash_is_saved(repo):
    crash(repo, GOOD_WORK)
    repo.shell("echo mine > docs/guide.md; git commit -qam Mine; echo KEY=2 > .env; echo draft > notes")
    refused = repo.recover()
    assert (refused["exit"], refused["next_command"]) == (2, "cco recover --force")
    assert repo.read("notes") == "draft\n"

    outcome = repo.recover("--force")

    repo.assert_rolled_back(outcome)
    assert {b"mine\n", b"KEY=2\n", b"draft\n"} <= saved_contents(outcome)
    (bundle,) = Path(outcome["run_dir"]).rglob("commits.bundle")
    assert "refs/heads/main" in repo.git("bundle", "list-heads", bundle)


def test_recover_can_itself_be_killed(repo):
    crash(repo, "echo work > README.md; rm -rf .git")
    for changes in (10, 40):
        assert (
            with_fault(repo, "SIGKILL", ("rollback.roll_back", changes), ["recover"]).code == -signal.SIGKILL
        )
    repo.assert_rolled_back(repo.recover())


def test_files_that_were_moved_back_stay_settled(repo):
    repo.shell("mkdir node_modules; echo a > node_modules/a")
    repo.remember()
    with_fault(repo, "SIGKILL", ("workspace.conclude_rollback", 0), repo.arguments("mv node_modules moved"))
    repo.assert_rolled_back(repo.recover())


def test_abandon_keeps_the_tree_and_hands_over_the_old_files(repo):
    commit = repo.rev()
    crash(
        repo,
        "echo KEY=2 > .env; git commit -q --amend -m New; git reflog expire --expire=now --all; git prune",
    )
    repo.remember()
    outcome = repo.recover("--abandon")
    assert (outcome["exit"], repo.changes) == (0, {})
    assert b"SECRET=1\n" in saved_contents(outcome)
    assert list(Path(outcome["run_dir"]).glob(f"*/before/.git/objects/{commit[:2]}/{commit[2:]}"))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("unfinished.json", lambda data: b"[]"),
        ("snapshot.json", lambda data: data[:-1]),
        ("inventory", lambda data: data[:-1]),
        ("copies", lambda data: data[:-1]),
        ("copies", lambda data: bytes(len(data))),
    ],
)
def test_a_damaged_record_touches_nothing_and_can_be_abandoned(repo, name, damage):
    crash(repo, GOOD_WORK)
    (file,) = repo.sandbox.home.rglob(name)
    file.write_bytes(damage(file.read_bytes()))
    repo.remember()
    assert repo.recover()["next_command"] == "cco recover --abandon"
    assert repo.recover("--abandon")["exit"] == 0
    assert repo.changes == {}
    assert not list(repo.sandbox.home.rglob("unfinished.json"))


def test_abandon_works_on_a_full_disk_and_ends_the_agent(repo, waiting):
    runner, agent = waiting
    runner.kill()
    runner.wait()
    result = with_fault(repo, "ENOSPC", ("recovery._abandon", 0), ["recover", "--abandon"])
    assert (result.code, "No space left" in result.stdout, has_ended(agent)) == (0, True, True)
    assert "nothing to recover" in repo.recover()["message"]


def test_a_kill_just_after_the_work_was_kept_is_explained(repo):
    with_fault(repo, "SIGKILL", ("snapshot.discard", 0), repo.arguments(GOOD_WORK))
    assert "its work was kept" in repo.attempt("true")["message"]
    assert "its work was kept" in repo.recover()["message"]
    assert repo.read("src/cart.py") == "work\n"
    assert not list(repo.sandbox.home.rglob("copies"))


def test_the_records_keep_the_released_format(repo):
    repo.shell("echo mine > README.md; git stash -qm Mine")
    repo.remember()
    commit, stash = repo.rev(), repo.rev("stash")
    crash(repo, "rm .env; git stash clear")
    (journal,) = repo.sandbox.home.rglob("unfinished.json")
    assert json.loads(journal.read_text()).keys() == {"version", "attempt", "mark", "process"}
    (file,) = repo.sandbox.home.rglob("snapshot.json")
    written, git_dir = json.loads(file.read_text()), f"{repo.path}/.git"
    refs = {"refs/heads/main": commit, "refs/stash": stash}
    released = {
        "version": 1,
        "folder": None,
        "files": None,
        "layout": [str(repo.path), [["", git_dir, git_dir, "sha1", False]]],
        "refs": [["refs/heads/main", commit, refs, [[stash, "On main: Mine"]]]],
        "skipped": [],
        "other_work_trees": {},
        "other_branches": [],
        "excludes": "",
        **{key: written[key] for key in ("recent", "indexes", "scratch_patterns", "copies", "objects")},
    }
    for key in ("linked", "checksums", "policy_refs", "config_includes"):  # added since, and optional
        del written[key]
    assert written.items() <= released.items()
    file.write_text(json.dumps(released))
    repo.assert_rolled_back(repo.recover())


def test_a_user_can_prune_a_run_that_saved_read_only_folders(repo):
    store = Path(repo.attempt("true")["run_dir"]).parent
    for number in range(20):
        (store / f"run-20200101-{number:06}" / "saved/inner").mkdir(parents=True)
    (store / "run-20200101-000000/saved").chmod(0)
    repo.attempt("true")
    assert not (store / "run-20200101-000000").exists()
