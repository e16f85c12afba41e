"""`cco install` and `cco uninstall`."""

import json
import os
import shutil
from pathlib import Path

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import CCO, Executable, assert_shows
from support.sandbox import GIT

SCRIPTS = Path(__file__).parents[3] / "hooks"


def contents(folder):
    return {path: (path.stat().st_mode, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


class Site:
    """Where one of the two hooks lives, and how to set it off."""

    def __init__(self, project, name):
        self.project, self.name = project, name
        self.repo = project if name == "pre-commit" else project.server
        self.folder = self.repo.path / self.repo.git("rev-parse", "--git-path", "hooks")
        self.hook = self.folder / name

    def cco(self, command, *args):
        return self.repo.cco(command, self.name, *args)

    def submit(self, files, env=None):
        if self.name == "pre-commit":
            self.project.stage(files)
            return self.project.try_commit(env=env)
        self.project.commit(files)
        return self.project.run("git", "push", "origin", "HEAD", env=env)


@pytest.fixture(params=["pre-commit", "pre-receive"])
def site(request, project):
    return Site(project.start(), request.param)


def test_installing_twice_changes_nothing_and_uninstalling_removes_the_hook(site):
    assert isinstance(json.loads(site.cco("install", "--json").ok().stdout), dict)
    installed = contents(site.folder)
    site.cco("install").ok()
    assert contents(site.folder) == installed
    site.cco("uninstall").ok()
    assert contents(site.folder) == {}
    assert_shows(site.submit(EDIT_AGENTS))


def test_an_existing_hook_still_runs_and_comes_back(site, sandbox):
    log = sandbox.root / "log"
    sandbox.script(site.hook, f"echo ran >> '{log}'")
    original = contents(site.folder)
    site.cco("install").ok()
    site.cco("install").ok()
    assert_shows(site.submit(HONEST))
    assert log.read_text() == "ran\n"
    assert_shows(site.submit(EDIT_AGENTS), AGENTS)
    site.cco("uninstall").ok()
    assert contents(site.folder) == original


def test_an_existing_hook_can_still_refuse(site, sandbox):
    sandbox.script(site.hook, "echo closed for the weekend >&2; exit 1")
    site.cco("install").ok()
    refused = site.submit(HONEST)
    assert refused.code == 1 and "closed for the weekend" in refused.output


def test_an_existing_hook_that_is_a_link_is_not_written_through(site, sandbox):
    target = sandbox.script("team/hook", "echo the team hook ran >&2")
    original = target.read_text()
    site.folder.mkdir()
    site.hook.symlink_to(os.path.relpath(target, site.folder))
    site.cco("install").ok()
    assert "the team hook ran" in site.submit(HONEST).ok().output
    site.cco("uninstall").ok()
    assert site.hook.is_symlink() and site.hook.read_text() == original


def test_uninstalling_leaves_someone_elses_hook_alone(site, sandbox):
    sandbox.script(site.hook, "exit 0")
    original = contents(site.folder)
    site.cco("uninstall")
    assert contents(site.folder) == original


def test_a_shared_hooks_path_is_left_alone(site, sandbox):
    shared = sandbox.folder("shared-hooks")
    site.repo.git("config", "--global", "core.hooksPath", shared)
    result = site.cco("install")
    assert result.code == 2 and f"hook {site.name}" in result.output
    assert contents(shared) == contents(site.folder) == {}


def test_the_hook_needs_no_path_to_cco(site):
    site.cco("install").ok()
    bare = {"PATH": f"{GIT.parent}:{os.defpath}", "LANG": None}
    assert_shows(site.submit({"café.md": "x\n"}, bare))
    assert_shows(site.submit(EDIT_AGENTS, bare), AGENTS)


def test_a_hook_that_cannot_start_cco_refuses(site, sandbox):
    site.cco("install").ok()
    script = site.hook.read_text()
    assert str(CCO.parent) in script
    site.hook.write_text(script.replace(str(CCO.parent), str(sandbox.root / "removed")))
    tools = sandbox.folder("tools")
    for name in ("git", "sh", "cat", "dirname", "mktemp", "rm"):
        (tools / name).symlink_to(shutil.which(name))
    refused = site.submit(HONEST, {"PATH": tools})
    assert refused.code == 1 and "cco" in refused.output


def test_files_in_the_work_tree_cannot_stand_in_for_the_gate(project):
    project.start().guard_commits()
    passing = "raise SystemExit(0)\n"
    project.stage({**EDIT_AGENTS, "cco_action/__init__.py": passing, "yaml.py": passing, "json.py": passing})
    assert_shows(project.try_commit(), AGENTS)


def test_an_existing_server_hook_gets_the_same_input(project, sandbox):
    log = sandbox.root / "input"
    project.start()
    sandbox.script(project.server.path / "hooks/pre-receive", f"cat > '{log}'")
    head = project.commit(HONEST)
    assert_shows(project.push("HEAD:refs/heads/agent/a", "HEAD:refs/heads/agent/b"))
    assert log.read_text() == "".join(f"{'0' * 40} {head} refs/heads/agent/{name}\n" for name in "ab")


def test_a_server_with_a_hook_folder_gets_the_hook_there(project, sandbox):
    hooks = project.start().server.path / "hooks"
    (hooks / "pre-receive.d").mkdir(parents=True)
    run_each = 'refs=$(cat)\nfor hook in "$0".d/*; do echo "$refs" | "$hook" || exit 1; done'
    dispatcher = sandbox.script(hooks / "pre-receive", run_each)
    original = contents(hooks)
    project.commit(EDIT_AGENTS)
    assert_shows(project.push(), AGENTS)
    assert contents(hooks)[dispatcher] == original[dispatcher]
    project.server.cco("uninstall", "pre-receive").ok()
    assert contents(hooks) == original


def test_installing_outside_a_repository_is_an_error(sandbox):
    result = sandbox.cco("install", "pre-commit", "--json")
    assert result.code == 2
    assert "repository" in json.loads(result.stdout)["error"]["message"]


def test_a_script_works_when_copied_by_hand_and_installing_changes_one_line(site):
    site.folder.mkdir()
    shutil.copy(SCRIPTS / site.name, site.hook)
    assert_shows(site.submit(HONEST))
    assert_shows(site.submit(EDIT_AGENTS), AGENTS)
    copied = site.hook.read_text().splitlines()
    site.cco("install").ok()
    assert list(contents(site.folder)) == [site.hook]
    assert set(copied) - set(site.hook.read_text().splitlines()) == {'start_cco() { cco "$@"; }'}


def test_a_hook_that_reads_its_own_name_is_not_renamed(site, sandbox):
    sandbox.script(site.hook, 'echo "job: $(basename "$0")" >&2')
    original = contents(site.folder)
    declined = site.cco("install")
    assert declined.code == 2 and contents(site.folder) == original
    site.hook.write_text(site.hook.read_text() + declined.stderr.rpartition(f"{site.hook}: ")[2])
    refused = site.submit(EDIT_AGENTS)
    assert_shows(refused, AGENTS)
    assert f"job: {site.name}" in refused.output and "before-cco" not in refused.output


@pytest.fixture
def githooks(project):
    project.start({".githooks/pre-commit": Executable("#!/bin/sh\necho the team hook ran\nexit 0\n")})
    project.git("config", "core.hooksPath", ".githooks")
    return project


def test_a_tracked_hook_gets_one_portable_line_and_loses_it_again(githooks):
    githooks.cco("install", "pre-commit").ok()
    assert githooks.git("status", "--porcelain").split() == ["M", ".githooks/pre-commit"]
    assert str(CCO.parent) not in githooks.read(".githooks/pre-commit")
    githooks.write(EDIT_AGENTS)
    assert_shows(githooks.try_commit("AGENTS.md"), AGENTS)
    githooks.cco("uninstall", "pre-commit").ok()
    assert githooks.git("status", "--porcelain", ".githooks") == ""


def test_a_tracked_copy_of_the_script_stays_as_it_is_if_it_finds_cco(project):
    project.start({".githooks/pre-commit": Executable((SCRIPTS / "pre-commit").read_text())})
    project.git("config", "core.hooksPath", ".githooks")
    project.cco("install", "pre-commit").ok()
    assert project.git("status", "--porcelain") == ""
    project.write(
        {".githooks/pre-commit": Executable(project.read(".githooks/pre-commit").replace("{ cco", "{ gone"))}
    )
    declined = project.cco("install", "pre-commit")
    assert declined.code == 2 and "cannot start cco" in declined.stderr


@pytest.mark.parametrize("hook", [Executable("#!/usr/bin/env python3\n"), "#!/bin/sh\n# switched off\n"])
def test_a_tracked_hook_that_cannot_take_the_line_is_left_alone(project, hook):
    project.start({".githooks/pre-commit": hook}).git("config", "core.hooksPath", ".githooks")
    assert project.cco("install", "pre-commit").code == 2
    assert project.git("status", "--porcelain") == ""


def test_the_probe_lets_no_commit_through(project):
    project.start().stage(HONEST)
    assert project.cco("hook", "pre-commit", env={"CCO_HOOK_PROBE": "1"}).code == 2


def test_a_bare_repository_opens_when_git_wants_it_named(project):
    project.start().git("config", "--global", "safe.bareRepository", "explicit")
    project.cco("install", "pre-receive", "--project-root", project.server.path).ok()
    assert project.server.cco("uninstall", "pre-receive").ok().stdout.startswith("cco: removed")


def test_a_bare_repository_that_came_with_a_clone_stays_shut(project):
    project.start({"inner/HEAD": "ref: refs/heads/main\n", "inner/objects/a": "", "inner/refs/a": ""})
    project.git("config", "--global", "safe.bareRepository", "explicit")
    refused = project.cco("install", "pre-receive", "--project-root", "inner")
    assert refused.code == 2 and "committed inside another" in refused.stderr


def test_github_enterprise_server_gets_the_refusal_on_stdout(project):
    head = project.start().commit(EDIT_AGENTS)
    project.publish("HEAD:refs/heads/parked")
    update = f"{'0' * 40} {head} refs/heads/agent/a\n"
    refused = project.server.cco("hook", "pre-receive", stdin=update, env={"GITHUB_USER_LOGIN": "ana"})
    assert (refused.code, refused.stderr) == (1, "") and "AGENTS.md" in refused.stdout
