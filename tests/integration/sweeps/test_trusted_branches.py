"""A trusted branch is judged like any other, and nobody is locked out of it."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST, policy
from support import ROUTED, Repo, assert_shows
from support.approvals import EDIT_GATED, GATED, Key

BY_CLAUDE = "Change\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
MERGE_BUTTON = {"GITHUB_VIA": "pull request merge button"}
TEST = "def test_total():\n    assert total() == 4\n"


def test_a_marked_commit_cannot_switch_the_policy_off(project):
    project.start(branch="main").commit({**EDIT_AGENTS, **policy("mode: warn\n")}, BY_CLAUDE)
    expected = (AGENTS, ("human_gate_required", ".cco.yaml"))
    project.check().expect(*expected)
    refused = project.push(actor="ana")
    assert_shows(refused, *expected)
    assert "policy change alone, as their own" in refused.output
    project.commit({"AGENTS.md": "Run the tests.\n"}, "My own", "--amend")
    assert_shows(project.push(actor="ana"))


def test_nothing_waits_for_a_merge_and_a_person_approves_there(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy("approvals_at: merge\n"), "main").commit(EDIT_GATED, BY_CLAUDE)
    project.commit(EDIT_AGENTS)  # the person's own
    assert_shows(project.push(actor="ana"), GATED)
    key.approve(project).ok()
    assert_shows(project.push(actor="ana"))


def test_a_new_trusted_branch_is_compared_with_where_it_left(project):
    project.start({**policy("trusted_branches: [release/]\n"), "tests/test_a.py": TEST}, "release/1")
    project.advance({"tests/test_a.py": TEST + TEST.replace("total", "tax")})
    project.commit({"tests/test_a.py": f"import cart\n{TEST}", **EDIT_AGENTS}, BY_CLAUDE)
    assert_shows(project.push(actor="ana"), AGENTS)


def test_a_marked_commit_is_found_below_many_others(project):
    project.start(branch="main").commit(EDIT_AGENTS, BY_CLAUDE)
    empty = "commit refs/heads/main\ncommitter T <t@example.org> 1700000000 +0000\ndata 1\nx\n"
    project.git("fast-import", "--quiet", stdin=f"{empty}from refs/heads/main^0\n{empty * 1000}")
    assert_shows(project.push(actor="ana"), AGENTS)


@pytest.mark.parametrize(
    ("env", "refused"),
    [
        (MERGE_BUTTON, False),
        ({"GITHUB_VIA": "pull request merge api"}, False),
        ({"GITHUB_VIA": "merge"}, False),
        ({"GITEA_PUSH_TRIGGER": "pr-merge-to-base"}, False),
        ({"GL_PROTOCOL": "web"}, False),
        ({"GITHUB_VIA": "git repo contents api", "GITEA_PUSH_TRIGGER": "web", "GL_PROTOCOL": "ssh"}, True),
    ],
)
def test_marks_only_warn_in_a_forges_own_merge(project, env, refused):
    project.start(branch="main").commit(EDIT_AGENTS, BY_CLAUDE)
    assert_shows(project.push(actor="ana", env=env), AGENTS, refused=refused)


def test_a_forges_own_merge_spares_nothing_but_marks(project):
    project.start(policy("approvals_at: merge\n")).commit(EDIT_GATED, BY_CLAUDE)
    project.publish("HEAD")
    assert_shows(project.push("HEAD:main", actor="ana", env=MERGE_BUTTON), GATED)
    assert_shows(project.push("HEAD:main", actor="Copilot", env=MERGE_BUTTON), ("protected_ref", None))
    project.switch("main")
    project.commit(policy("mode: sometimes\n"), BY_CLAUDE)
    assert_shows(project.push(actor="ana", env=MERGE_BUTTON), ("policy_invalid", ".cco.yaml"))


def test_a_mirror_is_spared_on_every_branch(project):
    project.start(branch="fix").commit(EDIT_GATED, BY_CLAUDE)
    project.switch("main")
    project.commit(EDIT_AGENTS, BY_CLAUDE)
    project.server.git("config", "--add", "cco.mirrorActors", "sync, Upstream")
    project.server.git("config", "--add", "cco.mirrorActors", "other")
    assert_shows(project.push("main", actor="ana"), AGENTS)
    assert_shows(project.push("main", "fix", actor="upstream"), AGENTS, GATED, refused=False)


@pytest.mark.parametrize("default", ["main", "trunk"])
def test_a_first_push_lands_with_all_its_branches(project, sandbox, default):
    project.start(branch="main").commit(EDIT_AGENTS, BY_CLAUDE)
    project.git("branch", "-M", default)
    for branch in ("fix", "claude/fix"):
        project.switch("-c", branch, default)
        project.commit(EDIT_GATED, BY_CLAUDE)
    empty = Repo.create(sandbox, "empty.git", "--bare")
    empty.cco("install", "pre-receive").ok()
    assert "first push" in project.run("git", "push", "--all", empty.path).ok().output
    empty.git("symbolic-ref", "HEAD", f"refs/heads/{default}")
    assert_shows(project.run("git", "push", empty.path, f"fix:{default}"), GATED)


def approved_branches(project, key, settings=None):
    project.start({**(settings or {}), **key.policy()}, "main")
    for branch, path in (("one", "CLAUDE.md"), ("two", "GEMINI.md")):
        project.switch("-c", branch, "main")
        project.commit({f"{branch}/CODEOWNERS": "A person's own edit.\n"})
        project.commit({path: "x\n", f"src/{branch}.py": ""}, BY_CLAUDE)
        key.approve(project).ok()
    project.switch("main")


@pytest.mark.parametrize(
    ("settings", "script"),
    [
        ({}, "git merge --no-ff one && git merge --no-ff two"),
        (ROUTED, "git merge one two"),
        ({}, "git rebase one two && git switch main && git merge two"),
        (
            {},
            "touch CODEOWNERS && git add . && git commit -m Mine && git rebase main one && git switch main && git merge one",
        ),
        ({}, "for b in one two; do git merge --squash $b && git commit --no-edit; done"),
        ({}, "git switch -c both && git merge one two"),
    ],
    ids=["merges", "routes", "rebase", "over my own edit", "squashes", "another branch"],
)
def test_branches_that_were_approved_one_by_one_land_together(project, sandbox, settings, script):
    approved_branches(project, Key(sandbox), settings)
    project.run("sh", "-c", script).ok()
    assert_shows(project.push(actor="ana"))


def test_those_approvals_cover_nothing_more(project, sandbox):
    approved_branches(project, Key(sandbox))
    project.git("merge", "one", "two")
    project.commit({"CLAUDE.md": "More.\n"}, BY_CLAUDE)
    project.check().expect(GATED, ("human_gate_required", "GEMINI.md"))
    project.commit({"CLAUDE.md": "x\n"}, BY_CLAUDE)  # as approved, but the history now holds more
    project.check().expect(GATED, ("human_gate_required", "GEMINI.md"))


def test_an_approval_on_main_covers_the_agents_branches_that_it_takes_in(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy("approvals_at: merge\n"), "main")
    for branch, path in (("agent/one", "CLAUDE.md"), ("agent/two", "GEMINI.md")):
        project.switch("-c", branch, "main")
        project.commit({path: "x\n"})
    project.publish("agent/one", "agent/two")
    project.switch("main")
    project.git("merge", "--no-ff", "agent/one", "agent/two")
    assert_shows(project.push(actor="ana"), GATED, ("human_gate_required", "GEMINI.md"))
    key.approve(project).ok()
    assert_shows(project.push(actor="ana"))


def test_merging_an_agents_branch_hides_no_marked_commit_below_it(project):
    project.start(branch="main").commit(EDIT_AGENTS, BY_CLAUDE)
    project.switch("-c", "agent/work")
    project.commit(HONEST)
    project.publish("HEAD")
    project.switch("main")
    project.git("merge", "--no-ff", "agent/work")
    assert_shows(project.push(actor="ana"), AGENTS)


def test_a_merge_on_a_copy_that_was_behind_is_judged_by_todays_policy(project):
    project.start(policy("mode: warn\n"), "main")
    behind = project.rev()
    project.commit(policy("mode: enforce\n"))
    project.switch("-c", "agent/work")
    project.publish("main")
    project.commit(EDIT_AGENTS)
    project.publish("HEAD")
    project.switch("-C", "main", behind)
    project.git("merge", "--no-ff", "agent/work")
    assert_shows(project.push(actor="ana"), AGENTS)


@pytest.mark.parametrize(("message", "refused"), [(BY_CLAUDE, True), ("My own", False)])
def test_only_a_persons_commit_sets_the_policy_for_the_merges_after_it(project, message, refused):
    project.start(policy("history: net\n")).commit(EDIT_AGENTS)
    project.publish("HEAD")
    project.switch("main")
    project.commit(policy("mode: warn\n"), message)
    project.git("merge", "--no-ff", "agent/work")
    project.commit(policy("history: net\n"), message)
    assert_shows(project.push(actor="ana"), AGENTS, refused=refused)


@pytest.mark.parametrize("afterwards", ["moves", "is never pushed"])
@pytest.mark.parametrize(("branch", "findings"), [("agent/work", [GATED]), ("ana/work", [])])
def test_a_merge_names_the_branch_that_it_takes_in(project, sandbox, branch, findings, afterwards):
    key = Key(sandbox)
    project.start(key.policy("approvals_at: merge\n"), branch).commit(EDIT_GATED)
    project.switch("main")
    project.commit(EDIT_AGENTS)  # the person's own
    project.git("merge", "--quiet", "--no-edit", branch)
    if afterwards == "moves":
        project.switch(branch)
        project.commit(HONEST)
        project.publish("HEAD")
        project.switch("main")
    assert list(project.check().found) == findings
    assert_shows(project.push(actor="ana"), *findings)
    if findings:
        key.approve(project).ok()
        assert_shows(project.push(actor="ana"))


TWO_TESTS = TEST + TEST.replace("total", "tax")


@pytest.mark.parametrize("remover", ["person", "agent"])
def test_a_finding_in_a_shared_file_is_its_authors(project, remover):
    added = TEST.replace("total", "fee")
    messages = ["Mine", BY_CLAUDE] if remover == "agent" else [BY_CLAUDE, "Mine"]
    project.start({"tests/test_a.py": TWO_TESTS}, "main").commit(
        {"tests/test_a.py": TWO_TESTS + added}, messages[0]
    )
    project.commit({"tests/test_a.py": TEST + added}, messages[1])
    assert_shows(
        project.push(actor="ana"), *([("test_removed", "tests/test_a.py")] if remover == "agent" else [])
    )


def test_approve_asks_nothing_of_a_persons_own_commits(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy(), "main").commit(EDIT_AGENTS)
    assert "Nothing committed or staged needs an approval" in key.approve(project).ok().output
    project.commit(EDIT_GATED, BY_CLAUDE)
    assert "No approval lifts" not in key.approve(project).ok().output
