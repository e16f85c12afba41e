"""When cco cannot judge, it exits 2 and names the cause: never a pass, never a traceback."""

import json

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import APP, GUIDE, GitShim, Link, Repo


def test_not_a_repository(sandbox):
    Repo(sandbox, sandbox.home).check().expect_error("repository")
    Repo(sandbox, sandbox.home).check("--project-root", "absent").expect_error("absent")
    assert sandbox.cco("check").code == 2


@pytest.mark.parametrize("option", ["--base", "--head", "--policy-ref"])
def test_an_unknown_ref(project, option):
    project.start().commit(HONEST)
    project.check(option, "no-such-ref").expect_error("no-such-ref")
    project.check(f"{option}=--output=written").expect_error()
    project.check(option, "HEAD:README.md").expect_error()
    assert project.git("status", "--short") == ""


def test_a_configured_policy_ref_that_is_missing(project):
    project.start().commit(HONEST)
    project.git("config", "cco.policyRef", "trunk")
    project.check().expect_error("trunk")
    project.server.git("config", "cco.policyRef", "trunk")
    pushed = project.push()
    assert pushed.code == 1 and "trunk" in pushed.output


def test_no_default_branch(sandbox):
    repo = Repo.create(sandbox, "alone", "-b", "trunk")
    repo.commit({".cco.yaml": "protected: [src/]\n"})
    repo.switch("-c", "agent/work")
    repo.commit(HONEST)
    repo.check().expect_error("policy")


@pytest.mark.parametrize(
    "args",
    [
        ["check", "--no-such-option"],
        ["check", "--stage", "later"],
        ["check", "--staged", "--head", "HEAD"],
        ["install", "post-merge"],
        ["no-such-command"],
    ],
    ids=" ".join,
)
def test_bad_usage_is_one_json_object(project, args):
    result = project.start().cco(*args, "--json")
    assert result.code == 2
    assert json.loads(result.stdout)["error"]["message"]


def test_shallow_history_says_how_to_deepen_it(project):
    project.start().commit(EDIT_AGENTS)
    project.commit({"AGENTS.md": APP["AGENTS.md"]})
    project.publish("HEAD")
    shallow = project.server.clone("shallow", "--depth=1", "--no-single-branch", "--branch=agent/work")
    shallow.check().expect_error("shallow", "fetch")
    shallow.git("fetch", "--unshallow")
    shallow.check().expect(AGENTS)


def test_a_shallow_clone_that_holds_the_whole_change_is_judged(project):
    project.start().advance({"README.md": "x\n"})
    project.publish("main")
    shallow = project.server.clone("shallow", "--depth=1")
    shallow.switch("-c", "agent/work")
    shallow.commit(HONEST)
    shallow.check().expect()


@pytest.mark.parametrize("name", ["main:.cco.yaml", "HEAD~1", "HEAD~1^{tree}", "HEAD:link"])
def test_a_missing_object(project, name):
    project.start({".cco.yaml": "protected: [deploy/]\n"}).commit(HONEST)
    project.commit({"link": Link("docs")})
    lost = project.rev(name)
    (project.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    project.check().expect_error()


@pytest.mark.parametrize(
    "line", ["nonsense", f"{'0' * 40} {'f' * 40} refs/heads/agent/x", "a b refs/heads/c"]
)
def test_malformed_input_to_the_server_hook(project, line):
    result = project.start().server.cco("hook", "pre-receive", stdin=f"{line}\n")
    assert result.code == 2 and result.output


def test_no_git(project, sandbox):
    project.start().check(env={"PATH": sandbox.folder("empty")}).expect_error("git")


def test_a_git_that_is_too_old(project, sandbox):
    project.start().commit({"docs/guide.md": GUIDE + "One more.\n"})
    project.advance({"docs/guide.md": None, "manual/guide.md": GUIDE})  # so that a trial merge is needed
    old = """\
for word; do case $word in
  version | --version) echo 'git version 2.34.1'; exit ;;
  merge-tree) echo 'usage: git merge-tree <base-tree> <branch1> <branch2>' >&2; exit 129 ;;
esac; done"""
    project.check(env=GitShim(sandbox).env(old)).expect_error("2.38")
