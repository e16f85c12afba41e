"""Marked commits on people's branches, through real hooks and pushes."""

from scenarios import AGENTS, EDIT_AGENTS, HONEST, policy
from support import assert_shows
from support.approvals import Key

BY_CLAUDE = "Change\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
AGENTS_SHELL = {"CLAUDE_CODE_CHILD_SESSION": "1"}
AT_MERGE = "findings: {protected_path: approve}\napprovals_at: merge\n"


def test_the_commit_hook_sees_the_shell_and_the_author(project):
    project.start(branch="fix").guard_commits()
    for options, env in [([], AGENTS_SHELL), (["--author=Cursor <cursoragent@cursor.com>"], {})]:
        project.stage({"AGENTS.md": f"{options}\n"})
        assert_shows(project.try_commit(*options, env=env), AGENTS)
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(env={"CLAUDECODE": "1"}))


def test_on_a_trusted_branch_the_commit_hook_defers_nothing(project):
    project.start(policy(AT_MERGE), "fix").guard_commits()
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(env=AGENTS_SHELL), AGENTS, refused=False)
    project.switch("main")
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(env=AGENTS_SHELL), AGENTS)


def test_the_fix_takes_out_the_agents_path_and_keeps_the_persons_commit(project):
    mine = project.start(branch="fix").commit({".context/design.md": "Mine.\n"})
    project.commit({**EDIT_AGENTS, **HONEST}, BY_CLAUDE)
    verdict = project.check().expect(AGENTS)
    assert (verdict["agents"], "noreply@anthropic.com" in verdict["reason"]) == (["claude"], True)
    project.run("sh", "-c", verdict.finding["fix"].split("`")[1]).ok()
    project.check().expect()
    assert project.rev("HEAD~") == mine


def test_a_team_with_only_the_servers_hook(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy("findings: {protected_path: approve}\n"), "fix")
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
    project.start(policy("mode: sometimes\n"), "main").commit(policy("mode: enforce\n"), BY_CLAUDE)
    assert_shows(project.push(actor="ana"))


def test_a_shallow_clone_that_may_hide_marks_is_an_error(project):
    project.start(branch="fix").commit(EDIT_AGENTS, BY_CLAUDE)
    project.commit(HONEST)
    project.publish("fix")
    shallow = project.server.clone("shallow", "--depth=1", "--no-single-branch", "--branch=fix")
    assert shallow.check()["error"]["kind"] == "missing_history"


def test_approve_does_not_blame_a_persons_own_commit(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy(""), "fix").commit(EDIT_AGENTS)
    project.commit({"CLAUDE.md": "x\n"}, BY_CLAUDE)
    assert "No approval lifts" not in key.approve(project).ok().output
    project.check().expect()
