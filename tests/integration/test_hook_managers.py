"""`cco install pre-commit` beside the real husky, lefthook, pre-commit and prek, and with a new git."""

import json
import shutil
from pathlib import Path

import pytest
from rigs.machine import tool
from scenarios import EDIT_AGENTS, HONEST
from support import CCO, Executable, Link

LINT = {"lint": Executable('#!/bin/sh\necho ran >> "$HOME/lint.log"\n[ ! -e "$HOME/lint-fails" ]\n')}
PACKAGE = {"package.json": '{"scripts": {"prepare": "husky"}}\n'}
FRAMEWORK = {
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
    "  - {id: lint, name: lint, entry: ./lint, language: system, always_run: true}\n"
}
HUSKY_8_HOOK = Executable('#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n\n./lint\n')
LEFTHOOK = "pre-commit:\n  commands:\n    lint:\n      run: ./lint\n"
# The project's files, and the command that installs the manager's hooks.
MANAGERS = {
    "husky": ({**PACKAGE, ".husky/pre-commit": "exec ./lint\n"}, 'node "$HUSKIES/husky/bin.js"'),
    "husky-8": ({**PACKAGE, ".husky/pre-commit": HUSKY_8_HOOK}, 'node "$HUSKIES/husky8/lib/bin.js" install'),
    "lefthook": ({"lefthook.yml": LEFTHOOK}, "lefthook install"),
    "lefthook-toml": ({".lefthook.toml": '[pre-commit.commands.lint]\nrun = "./lint"\n'}, "lefthook install"),
    "pre-commit": (FRAMEWORK, "pre-commit install"),
    "prek": (FRAMEWORK, "prek install"),
}


class Managed:
    def __init__(self, project, name, files=None):
        usual_files, self.command = MANAGERS[name]
        self.project = project.start({**LINT, **(files or usual_files)})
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
        assert refused.code and refused.output.count("cco: refused") == 1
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


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("lefthook-local.yml", "pre-commit:\n  commands:\n    mine: {run: 'true'}\n    ", ""),
        ("lefthook-local.toml", "[pre-commit.commands]\n", ""),
        (".config/lefthook-local.json", '{"pre-commit": {"commands": {', "}}}"),
    ],
)
def test_the_line_printed_for_a_users_own_lefthook_config_works(project, name, before, after):
    managed = Managed(project, "lefthook")
    project.write({name: before + after})
    managed.install_manager()
    declined = managed.cco("install")
    assert declined.code == 2 and project.read(name) == before + after
    project.write({name: before + declined.stderr.rpartition(f"{name}: ")[2] + after})
    managed.cco("install").ok()
    managed.assert_both_run()


LINT_AS_SCRIPT = "pre-commit:\n  scripts:\n    lint: {runner: sh}\n"
LEFTHOOK_LAYOUTS = {
    "local-folder": {
        "lefthook.yml": "source_dir_local: mine\n" + LINT_AS_SCRIPT,
        "mine/pre-commit/lint": LINT["lint"],
    },
    "shared-folder": {
        ".lefthook.yaml": "source_dir: ci\n" + LINT_AS_SCRIPT,
        "ci/pre-commit/lint": LINT["lint"],
    },
    "absolute": {
        ".config/lefthook.toml": 'source_dir_local = "/mine"\n[pre-commit.commands.lint]\nrun = "./lint"\n'
    },
    "extends": {
        "lefthook.json": '{"extends": ["more.yml"]}',
        "more.yml": "source_dir_local: mine\n" + LEFTHOOK,
    },
}


@pytest.mark.parametrize("layout", LEFTHOOK_LAYOUTS)
def test_lefthook_may_keep_its_scripts_anywhere(project, layout):
    managed = Managed(project, "lefthook", LEFTHOOK_LAYOUTS[layout])
    managed.install_manager()
    managed.cco("install").ok()
    assert project.git("status", "--porcelain") == ""
    managed.assert_both_run()


def test_the_lefthook_job_outlasts_new_settings_and_sees_what_lefthook_does_not_count(project):
    managed = Managed(project, "lefthook")
    managed.install_manager()
    managed.cco("install").ok()
    project.write({"lefthook.yml": f"source_dir_local: moved\n{LEFTHOOK}  exclude: ['*.md']\n"})
    managed.assert_both_run()
    (project.path / "AGENTS.md").unlink()
    assert "protected_path" in managed.commit({"AGENTS.md": Link("README.md")}).output


@pytest.mark.parametrize("setting", ["skip: true", "exclude_tags: [cco]", "exclude: ['.*']"])
def test_installing_fails_while_lefthook_would_skip_the_job(project, setting):
    managed = Managed(project, "lefthook", {"lefthook.yml": f"{LEFTHOOK}  {setting}\n"})
    managed.install_manager()
    failed = managed.cco("install")
    assert failed.code == 2 and "did not reach cco" in failed.stderr
    assert managed.diagnosis()["status"] == "warn"
    project.write({"lefthook.yml": LEFTHOOK})
    managed.cco("install").ok()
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
