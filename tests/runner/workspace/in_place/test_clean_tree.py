"""What counts as uncommitted work, and that each fix clears the way."""

import re

import pytest
from support.guarded import EDIT, Run, contract, run


def follow_the_fix(repo, blocked):
    repo.run("sh", "-ec", re.findall(r"`([^`]+)`", blocked.message)[-1]).ok()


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
    argv = ("run", "--in-place", "my task.yaml", "--json", "--", "sh", "-c", EDIT)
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


def test_the_fix_spares_a_merge_that_was_begun_later(project):
    project.start().advance({"docs/guide.md": "theirs\n"})
    project.commit({"README.md": "ours\n"})
    project.write({"notes": "mine\n"})
    blocked = run(project).blocked("dirty_worktree")
    project.git("merge", "--no-commit", "main")
    assert project.run("sh", "-c", re.findall(r"`([^`]+)`", blocked.message)[-1]).code == 1
    assert (project.rev("MERGE_HEAD"), project.read("notes")) == (project.rev("main"), "mine\n")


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
