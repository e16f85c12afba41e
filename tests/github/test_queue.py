"""Merge queues: what a pull request carries still holds, and nothing else comes in with it."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import ROUTED
from support.approvals import EDIT_GATED, GATED, Key
from support.github import REPORTING

BOT_AUTHOR = "--author=Claude <12345+claude[bot]@users.noreply.github.com>"


def run(github, event):
    return github.run("merge_group", event, REPORTING).verdict


def queue_commit(event):
    return event["merge_group"]["head_sha"]


def add_to_the_queues_commit(project, event, *commits):
    project.switch("--detach", queue_commit(event))
    for files in commits:
        event["merge_group"]["head_sha"] = project.commit(files)
    project.github.upload(f"HEAD:{event['merge_group']['head_ref']}")


def test_a_comment_and_a_task_trailer_hold_with_every_method(project):
    github = project.start(ROUTED, "feature/x").github
    project.commit({"CLAUDE.md": "A draft.\n"}, "Draft\n\nTask-Id: T1")
    project.commit({**HONEST, **EDIT_GATED})
    github.pull_request(author="Copilot")
    approval_id = project.check("--agent")["approval_id"]
    project.advance(EDIT_AGENTS)
    run(github, github.merge_group(method="squash")).expect(GATED)
    github.api.comment("ben", f"/cco approve {approval_id}")
    for method in ("merge", "squash", "rebase"):
        event = github.merge_group(method=method)
        verdict = run(github, event).expect()
        assert (verdict["head"], verdict["task"]) == (queue_commit(event), "T1")
        assert github.api.state(queue_commit(event)) == "success"
    assert github.api.states(project.rev()) == []


def test_a_signature_holds_in_a_squash_but_not_for_other_content(project, sandbox):
    key = Key(sandbox)
    github = project.start(key.policy()).github
    project.commit(EDIT_GATED)
    key.approve(project).ok()
    github.pull_request()
    event = github.merge_group(method="squash")
    assert run(github, event).expect()["approved_by"]
    add_to_the_queues_commit(project, event, {"CLAUDE.md": "Something else.\n"})
    run(github, event).expect(GATED)


def test_a_squash_does_not_hide_an_agents_commit_in_a_persons_pull_request(project):
    github = project.start(branch="feature/x").github
    project.commit(EDIT_AGENTS, "Edit the rules", BOT_AUTHOR)
    github.pull_request()
    run(github, github.merge_group(method="squash")).expect(AGENTS)


@pytest.mark.parametrize(
    ("branch", "extra", "findings"),
    [
        ("feature/x", {"src/more.py": "x\n"}, []),
        ("feature/x", EDIT_AGENTS, [AGENTS]),
        ("agent/T1", {"docs/new.md": "x\n"}, [("route_output_denied", "docs/new.md")]),
    ],
)
def test_what_only_the_queues_commit_holds_is_judged(project, branch, extra, findings):
    github = project.start(ROUTED, branch).github
    project.commit(HONEST)
    github.pull_request()
    event = github.merge_group(method="squash")
    add_to_the_queues_commit(project, event, extra)
    run(github, event).expect(*findings)


def test_each_entry_of_a_group_is_judged_as_its_own_pull_request(project):
    github = project.start(branch="feature/x").github
    project.commit(EDIT_AGENTS)
    project.commit({"README.md": "x\n"})
    github.pull_request(number=2)
    ahead = github.merge_group(2, method="rebase")
    project.switch("-c", "agent/work", "main")
    project.commit(HONEST)
    github.pull_request()
    event = github.merge_group(onto=queue_commit(ahead), method="rebase")
    run(github, event).expect()

    github.api.pulls[2]["user"]["login"] = "Copilot"
    assert "pull request 2" in run(github, event).expect(AGENTS)["branch"]
    assert github.api.state(queue_commit(event)) == "failure"

    github.repo.git("update-ref", "refs/heads/main", queue_commit(ahead))
    run(github, event).expect()
