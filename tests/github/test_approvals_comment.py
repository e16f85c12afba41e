"""`/cco approve <id>`: what an approving comment lifts in a run of the Action."""

from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import ROUTED
from support.approvals import EDIT_GATED, GATED, command
from support.github import REPORTING


def gated(project, policy=None):
    project.start({".cco.yaml": policy} if policy else None).commit(EDIT_GATED)
    return project.github.api, command(project)


def test_an_approval_survives_a_rebase_and_lapses_with_an_edit(project):
    api, approve = gated(project)
    assert approve in project.action().summary
    api.comment("ben", approve)
    project.advance({"README.md": "Moved on.\n"})
    project.git("rebase", "main")
    project.commit(HONEST)
    assert "ben" in project.action().verdict.expect()["approved_by"]
    project.commit({"CLAUDE.md": "Prefer large commits.\n"})
    assert not project.action().verdict.expect(GATED)["approved_by"]


def test_the_policy_says_who_may_approve(project):
    api, approve = gated(project, "approvers: {logins: [ANA]}\n")
    api.comment("ben", approve)
    project.action().verdict.expect(GATED)
    api.comment("ana", approve)
    project.action().verdict.expect()


def test_a_branch_cannot_name_its_own_approver(project):
    project.start().commit({".cco.yaml": "approvers: {logins: [stranger]}\n"})
    project.github.api.comment("stranger", command(project))
    project.action().verdict.expect(("human_gate_required", ".cco.yaml"))


def test_an_approval_is_found_on_a_late_page_and_goes_with_its_comment(project):
    api, approve = gated(project)
    for number in range(230):
        api.comment(f"visitor{number}", "Looks interesting.")
    api.comment("ben", approve)
    project.action(inputs=REPORTING).verdict.expect()
    assert len(api.requests) < 20
    api.comments[1] = api.comments[1][:230]
    project.action(inputs=REPORTING).verdict.expect(GATED)
    assert api.state(project.rev()) == "failure"


def test_what_is_not_approvable_stays(project):
    project.start().commit({**EDIT_GATED, **EDIT_AGENTS})
    project.github.api.comment("ben", command(project))
    project.action().verdict.expect(AGENTS)


def test_a_routes_human_gate_needs_an_approval_of_every_changed_path(project):
    project.start(ROUTED, "agent/T5").commit(HONEST)
    project.action().verdict.expect(("human_gate_required", None))
    project.github.api.comment("ben", command(project))
    project.action().verdict.expect()
    project.commit({"src/more.py": "MORE = 1\n"})
    project.action().verdict.expect(("human_gate_required", None))


def test_an_agents_commit_in_a_persons_pull_request_can_be_approved(project):
    author = "--author=Claude <12345+claude[bot]@users.noreply.github.com>"
    project.start(branch="feature/x").commit(EDIT_GATED, "Advise", author)
    approval_id = project.action().verdict.expect(GATED)["approval_id"]
    project.github.api.comment("ben", f"/cco approve {approval_id}")
    project.action().verdict.expect()
