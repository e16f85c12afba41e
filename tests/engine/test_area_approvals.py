"""Each way to approve, in a change that spans two areas, with real keys, pushes and runs of the Action."""

import pytest
from support import assert_shows
from support.approvals import Key, command

BILLING, WEB = (("human_gate_required", f"{area}/CLAUDE.md") for area in ("billing", "web"))
BOTH = {path: "Prefer small commits.\n" for _, path in (BILLING, WEB)}
AREAS = (
    "areas:\n  billing/: {approvers: [ana, ana@example.org]}\n  web/: {approvers: [ben, ben@example.org]}\n"
)


@pytest.fixture
def keys(sandbox, project):
    keys = {name: Key(sandbox, name) for name in ("ana", "ben", "gil")}
    signers = "".join(f"  - {key.signer}\n" for key in keys.values())
    project.start({".cco.yaml": f"approvers:\n  reviews: true\n  logins: [gil]\n  ssh:\n{signers}{AREAS}"})
    return keys


def test_each_signs_the_same_id(project, keys):
    project.commit(BOTH)
    approval_id, head = project.check()["approval_id"], project.rev()
    refused = keys["gil"].approve(project)
    assert (refused.code, project.rev()) == (2, head)
    assert "would lift nothing here" in refused.stderr

    assert "still missing from ben or ben@example.org" in keys["ana"].approve(project).ok().stdout
    assert project.check().expect(WEB)["approval_id"] == approval_id
    assert_shows(project.push(), WEB, refused=True)

    keys["ben"].approve(project).ok()
    assert set(project.check().expect()["approved_by"].split(", ")) == {"ana@example.org", "ben@example.org"}
    project.push().ok()


def test_branches_that_their_owners_signed_land_together(project, keys):
    for name, (_, path) in (("ana", BILLING), ("ben", WEB)):
        project.switch("-c", f"agent/{name}", "main")
        project.commit({path: BOTH[path]}, "Change\n\nCo-authored-by: Codex")
        keys[name].approve(project).ok()
    project.switch("main")
    for name in ("ana", "ben"):
        project.git("merge", "--no-ff", "--no-edit", f"agent/{name}")
    project.push(actor="gil").ok()


def test_a_comment_a_review_and_a_signature_add_up(project, keys):
    project.commit({**BOTH, "CLAUDE.md": "x\n"})
    keys["gil"].approve(project).ok()
    api = project.github.api
    api.comment("gil", command(project))
    api.comment("ana", command(project))  # she opened the pull request, and her area names her
    job = project.action()
    job.verdict.expect(WEB)
    assert "missing from ben" in job.summary

    api.review("ben", project.rev())
    project.action().verdict.expect()
    api.review("ben", project.rev(), "CHANGES_REQUESTED")
    project.action().verdict.expect(WEB)


def test_an_areas_approver_has_no_right_elsewhere(project, keys):
    project.commit({"CLAUDE.md": "x\n"})
    project.github.api.comment("ben", command(project))
    project.github.api.review("ben", project.rev())
    project.action().verdict.expect(("human_gate_required", "CLAUDE.md"))


def test_one_key_may_have_a_name_on_each_of_two_lines(project, sandbox):
    key = Key(sandbox)
    lines = [key.signer, key.signer.replace("ana@example.org", "ana")]
    project.start({".cco.yaml": f"approvers: {{ssh: {lines}}}\nareas: {{billing/: {{approvers: [ana]}}}}\n"})
    project.commit({BILLING[1]: "x\n"})
    key.approve(project).ok()
    project.check().expect()
