"""Isolated runs beside other runs, a busy user and unusual repositories."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.cloned import Cloned

FIX = "echo 'ITEMS = [1]' > src/cart.py"


def test_runs_with_one_goal_each_get_a_branch_while_the_user_collects_garbage(sandbox):
    repo = Cloned(sandbox)
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(repo.isolated, f"echo {number} > src/{number}") for number in range(4)]
        while not all(run.done() for run in runs):
            repo.shell("echo more >> README.md; git stash -q; echo more >> README.md; git commit -qam More")
            repo.run("git", "gc", "-q", "--prune=now")
    assert [repo.delivered(run.result()) for run in runs] == [[f"src/{number}"] for number in range(4)]
    repo.git("fsck", "--no-dangling")


def test_a_detached_linked_work_tree_with_sha256(sandbox):
    setup = "git worktree add -q --detach ../linked; git -C ../linked commit -q --allow-empty -m Mine"
    repo = Cloned(sandbox, setup, INIT_OPTIONS="--object-format=sha256")
    repo.path = sandbox.root / "linked"
    outcome = repo.isolated(FIX, "git diff --check")
    assert (repo.delivered(outcome), repo.rev(f"{outcome['branch']}^")) == (["src/cart.py"], repo.rev())


def test_the_clone_has_the_remotes_branches_but_no_remote_and_no_stash(sandbox):
    repo = Cloned(sandbox)
    repo.path = repo.clone("copy").path
    repo.shell("echo wip > README.md; git stash -q")
    agent = """git diff origin/main; git symbolic-ref refs/remotes/origin/HEAD
        test -z "$(git remote; git for-each-ref refs/stash)"
    """
    assert repo.isolated(agent)["state"] == "ready"


def test_touching_files_makes_no_branch_whatever_their_line_ends(sandbox):
    crlf = (
        "printf 'a\\r\\n' > a.txt; git add a.txt; echo '*.txt text' > .gitattributes; git add .gitattributes"
    )
    repo = Cloned(sandbox, f"{crlf}; git commit -qm CRLF")
    outcome = repo.isolated("touch -t 200001010000 a.txt README.md")
    assert (outcome["state"], outcome["branch"], repo.changes) == ("ready", None, {})


def test_the_branch_is_whole_after_the_user_has_dropped_its_start(sandbox):
    repo = Cloned(sandbox)
    start = repo.rev()
    meanwhile = "git commit -q --amend -m Other; git reflog expire --expire=now --all; git gc -q --prune=now"
    outcome = repo.isolated(f'(cd "$OUT/../work"; {meanwhile}; ! git cat-file -e {start}); git log -p; {FIX}')
    assert (repo.delivered(outcome), repo.rev(f"{outcome['branch']}^")) == (["src/cart.py"], start)
    repo.git("fsck", "--no-dangling")


def test_work_that_cannot_be_committed_is_saved(sandbox):
    repo = Cloned(sandbox, "git config commit.gpgSign true; git config gpg.program false")
    outcome = repo.isolated(FIX)
    assert (outcome["exit"], outcome["diagnostic"], repo.changes) == (1, "delivery_failed", {})
    assert "+ITEMS = [1]" in Path(outcome["run_dir"], "rejected.patch").read_text()


def test_a_killed_run_blocks_nothing_and_is_cleared(sandbox):
    repo = Cloned(sandbox)
    repo.cco("run", repo.contract, "--isolated", "--", "sh", "-c", "kill -9 $PPID", fresh=True)
    assert len(repo.clones) == 1
    assert (repo.isolated("true")["state"], repo.clones, repo.changes) == ("ready", [], {})


@pytest.mark.parametrize(
    ("options", "state"),
    [
        (["--depth=1", "--sparse"], "ready"),
        (["--filter=blob:none"], "ready"),
        (["--filter=blob:none", "--sparse"], "blocked"),
    ],
)
def test_clones_that_lack_something(sandbox, options, state):
    repo = Cloned(sandbox, "git config uploadpack.allowFilter true")
    repo.path = repo.clone("thin", *options).path
    outcome = repo.isolated(FIX, "test -e docs/guide.md")
    if state == "ready":
        assert repo.delivered(outcome) == ["src/cart.py"]
    else:
        assert "partial clone" in outcome["message"]


@pytest.mark.parametrize(("status", "state"), [(0, "ready"), (1, "rolled_back")])
def test_a_branch_that_comes_during_a_run_in_place_neither_sinks_it_nor_goes_with_it(sandbox, status, state):
    repo = Cloned(sandbox)
    meanwhile = f"cco run {repo.contract} --isolated -- touch src/b"
    assert repo.attempt(f"{meanwhile}; {FIX}; exit {status}")["state"] == state
    assert repo.git("diff", "--name-only", "HEAD", "agent/add-prices") == "src/b"


def test_the_next_tier_starts_afresh(sandbox):
    weak = "{command: [sh, -c, 'touch stray a.log; rm -rf .git docs']}"
    strong = "{command: [sh, -ec, 'test ! -e a.log -a -d docs; git status; touch src/b']}"
    executors = f"{{weak: {weak}, strong: {strong}}}"
    routing = "{fix: [{executor: weak}, {executor: strong}]}"
    repo = Cloned(sandbox, runner=f"isolated: true, executors: {executors}, routing: {routing}")
    outcome = repo.outcome("run", repo.contract, "--isolated", "--json", "--task-class", "fix")
    assert repo.delivered(outcome) == ["src/b"]


def test_it_warns_when_the_gate_would_refuse_the_users_own_commits(sandbox):
    repo = Cloned(sandbox, "git switch -qc mine; echo '# mine' >> .cco.yaml; git commit -qam Mine")
    [warning] = repo.isolated("true")["warnings"]
    assert ".cco.yaml" in warning["message"] and "cco runs apply" in warning["message"]


@pytest.mark.parametrize(
    ("setup", "runner", "named"),
    [
        ("", "setup: ['ls nothing-here']", "nothing-here"),
        ("", "setup: ['a && b']", "setup command"),
        ("git switch -q --orphan new", "", "no commit"),
        ("git branch agent", "", "git branch -m"),
    ],
)  # fmt: skip
def test_bad_input_stops_the_run_before_the_agent(sandbox, setup, runner, named):
    repo = Cloned(sandbox, setup, runner)
    outcome = repo.isolated('touch "$OUT/ran"')
    assert (outcome["exit"], repo.changes, repo.clones, list(repo.outside.iterdir())) == (2, {}, [], [])
    assert named in outcome["message"]
