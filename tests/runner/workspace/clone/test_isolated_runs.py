"""What an isolated run checks, and what it hands back. The sandbox has tests of its own."""

from pathlib import Path

from support.cloned import Cloned
from support.finished import TASKS, UNTOUCHED, run_task

FIX = "echo 'ITEMS = [1]' > src/cart.py"


def test_only_files_come_back_and_nothing_of_the_clones_git_runs(sandbox):
    repo = Cloned(
        sandbox, "echo /src/mine >> .git/info/exclude; echo wip > README.md; git branch agent/add-prices"
    )
    trap = sandbox.script("trap", 'touch "$OUT/ran"')
    agent = f"""{FIX}; grep -q Read README.md; test -z "$(git remote)"
        git commit -qam Mine; git tag mine; git init -q docs; mkfifo src/pipe; mkdir build; touch build/x src/a.log src/mine
        git config core.fsmonitor {trap}; git config filter.x.clean {trap}; echo '* filter=x' > .git/info/attributes"""
    outcome = repo.isolated(
        agent,
        "git status",
        "test ! -e docs/.git -a ! -e src/pipe",
        "test ! -e build -a ! -e src/a.log -a ! -e src/mine",
    )
    assert (outcome["branch"], repo.delivered(outcome)) == ("agent/add-prices-2", ["src/cart.py"])
    assert repo.git("log", "--format=%an %s", f"HEAD..{outcome['commit']}") == "Test Add prices."
    assert "README.md" in outcome["warnings"][-1]["message"]
    assert (repo.changes_but_the_branch, repo.clones, list(repo.outside.iterdir())) == ({}, [], [])


def test_rejected_work_is_saved(sandbox):
    repo = Cloned(
        sandbox, "git config filter.crypt.clean rev; echo '*.key filter=crypt' > .git/info/attributes"
    )
    outcome = repo.isolated(
        "echo more >> README.md; echo k > src/a.key; git init -q src/lib; echo x > src/lib/x"
    )
    assert {each["path"] for each in outcome["scope_violations"]} == {"README.md", "src/a.key", "src/lib"}
    repo.assert_rolled_back(outcome)
    assert Path(outcome["run_dir"], "attempt-1/files/src/lib/x").read_text() == "x\n"
    repo.git("apply", f"{outcome['run_dir']}/rejected.patch")
    assert repo.read("README.md") == "Read me.\nmore\n"


def test_setup_lasts_and_runs_again_for_changed_files(sandbox):
    install = "mkdir -p build; cat src/package.json > build/seen || :; echo x > made; echo x >> README.md"
    repo = Cloned(sandbox, runner=f"setup: [\"sh -c '{install}'\"]")
    agent = "test -e build/seen; echo bad > build/tool; rm made; echo '{}' > src/package.json"
    outcome = repo.isolated(agent, "test -s build/seen -a -e made -a ! -e build/tool")
    assert repo.delivered(outcome) == ["src/package.json"]


def test_verify_tests_the_runs_files_when_setup_installs_a_copy(sandbox):
    repo = Cloned(sandbox, runner="setup: [mkdir build, cp -R src build/lib]")
    outcome = repo.isolated(FIX, "cmp src/cart.py build/lib/cart.py")
    assert repo.delivered(outcome) == ["src/cart.py"]
    outcome = repo.isolated("rm src/cart.py", "test -e build/lib/cart.py")
    assert outcome["diagnostic"] == "verify_failed"


def test_a_task_comes_back_as_one_commit_that_passes_the_gate(project, tmp_path_factory):
    shop = UNTOUCHED.copy_to(project, tmp_path_factory)
    shop.switch("main")
    shop.write({TASKS: "half: [edited"})
    outcome = run_task(shop, "T1", "--isolated")
    assert (outcome["exit"], outcome["branch"]) == (0, "agent/T1-2"), outcome
    assert shop.git("status", "--porcelain") == f" M {TASKS}"
    shop.switch("--force", outcome["branch"])
    assert shop.git("log", "--format=%B", "main..") == "T1: Add prices in €\n\nTask-Id: T1"
    assert "completed" in shop.read(TASKS)
    shop.check().expect()
