"""A floor at each entry, with real repositories, pushes and runs of the Action."""

import json
import os

import pytest
from support import Link, assert_shows
from support.approvals import Key

FLOOR = "protected: [infra/]\n"
INFRA, EDIT_INFRA = ("protected_path", "infra/main.tf"), {"infra/main.tf": "x\n"}
GATED = ("human_gate_required", "CLAUDE.md")


@pytest.fixture
def floor(sandbox):
    """The operator's file, which the account's git settings name."""
    file = sandbox.root / "floor.yaml"
    file.write_text(FLOOR)
    sandbox.run("git", "config", "--global", "cco.floor", file).ok()
    return file


def assert_each_entry_finds(project, floor, *findings, author="ana", verdict=None):
    project.check("--actor", author).expect(*findings, verdict=verdict)
    assert_shows(project.push(actor=author), *findings, refused=bool(findings))
    project.git("config", "--global", "--unset", "cco.floor")
    project.action(author=author, inputs={"floor": floor.read_text()}).verdict.expect(
        *findings, verdict=verdict
    )


@pytest.mark.parametrize(("own", "branch", "author", "message"), [
    ("agents: {branches: ['!agent/']}", "agent/work", "ana", "Change"),
    ("agents: {actors: ['!claude[bot]']}", "fix/login", "claude[bot]", "Change"),
    ("agents: {emails: ['!noreply@anthropic.com']}", "fix/login", "ana", "Change\n\nCo-authored-by: C <noreply@anthropic.com>"),
    ("agents: {branches: ['!agent/']}\ntrusted_branches: ['**']", "agent/work", "ana", "Change"),
])  # fmt: skip
def test_who_is_taken_off_the_agents_still_answers_to_the_floor_alone(
    project, floor, own, branch, author, message
):
    project.start({".cco.yaml": own}, branch).commit({"CLAUDE.md": "x\n"}, message)
    project.check("--actor", author).expect()
    project.commit(EDIT_INFRA, message)
    assert_each_entry_finds(project, floor, INFRA, author=author)


def test_the_floors_agents_answer_to_every_rule(project, floor):
    floor.write_text("agents: {marks: [by quill]}\n")
    project.start(branch="fix/login").commit({**EDIT_INFRA, "CLAUDE.md": "x\n"}, "Made by Quill")
    assert_each_entry_finds(project, floor, GATED)


def test_a_persons_change_passes(project, floor):
    project.start(branch="fix/login").commit(EDIT_INFRA)
    assert_each_entry_finds(project, floor, verdict="skipped")


def test_a_trusted_branch_vouches_only_to_the_repositorys_own_rules(project, floor):
    project.start({".cco.yaml": "trusted_branches: [develop]\n"}, "develop")
    project.commit({**EDIT_INFRA, "CLAUDE.md": "x\n"}, "Change\n\nCo-authored-by: Codex")
    project.publish("develop")
    project.action().verdict.expect(INFRA)

    project.switch("-c", "agent/work")
    project.commit({"src/b.py": "B = 1\n"})
    project.check().expect()  # it builds on develop, whose commits are not its work
    project.push().ok()

    floor.write_text("")
    project.switch("develop")
    project.action().verdict.expect(verdict="skipped")


def test_in_warn_mode_an_agents_push_to_main_still_meets_the_floor(project, floor):
    project.start({".cco.yaml": "mode: warn\n"}, "main").commit({"src/b.py": "B = 1\n"})
    project.push(actor="claude[bot]").ok()
    project.commit(EDIT_INFRA)
    pushed = project.push(actor="claude[bot]")
    assert pushed.code and "the floor" in pushed.stderr


@pytest.mark.parametrize("own", ["mode: warn\n", "agents: {actors: ['!claude[bot]']}\n"])
def test_an_agent_that_may_push_to_main_cannot_get_around_the_floor_there(project, floor, own):
    floor.write_text("human_gated: [infra/]\n")
    project.start({".cco.yaml": own + "approvals_at: merge\n"}, "main").commit(EDIT_INFRA)
    assert "human_gate_required" in project.push(actor="claude[bot]").stderr
    assert project.server.rev("main") != project.rev()
    project.push(actor="ana").ok()

    project.commit({".cco.yaml": own + "approvers: {logins: [quill]}\n"})
    assert_shows(project.push(actor="claude[bot]"), ("protected_ref", None), refused=True)
    project.git("reset", "--hard", "HEAD~2")
    assert "may not rewrite" in project.push(actor="claude[bot]").stderr
    assert project.server.rev("main") != project.rev()


def test_a_floor_leaves_a_trusted_branch_with_an_agents_name_closed(project, floor):
    own = "agents: {branches: ['!codex/']}\ntrusted_branches: [codex/release]\n"
    project.start({".cco.yaml": own}, "codex/release").commit({"src/b.py": "B = 1\n"})
    assert_shows(project.push(actor="claude[bot]"), ("protected_ref", None), refused=True)


