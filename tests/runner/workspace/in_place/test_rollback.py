"""After a rollback the repository is byte for byte as it was, and the agent's work is saved."""

from pathlib import Path

import pytest
from support.damage import (
    CASES,
    COMMIT,
    EDIT,
    PACKAGES,
    PRUNE,
    SIDE,
    STASHES,
    TOGETHER,
    assert_undone,
)
from support.disk import Guarded, read_disk, saved_contents


@pytest.mark.parametrize("cases", TOGETHER, ids=", ".join)
def test_everything_is_as_it_was(sandbox, cases):
    """integration/sweeps/test_rollback.py has the cases that each need a run of their own."""
    assert_undone(sandbox, cases)


def test_the_comparison_sees_what_a_hard_reset_loses(sandbox):
    repo = Guarded(sandbox, "mkdir empty")
    repo.shell("git add -f .env; git reset -q --hard; git clean -qfd")
    assert {".env", "empty", ".git/ORIG_HEAD"} <= repo.changes.keys()


def test_unborn_head(sandbox):
    repo = Guarded(sandbox, start="git init -q; echo .env > .git/info/exclude; echo A=1 > .env")
    repo.assert_rolled_back(repo.reject("touch a; git add -f a .env; git commit -qm First"))


def test_sha256(sandbox):
    repo = Guarded(sandbox, SIDE, INIT_OPTIONS="--object-format=sha256")
    repo.assert_rolled_back(repo.reject(COMMIT + "git branch -D side\n" + PRUNE))


def test_nothing_is_written_through_a_link(sandbox):
    repo = Guarded(sandbox, 'mkdir docs/api "$OUT/api"; echo theirs > "$OUT/guide.md"; chmod 500 "$OUT/api"')
    outside = read_disk(repo.outside)
    repo.assert_rolled_back(repo.reject('rm -r docs .env; ln -s "$OUT" docs; ln -s "$OUT/guide.md" .env'))
    assert read_disk(repo.outside) == outside


@pytest.mark.parametrize("linked", [False, True], ids=["main work tree", "linked work tree"])
def test_work_in_another_work_tree_stays(sandbox, linked):
    repo = Guarded(sandbox, SIDE + STASHES + 'git worktree add -q "$OUT/other"')
    other = repo.outside / "other"
    if linked:
        repo.path, other = other, repo.path
        repo.remember()
    questions = (
        "git symbolic-ref HEAD; git rev-parse HEAD side; git stash list --format='%H %gs'; git ls-files -s"
    )
    before = repo.shell(questions)
    colleague = f"(cd '{other}'; echo theirs > README.md; git commit -qam Theirs)\n"

    outcome = repo.reject(colleague + COMMIT + "git branch -D side; git stash drop 1; git switch -qc new")

    assert outcome["state"] == "rolled_back"
    assert "refs/heads/new" in outcome["message"]
    assert repo.shell(questions) == before
    assert [name for name in repo.changes if not name.startswith(".git/")] == []
    assert repo.git("-C", other, "log", "-1", "--format=%s") == "Theirs"
    assert repo.git("-C", other, "status", "--porcelain") == ""


def test_a_lost_dependency_is_reported(sandbox):
    repo = Guarded(sandbox, PACKAGES)
    lost = "node_modules/p/a"

    outcome = repo.reject(f"{EDIT} rm {lost}")

    assert (outcome["exit"], outcome["state"], outcome["diagnostic"]) == (1, "blocked", "rollback_failed")
    assert lost in outcome["message"]
    assert all(name.startswith(lost) for name in repo.changes)
    assert repo.attempt("true")["diagnostic"] == "recovery_needed"
    repo.remember()
    repo.cco(*outcome["next_command"].split()[1:]).ok()
    assert repo.changes == {}
    assert repo.attempt("true")["state"] == "ready"


@pytest.mark.parametrize("case", ["file and folder swap", "odd names", "autocrlf", "fresh .git"])
def test_the_patch_brings_the_work_back(sandbox, case):
    setup, agent = CASES[case]
    repo = Guarded(sandbox, setup)
    more = "printf '\\0\\1' > docs/image; chmod +x docs/guide.md; ln -s guide.md docs/link"
    outcome = repo.reject(f'{agent}\n{more}; cp -a . "$OUT/work"')

    repo.git("-c", "core.autocrlf=false", "apply", Path(outcome["run_dir"], "rejected.patch"))

    now, wanted = (
        {name: state for name, state in read_disk(root).items() if not name.startswith(".git/")}
        for root in (repo.path, repo.outside / "work")
    )
    assert now == wanted


def test_ignored_and_staged_work_is_saved_but_not_in_the_patch(sandbox):
    repo = Guarded(sandbox)
    outcome = repo.reject("echo KEY=2 > .env; echo rows > a.db; echo staged > a; git add a; echo later > a")
    assert {b"KEY=2\n", b"rows\n", b"staged\n", b"later\n"} <= saved_contents(outcome)
    assert ".env" not in Path(outcome["run_dir"], "rejected.patch").read_text()


def test_the_bundle_holds_the_agents_commits(sandbox):
    repo = Guarded(sandbox)
    outcome = repo.reject(
        COMMIT + EDIT + "git stash -qm Half; git switch -qd; git commit -qm Loose --allow-empty"
    )
    repo.shell(PRUNE)
    (bundle,) = Path(outcome["run_dir"]).rglob("commits.bundle")

    repo.git("fetch", "-q", bundle, "refs/*:refs/saved/*")

    assert {"Prices", "Loose", "On main: Half"} <= set(repo.git("log", "--all", "--format=%s").split("\n"))
