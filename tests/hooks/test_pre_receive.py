"""The server's hook, through real pushes: what only a push can do."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST, TRUSTING
from support import APP, GUIDE, ROUTED, Repo, assert_shows

BOT = "claude[bot]"
PROTECTED_REF = ("protected_ref", None)


@pytest.mark.parametrize("refspec", ["HEAD:main", "HEAD:develop", "HEAD:refs/heads/release/2", ":develop"])
def test_only_people_change_trusted_branches(project, refspec):
    project.start(TRUSTING, "feature/x").publish("main:develop")
    project.commit(HONEST)
    assert_shows(project.push(refspec, actor=BOT), PROTECTED_REF)
    assert_shows(project.push(refspec, actor="ana"))


def test_only_people_move_and_delete_tags(project):
    project.start(branch="feature/x").publish("main:refs/tags/v1")
    project.commit(HONEST)
    project.git("tag", "-a", "-m", "One", "v1")
    for refspec in ("refs/tags/v1", ":refs/tags/v1"):
        assert_shows(project.push(refspec, actor=BOT), PROTECTED_REF)
        assert_shows(project.push(refspec, actor="ana"))


def test_a_person_may_tag_a_blob(project):
    project.start().git("tag", "readme", "HEAD:README.md")
    assert_shows(project.push("refs/tags/readme", actor="ana"))


def test_an_agent_may_delete_its_branch(project):
    project.start().commit(EDIT_AGENTS)
    project.publish("HEAD")
    assert_shows(project.push(":agent/work", actor=BOT))


def test_a_forges_own_refs_are_ignored(project):
    project.start().commit(EDIT_AGENTS)
    assert_shows(project.push("HEAD:refs/pull/1/head", "HEAD:refs/merge-requests/1/head", actor=BOT))
    assert_shows(project.push("HEAD:refs/heads/pull/1/head", actor=BOT), AGENTS)


def test_one_bad_ref_refuses_the_push_and_is_named(project):
    project.start().commit(HONEST)
    project.switch("-c", "agent/bad")
    project.commit(EDIT_AGENTS)
    pushed = project.push("agent/work", "agent/bad")
    assert_shows(pushed, AGENTS)
    assert any(line.startswith("remote:") and "agent/bad" in line for line in pushed.stderr.splitlines())
    assert project.server.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert_shows(project.push("agent/work"))


def test_a_commit_shared_with_a_persons_branch_in_the_same_push_is_judged(project):
    project.start().commit(EDIT_AGENTS)
    project.commit({"AGENTS.md": APP["AGENTS.md"]})
    assert_shows(project.push("HEAD:refs/heads/a-feature", "HEAD"), AGENTS)


def test_a_persons_update_of_main_in_the_same_push_counts(project):
    project.start(branch="main").commit(EDIT_AGENTS)
    project.switch("-c", "agent/work")
    project.commit(HONEST)
    assert_shows(project.push("agent/work", actor="ana"), AGENTS)
    assert "protected_ref" in project.push("agent/work", "main", actor=BOT).output
    assert_shows(project.push("agent/work", "main", actor="ana"))


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
@pytest.mark.parametrize(("task", "findings"), [("T5", [("human_gate_required", None)]), ("T1", [])])
def test_merging_an_agents_branch_judges_it_at_the_merge_stage(project, how, task, findings):
    project.start(ROUTED, f"agent/{task}").commit(HONEST)
    assert_shows(project.push())
    project.switch("main")
    project.git("merge", how, f"agent/{task}")
    assert_shows(project.push(actor="ana"), *findings)


def test_an_agents_branch_pushed_together_with_its_merge_is_judged(project):
    project.start().commit(EDIT_AGENTS)
    project.switch("main")
    project.git("merge", "--no-ff", "agent/work")
    assert_shows(project.push("main", "agent/work", actor="ana"), AGENTS)


def test_an_unmerged_agent_branch_does_not_hold_up_main(project):
    project.start().commit(EDIT_AGENTS)
    project.publish("HEAD")
    project.switch("main")
    project.commit({".context/new.md": "x\n"})
    assert_shows(project.push(actor="ana"))


def test_an_empty_server_applies_the_built_in_rules(project, sandbox):
    project.start()
    empty = Repo.create(sandbox, "empty.git", "--bare")
    empty.cco("install", "pre-receive").ok()
    refused = project.run("git", "push", empty.path, "agent/work")
    assert refused.code == 1 and "protected_path" in refused.output
    assert_shows(project.run("git", "push", empty.path, "main"))
    assert_shows(project.run("git", "push", empty.path, "agent/work"))


def test_the_servers_head_names_the_default_branch(project):
    project.start().git("branch", "trunk")
    project.advance({".cco.yaml": "protected: [src/]\n"}, "trunk")
    project.server.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    project.commit(HONEST)
    assert_shows(project.push(), ("protected_path", "src/price.py"))


def test_a_trial_merge_writes_nothing_to_the_object_store(project):
    project.start().commit({"docs/guide.md": GUIDE + "One more.\n"})
    project.advance({"docs/guide.md": "Preface.\n" + GUIDE})
    assert_shows(project.push())
    assert project.server.git("fsck", "--unreachable", "--no-progress") == ""