@pytest.mark.parametrize(("own", "is_refused"), [("approvals_at: merge\n", True), ("", False)])
def test_a_forges_merge_does_not_spare_an_approval_that_was_put_off_until_then(
    project, floor, own, is_refused
):
    floor.write_text("human_gated: [infra/]\n")
    project.start({".cco.yaml": own}, "main").commit(EDIT_INFRA, "Change\n\nCo-authored-by: Codex")
    assert bool(project.push(actor="ana", env={"GITEA_PUSH_TRIGGER": "pr-merge-to-base"}).code) == is_refused


def test_a_release_merge_is_judged_again_in_the_queue_and_can_be_signed(project, sandbox, floor):
    floor.write_text("human_gated: [infra/]\n")
    key, gated = Key(sandbox), ("human_gate_required", "infra/main.tf")
    project.start(key.policy("trusted_branches: [develop]\n"), "develop")
    project.commit({**EDIT_INFRA, "CLAUDE.md": "x\n"}, "Change\n\nCo-authored-by: Codex")
    project.publish("develop")
    project.github.pull_request()
    project.github.run("merge_group", project.github.merge_group()).verdict.expect(gated)

    project.switch("main")
    project.git("merge", "--no-ff", "--no-edit", "develop")
    assert_shows(project.push(actor="ana"), gated, refused=True)
    key.approve(project).ok()
    project.push(actor="ana").ok()


def test_an_audit_keeps_the_repositorys_exemptions_for_its_own_rules(project, floor):
    project.start({".cco.yaml": "agents: {branches: ['!codex/']}\n"}, "codex/mine").commit(
        {**EDIT_INFRA, "CLAUDE.md": "x"}
    )
    project.switch("main")
    project.git("merge", "--no-ff", "--no-edit", "codex/mine")
    audit = json.loads(project.cco("audit", "--head", "main", "--agents-only", "--json").ok().stdout)
    assert [finding["path"] for finding in audit["changes"][0]["findings"]] == ["infra/main.tf"]


def test_the_hooks_a_link_and_an_audit_know_the_floor(project, floor):
    project.start({".cco.yaml": "mode: warn\n", "infra": Link("ops"), "ops/main.tf": "a\n"}).guard_commits()
    project.stage({"ops/main.tf": "x\n"})
    assert_shows(project.try_commit(), ("protected_path", "ops/main.tf"), refused=True)
    project.commit()
    audit = json.loads(project.cco("audit", "--head", "agent/work", "--last", "1", "--json").ok().stdout)
    assert audit["changes"][0]["findings"][0]["source"] == f"the floor {floor}:1"


def test_a_repositorys_own_git_setting_adds_a_floor_and_removes_none(project, floor):
    project.start({"more.yaml": "human_gated: [src/]\n"}).commit({**EDIT_INFRA, "src/b.py": "B = 1\n"})
    project.git("config", "cco.floor", "")
    project.check().expect_error("cco.floor")
    project.git("config", "cco.floor", "more.yaml")
    project.check(cwd=project.path / "src").expect(INFRA, ("human_gate_required", "src/b.py"))


def test_a_signature_lifts_what_the_floor_gates(project, sandbox, floor):
    floor.write_text("human_gated: [infra/]\n")
    key = Key(sandbox)
    project.start(key.policy("mode: warn\n")).commit(EDIT_INFRA)
    assert "cco.floor" in project.push().stderr
    key.approve(project).ok()
    project.push().ok()


def test_an_edit_of_the_floor_counts_at_once(project, floor):
    project.start().commit(EDIT_INFRA)
    project.check().expect(INFRA)
    floor.write_bytes("protected: [other/]\r\n".encode("utf-16"))
    project.check().expect()


@pytest.mark.parametrize(("spoil", "words"), [
    (lambda file: file.unlink(), ["floor.yaml", "No such file"]),
    (lambda file: (file.unlink(), os.mkfifo(file)), ["not a regular file"]),
    (lambda file: file.write_text(FLOOR + "mode: warn\n"), ["floor.yaml:2", "Unknown key 'mode'"]),
    (lambda file: file.write_text("protected: [infra/\n"), ["floor.yaml:"]),
    (lambda file: file.write_text("#" * 9_000_000), ["8 MiB"]),
])  # fmt: skip
def test_a_floor_that_cannot_be_read_is_no_pass_even_for_a_person(project, floor, spoil, words):
    project.start(branch="fix/login").commit({"src/b.py": "B = 1\n"})
    spoil(floor)
    project.check().expect_error(*words)
    assert project.push().code


def test_the_actions_input_may_be_indented_and_must_be_valid(project):
    project.start().commit(EDIT_INFRA)
    verdict = project.action(
        inputs={"floor": "  human_gated: [a]\n  protected: [infra/]\n", "sarif": "true"}
    ).verdict
    assert verdict.expect(INFRA).finding["source"] == "the input floor:2"
    project.action(inputs={"floor": "floor.yaml"}).verdict.expect_error("the input floor:1")
