"""`/cco approve <id>`: whose comment counts, and in what form."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import ROUTED
from support.api import ACTIONS_BOT, MARKER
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


@pytest.mark.parametrize("role", ["admin", "maintain", "write"])
def test_with_no_list_only_someone_else_who_can_write_counts(project, role):
    api, approve = gated(project, "agents: {actors: [build-agent]}\n")
    api.roles.update(reader="read", sorter="triage", nobody="none", lead=role)
    machines = ("Build-Agent", "Copilot", "renovate[bot]", ACTIONS_BOT)
    api.roles.update({login.lower(): "admin" for login in machines})
    for login in ("ana", "ANA", "reader", "sorter", "nobody", "stranger", None, *machines):
        api.comment(login, approve)
    project.action().verdict.expect(GATED)
    api.comment("lead", approve)
    assert "lead" in project.action().verdict.expect()["approved_by"]


def test_with_a_list_only_its_people_count_and_the_author_may_be_one(project):
    policy = "agents: {actors: [build-agent]}\napprovers: {logins: [ANA, build-agent, 'renovate[bot]']}\n"
    api, approve = gated(project, policy)
    for login in ("ben", "ana2", "build-agent", "renovate[bot]"):
        api.comment(login, approve)
    project.action().verdict.expect(GATED)
    api.comment("ana", approve)
    project.action().verdict.expect()


def test_someone_whom_everyone_except_makes_an_agent_does_not_count(project):
    api, approve = gated(project, "agents: {everyone_except: [ana, cy]}\n")
    api.comment("ben", approve)
    project.action().verdict.expect(GATED)
    api.roles["cy"] = "write"
    api.comment("cy", approve)
    project.action().verdict.expect()


def test_a_branch_cannot_name_its_own_approver(project):
    project.start().commit({".cco.yaml": "approvers: {logins: [stranger]}\n"})
    project.github.api.comment("stranger", command(project))
    project.action().verdict.expect(("human_gate_required", ".cco.yaml"))


@pytest.mark.parametrize(
    "forms",
    [
        ["> {}", ">{}", "> > {}", "> cco says:\n> {}\n\nShould we?"],
        ["`{}`", "Do not {}", "{} is what I will not say", "{}0"],
        ["```\n{}\n```", "~~~text\n{}\n~~~", "```\n{}"],
        ["````\n```\n{}\n```\n````", "```\n~~~\n{}\n```"],
        ["It says:\n\n    {}", "\t{}"],
        ["> cco says:\n{}"],
        ["<!--\n{}\n-->"],
        ["<blockquote>\n{}\n</blockquote>", "<pre>\n{}\n</pre>"],
        [MARKER + "\n\n{}"],
    ],
    ids=[
        "quote",
        "in a sentence",
        "fence",
        "nested fence",
        "indented",
        "lazy quote",
        "hidden",
        "html",
        "own",
    ],
)
def test_a_command_that_is_only_mentioned_does_not_count(project, forms):
    api, approve = gated(project)
    for form in forms:
        api.comment("ben", form.format(approve))
    project.action().verdict.expect(GATED)


@pytest.mark.parametrize("form", ["Fine by me.\r\n{} \r\nThanks!", "> Is it safe?\n\n```\nyes\n```\n\n{}\n"])
def test_the_command_may_stand_among_other_lines(project, form):
    api, approve = gated(project)
    api.comment("ben", form.format(approve))
    project.action().verdict.expect()


def test_an_edited_a_partial_and_a_misplaced_comment_do_not_count(project):
    api, approve = gated(project)
    api.comment("ben", approve, edited=True)
    api.comment("ben", approve, number=2)
    for body in (approve[:-1], "/cco approve", "/cco approve " + "0" * 40, ""):
        api.comment("ben", body)
    project.action().verdict.expect(GATED)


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
