"""What blocks a run, with nothing touched, and what does not."""

import sys

from support import Repo
from support.guarded import EDIT, Run, config, contract, files, launch, run, run_with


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
        sys.executable, "-c", program, "run", contract(project), "--in-place", "--json", "--", "true"
    )
    assert "WSL" in Run(result).blocked("unsupported_platform").message
