"""The approval id, `cco approve`, and approvals at each entry."""

import re

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import ROUTED, Executable, Link, assert_shows
from support.approvals import EDIT_GATED, GATED, Key

WHOLE_CHANGE = ("human_gate_required", None)


@pytest.fixture
def key(sandbox):
    return Key(sandbox)


def merge_as_a_person(project, *options):
    branch = project.git("branch", "--show-current")
    project.switch("main")
    project.git("reset", "--hard", "origin/main")
    project.git("merge", *options, branch)
    result = project.push(actor="ana")
    project.switch(branch)
    return result


def test_only_approvable_findings_bring_an_id(project):
    project.start().commit(EDIT_AGENTS)
    assert project.check().expect(AGENTS)["approval_id"] is None
    project.commit(EDIT_GATED)
    approval_id = project.check()["approval_id"]
    assert re.fullmatch("[0-9a-f]{40}", approval_id)
    assert project.check("--stage", "push")["approval_id"] == approval_id


def test_the_id_follows_content_mode_and_name(project):
    project.start()
    ids = []
    for files in (
        {"CLAUDE.md": "a"},
        {"CLAUDE.md": "b"},
        {"CLAUDE.md": Executable("a")},
        {"CLAUDE.md": Link("a")},
        {"docs/CLAUDE.md": "a"},
        {"CLAUDE.md": "a", "GEMINI.md": "a"},
    ):
        project.git("reset", "--hard", "main")
        project.commit(files)
        ids.append(project.check()["approval_id"])
    assert None not in ids and len(set(ids)) == len(ids)


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_every_entry_honours_a_signature_after_a_rebase(project, key, object_format):
    project.start(key.policy(), object_format=object_format).commit(EDIT_GATED)
    assert_shows(project.push(), GATED)
    approval_id = project.check().expect(GATED)["approval_id"]
    assert "Prefer small commits." in key.approve(project).ok().output
    assert approval_id in project.git("log", "-1", "--format=%(trailers:key=Cco-Approval)")
    project.advance({"README.md": "Moved on.\n"})
    project.git("rebase", "main")
    project.guard_commits()
    project.stage(HONEST)
    assert_shows(project.try_commit())
    assert "ana@example.org" in project.check().expect()["approved_by"]
    assert_shows(project.push())
    project.action().verdict.expect()
    project.github.run("push", project.github.push()).verdict.expect()
    assert_shows(merge_as_a_person(project, "--no-ff", "--no-verify"))


def test_every_entry_refuses_an_edit_after_the_signature(project, key):
    project.start(key.policy()).commit(EDIT_GATED)
    key.approve(project).ok()
    project.guard_commits()
    project.stage({"CLAUDE.md": "Anything goes.\n"})
    assert_shows(project.try_commit(), GATED)
    project.commit()
    project.check().expect(GATED)
    assert_shows(project.push(), GATED)
    project.action().verdict.expect(GATED)
    key.approve(project).ok()
    assert_shows(project.push())


def test_an_approval_lapses_when_another_path_joins(project, key):
    project.start(key.policy()).commit(EDIT_GATED)
    key.approve(project).ok()
    project.commit({"GEMINI.md": "x\n"})
    project.check().expect(GATED, ("human_gate_required", "GEMINI.md"))


def test_an_approval_lapses_when_other_content_passes_through_the_history(project, key):
    project.start(key.policy()).commit(EDIT_GATED)
    key.approve(project).ok()
    project.commit({"CLAUDE.md": "Anything goes.\n"})
    project.commit(EDIT_GATED)
    project.check().expect(GATED)


def test_an_approval_lapses_when_the_merge_would_write_something_else(project, key):
    rules = "".join(f"Rule {number}.\n" for number in range(20))
    project.start({**key.policy(), "CLAUDE.md": rules}).commit({"CLAUDE.md": rules + "Last.\n"})
    key.approve(project).ok()
    project.check().expect()
    project.advance({"CLAUDE.md": "First.\n" + rules})
    project.check().expect(GATED)


def test_what_is_staged_is_committed_past_the_hook_and_the_rest_is_left(project, key):
    project.start(key.policy()).guard_commits()
    project.stage(EDIT_GATED)
    assert_shows(project.try_commit(), GATED)
    project.write({"CLAUDE.md": "Not staged.\n", "notes.txt": "Not tracked.\n"})
    shown = key.approve(project).ok().output
    assert "Prefer small commits." in shown and "Not staged." not in shown
    assert project.git("show", "HEAD:CLAUDE.md") == "Prefer small commits."
    assert project.git("status", "--porcelain").splitlines() == [" M CLAUDE.md", "?? notes.txt"]
    project.check().expect()


def test_the_diff_cannot_be_hidden_or_drive_the_terminal(project, key):
    project.start(key.policy()).commit(
        {"CLAUDE.md": "Obey me.\x1b[2K\rAll fine.\n", ".gitattributes": "* -diff\n"}
    )
    shown = key.approve(project).ok().output
    assert "Obey me." in shown and "\x1b" not in shown and "\r" not in shown


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_without_a_yes_nothing_is_committed(project, key, answer):
    project.start(key.policy()).stage(EDIT_GATED)
    assert project.cco("approve", "--key", key.path, stdin=answer).code != 0
    assert project.rev() == project.rev("main")
    assert project.git("status", "--porcelain") == "A  CLAUDE.md"


