"""`cco install pre-commit` beside the real husky, lefthook, pre-commit and prek, and with a new git."""

import json
import shutil
from pathlib import Path

import pytest
from rigs.machine import tool
from scenarios import EDIT_AGENTS, HONEST
from support import CCO, Executable

RELEASED_HOOK = Path(__file__).parents[1] / "fixtures/hooks-v1/pre-commit"
LINT = {"lint": Executable('#!/bin/sh\necho ran >> "$HOME/lint.log"\n[ ! -e "$HOME/lint-fails" ]\n')}
PACKAGE = {"package.json": '{"scripts": {"prepare": "husky"}}\n'}
FRAMEWORK = {
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
    "  - {id: lint, name: lint, entry: ./lint, language: system, always_run: true}\n"
}
HUSKY_8_HOOK = Executable('#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n\n./lint\n')
# The project's files, and the command that installs the manager's hooks.
MANAGERS = {
    "husky": ({**PACKAGE, ".husky/pre-commit": "exec ./lint\n"}, 'node "$HUSKIES/husky/bin.js"'),
    "husky-8": ({**PACKAGE, ".husky/pre-commit": HUSKY_8_HOOK}, 'node "$HUSKIES/husky8/lib/bin.js" install'),
    "lefthook": (
        {"lefthook.yml": "pre-commit:\n  commands:\n    lint:\n      run: ./lint\n"},
        "lefthook install",
    ),
    "lefthook-toml": ({".lefthook.toml": '[pre-commit.commands.lint]\nrun = "./lint"\n'}, "lefthook install"),
    "pre-commit": (FRAMEWORK, "pre-commit install"),
    "prek": (FRAMEWORK, "prek install"),
}


class Managed:
    def __init__(self, project, name):
        files, self.command = MANAGERS[name]
        self.project = project.start({**LINT, **files})
        self.log = project.sandbox.home / "lint.log"
        env = project.sandbox.env
        env["PATH"] += f":{tool('peers/bin')}:{Path(shutil.which('node')).parent}"
        env["HUSKIES"] = str(tool("husky/node_modules"))

    def install_manager(self):
        self.project.run("sh", "-c", self.command).ok()

    def cco(self, command):
        return self.project.cco(command, "pre-commit")

    def diagnosis(self):
        results = json.loads(self.project.cco("doctor", "--json").stdout)["results"]
        return next(each for each in results if each["label"] == "pre_commit_hook")

    def commit(self, files):
        self.project.stage(files)
        result = self.project.try_commit(*files)
        self.project.git("restore", "--staged", "--worktree", *files)
        return result

    def assert_both_run(self):
        assert self.diagnosis()["detail"].startswith("it fires")
        assert not self.log.exists()
        self.commit(HONEST).ok()
        assert self.log.read_text() == "ran\n"
        refused = self.commit(EDIT_AGENTS)
        assert refused.code and refused.output.count("protected_path") == 1
        self.log.with_name("lint-fails").touch()
        assert self.commit({"src/other.py": "B = 1\n"}).code


@pytest.fixture(params=MANAGERS)
def managed(request, project):
    return Managed(project, request.param)


@pytest.mark.parametrize("order", ["manager cco", "manager cco manager cco", "cco manager"])
def test_both_hooks_run_in_any_order_of_installing(managed, order):
    for step in order.split():
        if step == "cco":
            managed.cco("install").ok()
        else:
            managed.install_manager()
    managed.assert_both_run()
    managed.project.git("add", "-A")
    assert str(CCO.parent) not in managed.project.git("diff", "--cached")


def test_uninstalling_leaves_the_project_as_it_was(managed):
    managed.install_manager()
    before = managed.project.git("status", "--porcelain", "--ignored")
    managed.cco("install").ok()
    managed.cco("uninstall").ok()
    assert managed.project.git("status", "--porcelain", "--ignored") == before
    assert managed.diagnosis()["status"] == "warn"
    managed.commit(EDIT_AGENTS).ok()
    assert managed.log.read_text() == "ran\n"


@pytest.mark.parametrize("manager_ran_since", [False, True])
def test_installing_again_repairs_what_the_first_release_did(managed, manager_ran_since):
    managed.install_manager()
    hook = managed.project.path / managed.project.git("rev-parse", "--git-path", "hooks/pre-commit")
    hook.rename(f"{hook}.before-cco")
    shutil.copy(RELEASED_HOOK, hook)
    hook.chmod(0o755)
    if manager_ran_since:
        managed.install_manager()
    assert managed.diagnosis()["status"] == "warn"
    managed.cco("install").ok()
    managed.assert_both_run()
    assert not list(hook.parent.glob("*.before-cco"))


def test_doctor_leaves_partly_staged_work_alone(managed):
    managed.install_manager()
    managed.cco("install").ok()
    managed.project.stage({"src/a.py": "staged\n"})
    managed.project.write({"src/a.py": "not staged\n"})
    file = managed.project.path / "src/a.py"
    before = file.stat().st_mtime_ns, managed.project.git("diff", "--cached")
    assert managed.diagnosis()["status"] == "ok"
    assert (file.stat().st_mtime_ns, managed.project.git("diff", "--cached")) == before


@pytest.mark.parametrize(("name", "switch"), [("husky", "HUSKY"), ("lefthook", "LEFTHOOK")])
def test_doctor_sees_that_the_manager_is_switched_off(project, name, switch):
    managed = Managed(project, name)
    managed.install_manager()
    managed.cco("install").ok()
    project.sandbox.env[switch] = "0"
    assert "did not reach cco" in managed.diagnosis()["detail"]


def test_the_line_printed_for_a_users_own_lefthook_config_works(project):
    managed = Managed(project, "lefthook")
    own = "pre-commit:\n  commands:\n    mine: {run: 'true'}\n"
    project.write({"lefthook-local.yml": own})
    managed.install_manager()
    declined = managed.cco("install")
    assert declined.code == 2 and project.read("lefthook-local.yml") == own
    project.write({"lefthook-local.yml": f"{own}    {declined.stderr.rpartition('.yml: ')[2]}"})
    managed.assert_both_run()


@pytest.mark.parametrize("name", ["pre-commit", "prek"])
def test_an_earlier_hook_outlives_cco_and_then_the_framework(project, name):
    managed = Managed(project, name)
    project.sandbox.script(project.path / ".git/hooks/pre-commit", "echo the earlier hook ran")
    managed.cco("install").ok()
    managed.install_manager()
    assert "the earlier hook ran" in managed.commit(HONEST).ok().output


def test_a_new_git_that_wants_bare_repositories_named(project):
    project.start().git("config", "--global", "safe.bareRepository", "explicit")
    project.sandbox.env["PATH"] = f"{tool('git/bin')}:{project.sandbox.env['PATH']}"
    project.cco("install", "pre-receive", "--project-root", project.server.path).ok()
    assert "installed, and it starts" in project.server.cco("doctor").stdout
    project.commit(EDIT_AGENTS)
    assert "protected_path" in project.run("git", "push", "origin", "HEAD").output
    assert "protected_path" in project.cco("check").output
