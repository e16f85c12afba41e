"""What blocks a run, with nothing touched, and what does not."""

import re
import sys

import pytest
from support import Repo
from support.guarded import EDIT, Run, config, contract, files, launch, run, run_with


def follow_the_fix(repo, blocked):
    repo.run("sh", "-ec", re.findall(r"`([^`]+)`", blocked.message)[-1]).ok()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (None, "cannot be read"),
        ("", "goal"),
        ("goal: [", "contract.yaml"),
        ("goal: ' '\nallowed_files: [src/]", "goal"),
        ("goal: x", "allowed_files"),
        ("goal: x\nallowed_files:", "allowed_files"),
        ("goal: x\nallowed_files: []", "allowed_files"),
        ("goal: x\nallowed_files: ['!src/']", "allowed_files"),
        ("goal: x\nallowed_files: [../x]", "../x"),
        ("goal: x\nallowed_files: [src/]\nverify_command: [make test]", "verify_command"),
        ("version: 2\ngoal: x\nallowed_files: [src/]", "version"),
    ],
)
def test_a_bad_contract_is_named(sandbox, text, named):
    repo, path = Repo.create(sandbox, "repo"), sandbox.root / "contract.yaml"
    if text is not None:
        path.write_text(text)
    blocked = Run(repo.cco("run", path, "--json", "--", "true")).blocked("contract_invalid")
    assert named in blocked.message
    assert "Fix:" in blocked.message


def test_the_first_diagnostic_that_applies_wins_and_nothing_is_touched(project):
    project.start(config(runner={"timeout_seconds": 0})).write({"notes.txt": "mine\n"})
    before, absent = files(project, with_git=True), ("--", "no-such-agent")
    run_with(project, *absent, allowed_files=[], verify_commands=["rm x"]).blocked("contract_invalid")
    run_with(project, *absent, verify_commands=["rm x"]).blocked("policy_invalid")
    assert files(project, with_git=True) == before
    project.write({"notes.txt": None})
    project.advance(config())
    project.write({"notes.txt": "mine\n"})
    before = files(project, with_git=True)
    run_with(project, *absent, verify_commands=["rm x"]).blocked("verify_command_rejected")
    run_with(project, *absent).blocked("executor_missing")
    assert run(project).blocked("dirty_worktree").folder is None
    assert files(project, with_git=True) == before


@pytest.mark.parametrize(
    "script",
    [
        "echo x > README.md; git add README.md",
        "rm README.md",
        "git config status.showUntrackedFiles no; echo x > README.md.new",
    ],
)
def test_a_dirty_tree_blocks_and_the_fix_keeps_a_contract_that_lies_in_it(project, script):
    project.start().write({"my task.yaml": contract(project).read_text()})
    project.run("sh", "-ec", script).ok()
    argv = ("run", "my task.yaml", "--json", "--", "sh", "-c", EDIT)
    blocked = Run(project.cco(*argv)).blocked("dirty_worktree")
    assert "README.md" in blocked.message
    follow_the_fix(project, blocked)
    assert Run(project.cco(*argv)).kept().changed == ["src/cart.py"]


@pytest.mark.parametrize(
    "script",
    [
        "git merge main",
        "git rebase main",
        "git cherry-pick main",
        "git format-patch -1 --stdout main | git am",
    ],
)
def test_an_unfinished_operation_blocks_even_with_a_clean_status(project, script):
    project.start().advance({"README.md": "theirs\n"})
    project.commit({"README.md": "ours\n"})
    assert project.run("sh", "-c", script).code
    project.git("checkout", "HEAD", "--", "README.md")
    assert not project.git("status", "--porcelain")
    follow_the_fix(project, run(project).blocked("dirty_worktree"))
    run(project).kept()


@pytest.mark.parametrize("script", ["echo x > lib/notes.txt", "git -C lib commit -q --allow-empty -m More"])
def test_a_dirty_submodule_blocks_whatever_its_ignore_setting(project, script):
    project.start().git("-c", "protocol.file.allow=always", "submodule", "add", project.server.path, "lib")
    project.commit()
    project.git("config", "submodule.lib.ignore", "all")
    project.run("sh", "-ec", script).ok()
    follow_the_fix(project, run(project).blocked("dirty_worktree"))
    run(project).kept()


def test_ignored_scratch_and_flagged_files_are_not_dirt(project):
    project.start({".gitignore": ".env\n"}).git("update-index", "--skip-worktree", "README.md")
    project.write(
        {".env": "A=1\n", "src/.cart.py.swp": "x", "src/__pycache__/a.pyc": "x", "README.md": "mine\n"}
    )
    assert run(project).kept().changed == ["src/cart.py"]
    assert project.read("README.md") == "mine\n"


def test_a_second_run_is_blocked_but_not_one_in_another_work_tree(project, sandbox):
    other = Repo(sandbox, sandbox.root / "other")
    project.start().git("worktree", "add", "-q", other.path)
    first = launch(project, EDIT)
    try:
        run(project, allowed_files=[]).blocked("run_in_progress")
        run(other).kept()
    finally:
        (sandbox.root / "go").touch()
        output = first.communicate()
    assert first.returncode == 0, output


def test_a_repository_with_no_commit_or_no_branch_runs(sandbox):
    repo = Repo.create(sandbox, "new")
    assert run(repo, "mkdir src; echo 1 > src/a").kept().changed == ["src/a"]
    assert "stash" not in run(repo).blocked("dirty_worktree").message  # it needs a first commit
    repo.commit()
    repo.switch("--detach")
    run(repo).kept()


def test_settings_come_from_the_default_branch(project):
    project.start().commit(config(command_allowlist=["true"]))
    run(project, verify_commands=["true"]).blocked("verify_command_rejected")
    project.publish("HEAD:main")
    run(project, verify_commands=["true"]).kept()


def test_a_folder_that_git_does_not_take_for_the_work_tree(project, sandbox):
    run_with(project.start(), "--project-root", "absent", "--", "true").blocked("not_a_repository")
    for folder in ("plain", "clone/src"):
        run(Repo(sandbox, sandbox.folder(f"{folder}/.git").parent), "true").blocked("not_a_repository")
    run(project).kept()


def test_another_system_is_told_so(project):
    program = (
        "import sys, cco_action.cli.run, cco_action.cli.main as m; sys.platform = 'win32'; sys.exit(m.main())"
    )
    result = project.start().run(
        sys.executable, "-c", program, "run", contract(project), "--json", "--", "true"
    )
    assert "WSL" in Run(result).blocked("unsupported_platform").message