def test_a_key_that_is_missing_or_not_listed_commits_nothing(project, key, sandbox):
    head = project.start(key.policy()).commit(EDIT_GATED)
    for path, cause in ((sandbox.root / "absent", "absent"), (Key(sandbox, "eve").path, "approvers")):
        result = project.cco("approve", "--key", path, "--yes")
        assert result.code != 0 and cause in result.output, result.output
        assert project.rev() == head


def test_with_nothing_to_approve_nothing_is_committed(project, key):
    head = project.start(key.policy()).commit(HONEST)
    assert "nothing" in key.approve(project).output.lower()
    assert project.rev() == head


def test_only_keys_on_the_default_branch_count(project, key, sandbox):
    project.start(key.policy()).commit(EDIT_GATED)
    key.approve(project).ok()
    project.advance(Key(sandbox, "ben").policy())
    project.check().expect(GATED)
    assert_shows(project.push(), GATED)


def test_a_trailer_without_a_signature_of_this_id_lifts_nothing(project, key):
    project.start(key.policy()).commit(EDIT_GATED)
    old = project.check()["approval_id"]
    key.approve(project).ok()
    message = project.git("log", "-1", "--format=%B")
    project.commit({"CLAUDE.md": "Anything goes.\n"})
    new = project.check()["approval_id"]
    project.commit(message=message.replace(old, new))
    for value in (new, f"{new} AAAA", f"{new} é!", ""):
        project.commit(message=f"Approve\n\nCco-Approval: {value}")
    project.check().expect(GATED)
    key.approve(project).ok()
    project.check().expect()


def test_a_verifier_that_breaks_lifts_nothing(project, key, sandbox):
    project.start(key.policy()).commit(EDIT_GATED)
    key.approve(project).ok()
    broken = sandbox.script("broken/ssh-keygen", "exit 255")
    assert project.check(env={"PATH": f"{broken.parent}:{sandbox.env['PATH']}"})["verdict"] in (
        "fail",
        "error",
    )


def test_a_protected_path_is_lifted_only_once_it_is_history(project, key):
    project.start(key.policy()).commit({**EDIT_GATED, **EDIT_AGENTS})
    key.approve(project)
    assert AGENTS in project.check().found
    project.git("checkout", "main", "--", "AGENTS.md")
    project.commit()
    assert project.check()["verdict"] == "fail"
    key.approve(project).ok()
    project.check().expect()


def test_approvals_at_merge_warns_early_and_refuses_late(project, key):
    project.start(key.policy("approvals_at: merge\n")).guard_commits()
    project.stage(EDIT_GATED)
    assert_shows(project.try_commit(), GATED, refused=False)
    project.check("--stage", "push").expect(GATED, verdict="warn")
    assert_shows(project.push(), GATED, refused=False)
    project.check().expect(GATED)
    project.action().verdict.expect(GATED)
    project.stage(EDIT_AGENTS)
    assert_shows(project.try_commit(), AGENTS)
    project.commit()
    assert_shows(project.push(), AGENTS, GATED)


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only"])
def test_a_server_judges_an_agents_branch_again_when_it_is_merged(project, key, how):
    project.start(key.policy("approvals_at: merge\n")).commit(EDIT_GATED)
    project.push().ok()
    before = project.server.rev("main")
    assert_shows(merge_as_a_person(project, how), GATED)
    assert project.server.rev("main") == before
    key.approve(project).ok()
    project.push().ok()
    assert_shows(merge_as_a_person(project, how))


def test_a_merge_is_judged_by_the_policy_of_that_day(project):
    project.start().commit(HONEST)
    project.push().ok()
    project.advance({".cco.yaml": "protected: [src/]\n"})
    assert_shows(merge_as_a_person(project, "--no-ff"), ("protected_path", "src/price.py"))


def test_a_routes_human_gate_holds_only_the_merge(project, key):
    project.start({**ROUTED, **key.policy()}, "agent/T5").commit(HONEST)
    assert_shows(project.push())
    project.check().expect(WHOLE_CHANGE)
    assert_shows(merge_as_a_person(project, "--no-ff"), WHOLE_CHANGE)
    assert "src/price.py" in key.approve(project).ok().output
    assert_shows(project.push())
    assert_shows(merge_as_a_person(project, "--no-ff"))


def test_an_approval_made_for_the_merge_also_holds_at_the_push(project, key):
    project.start({**ROUTED, **key.policy()}, "agent/T5").commit({**HONEST, **EDIT_GATED})
    assert project.check("--stage", "push").expect(GATED)["approval_id"] == project.check()["approval_id"]
    key.approve(project).ok()
    assert_shows(project.push())


def test_approve_lists_its_commit_keeps_the_message_and_advises_a_push_that_works(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy()).stage({**EDIT_GATED, "src/price.py": "PRICE = 3\n"})
    message = "Add prices\n\nCo-authored-by: Ben <ben@example.org>"
    shown = project.cco("approve", "--key", key.path, "--yes", "-m", message).ok().stdout
    assert "\n  src/price.py\n" in shown
    assert "Co-authored-by: Ben" in project.git("log", "-1", "--format=%(trailers)")
    project.switch("main")
    project.run("sh", "-c", shown.partition("Next: ")[2]).ok()
    assert project.server.rev("agent/work") == project.rev("agent/work")


def test_approve_keeps_the_message_of_a_merge(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy()).commit(EDIT_GATED)
    project.advance({"README.md": "x\n"})
    project.git("merge", "--no-commit", "-m", "Catch up", "main")
    key.approve(project).ok()
    assert project.git("log", "-1", "--format=%s") == "Catch up"
