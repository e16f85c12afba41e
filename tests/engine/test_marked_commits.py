"""Marked commits on people's branches, through real hooks and pushes."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST, policy
from support import assert_shows
from support.approvals import Key

BY_CLAUDE = "Change\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
AGENTS_SHELL = {"CLAUDE_CODE_CHILD_SESSION": "1"}
VERSION_2 = policy("version: 2\n")
AT_MERGE = "version: 2\nfindings: {protected_path: approve}\napprovals_at: merge\n"


@pytest.mark.parametrize(
    ("main", "refused"), [(VERSION_2, True), ({}, False)], ids=["version 2", "no policy"]
)
def test_the_commit_hook_sees_the_shell_and_the_author(project, main, refused):
    project.start(main, "fix").guard_commits()
    for options, env in [([], AGENTS_SHELL), (["--author=Cursor <cursoragent@cursor.com>"], {})]:
        project.stage({"AGENTS.md": f"{options}\n"})
        assert_shows(project.try_commit(*options, env=env), AGENTS, refused=refused)
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(env={"CLAUDECODE": "1"}))


def test_on_a_trusted_branch_the_commit_hook_defers_nothing_and_the_push_warns(project):
    project.start(policy(AT_MERGE), "fix").guard_commits()
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(env=AGENTS_SHELL), AGENTS, refused=False)
    project.switch("main")
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(env=AGENTS_SHELL), AGENTS)
    project.commit(message=BY_CLAUDE)
    project.check().expect(AGENTS, verdict="warn")
    assert_shows(project.push(actor="ana"), AGENTS, refused=False)


def test_the_fix_takes_out_the_agents_path_and_keeps_the_persons_commit(project):
    mine = project.start(VERSION_2, "fix").commit({".context/design.md": "Mine.\n"})
    project.commit({**EDIT_AGENTS, **HONEST}, BY_CLAUDE)
    verdict = project.check().expect(AGENTS)
    assert (verdict["agents"], "noreply@anthropic.com" in verdict["reason"]) == (["claude"], True)
    project.run("sh", "-c", verdict.finding["fix"].split("`")[1]).ok()
    project.check().expect()
    assert project.rev("HEAD~") == mine


def test_a_team_with_only_the_servers_hook(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy("version: 2\nfindings: {protected_path: approve}\n"), "fix")
    project.commit({"CLAUDE.md": "A person's own edit.\n"})
    project.commit(EDIT_AGENTS, BY_CLAUDE)
    assert_shows(project.push(actor="ana"), AGENTS)
    key.approve(project).ok()
    assert_shows(project.push(actor="ana"))
    project.switch("main")
    project.git("merge", "--squash", "fix")
    project.git("commit", "--no-edit")
    project.push(actor="ana").ok()


def test_marks_judge_nothing_while_the_policy_is_invalid(project):
    project.start(policy("version: 2\nmode: sometimes\n"), "main").commit(VERSION_2, BY_CLAUDE)
    assert_shows(project.push(actor="ana"))


@pytest.mark.parametrize(("main", "outcome"), [(VERSION_2, "error"), ({}, "skipped")])
def test_a_shallow_clone_hides_marks(project, main, outcome):
    project.start(main, "fix").commit(EDIT_AGENTS, BY_CLAUDE)
    project.commit(HONEST)
    project.publish("fix")
    shallow = project.server.clone("shallow", "--depth=1", "--no-single-branch", "--branch=fix")
    assert shallow.check()["verdict"] == outcome


def test_version_1_lets_an_agents_shell_commit_in_a_shallow_clone(project):
    project.start({}, "fix").commit(HONEST)
    project.publish("fix")
    shallow = project.server.clone("shallow", "--depth=1", "--no-single-branch", "--branch=fix")
    shallow.stage(EDIT_AGENTS)
    shallow.check("--staged", env=AGENTS_SHELL).expect(AGENTS, verdict="warn")


@pytest.mark.parametrize(("version", "outcome"), [(1, "skipped"), (2, "error")])
def test_an_invalid_policy_keeps_the_agents_of_its_version(project, version, outcome):
    project.start(policy(f"version: {version}\nmode: sometimes\n"), "worktree-agent-1").commit(VERSION_2)
    assert project.check()["verdict"] == outcome


def test_approve_does_not_blame_a_persons_own_commit(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy("version: 2\n"), "fix").commit(EDIT_AGENTS)
    project.commit({"CLAUDE.md": "x\n"}, BY_CLAUDE)
    assert "No approval lifts" not in key.approve(project).ok().output
    project.check().expect()
