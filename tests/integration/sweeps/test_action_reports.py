"""The status, the comment, and the events that start from them."""

import copy
import json

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support.api import MARKER
from support.approvals import EDIT_GATED, GATED, command
from support.github import REPORTING


@pytest.mark.parametrize(
    ("policy", "branch", "files", "state"),
    [
        ("", "agent/work", HONEST, "success"),
        ("", "agent/work", EDIT_AGENTS, "failure"),
        ("", "feature/x", EDIT_AGENTS, "success"),
        (f"{'long' * 50}: key\n", "agent/work", HONEST, "error"),
    ],
    ids=["pass", "fail", "skipped", "error"],
)
def test_the_status_of_each_verdict(project, policy, branch, files, state):
    head = project.start({".cco.yaml": policy}, branch).commit(files)
    project.action(inputs={"status": "true"})
    api = project.github.api
    assert [s for s in api.states(head) if s != "pending"] == [state]
    assert {commit for commit, _ in api.statuses} == {head}
    assert api.own_comments() == []


def test_a_repository_that_cannot_be_fetched_posts_error(project, sandbox):
    head = project.start().commit(HONEST)
    env = {"GITHUB_SERVER_URL": (sandbox.root / "absent").as_uri()}
    project.action(inputs=REPORTING, env=env).verdict.expect_error()
    assert project.github.api.state(head) == "error"


def test_a_push_posts_nothing(project):
    project.start().commit(HONEST)
    project.github.pull_request()
    project.github.run("push", project.github.push(), REPORTING).verdict.expect()
    assert project.github.api.seen("^(?!GET)") == []


def test_the_status_is_the_worst_of_the_open_pull_requests_with_that_head(project):
    github = project.start().github
    head = project.commit(EDIT_AGENTS)
    github.pull_request(number=2)
    failing = github.api.pulls.pop(2)
    for number in range(3, 130):
        other = github.api.pulls[number] = {**copy.deepcopy(failing), "number": number}
        other["head"]["sha"] = f"{number:040x}"
    github.api.pulls[2] = failing
    project.switch("-c", "feature/same-commit")
    project.action(inputs=REPORTING)
    assert github.api.state(head) == "failure" and "success" not in github.api.states(head)
    failing["state"] = "closed"
    project.action(inputs=REPORTING)
    assert github.api.state(head) == "success"


def test_an_approval_on_one_pull_request_does_not_clear_its_twin(project):
    github = project.start().github
    head = project.commit(EDIT_GATED)
    github.pull_request(number=2)
    github.api.comment("ben", command(project))
    project.action(inputs=REPORTING)
    assert github.api.state(head) == "failure"
    github.run("issue_comment", github.issue_comment("ben", command(project), 2), REPORTING)
    assert github.api.state(head) == "success"


def test_rerunning_an_event_from_before_a_change_of_base_stays_red(project):
    github = project.start().github
    head = project.commit(EDIT_AGENTS)
    project.git("branch", "staging")
    stale = github.pull_request(base="staging")
    project.action(inputs=REPORTING).verdict.expect(AGENTS)
    github.run("pull_request_target", stale, REPORTING)
    assert "success" not in github.api.states(head)


def test_one_comment_is_updated_in_place(project):
    api = project.start().github.api
    project.commit(HONEST)
    project.action(inputs={"comment": "true"})
    assert api.own_comments() == []
    for _ in range(120):
        api.comment("ben", "A remark.")
    project.commit(EDIT_GATED)
    project.action(inputs={"comment": "true"})
    [body] = api.own_comments()
    assert body.startswith(MARKER) and "CLAUDE.md" in body and command(project) in body
    project.action(inputs={"comment": "true"}).verdict.expect(GATED)
    project.git("reset", "--hard", "HEAD~")
    project.action(inputs={"comment": "true"})
    [body] = api.own_comments()
    assert "CLAUDE.md" not in body and "pass" in body.lower()
    assert len(api.seen("^POST")) == 1 and api.statuses == []


def test_an_approving_comment_turns_the_status_green(project):
    github = project.start().github
    head = project.commit(EDIT_GATED)
    project.action(inputs=REPORTING)
    assert github.api.state(head) == "failure"
    event = github.issue_comment("ben", command(project))
    assert github.run("issue_comment", event, REPORTING).verdict.expect()["head"] == head
    assert github.api.state(head) == "success"
    assert ["ben" in body for body in github.api.own_comments()] == [True]
    github.api.comments[1].remove(event["comment"])
    github.run("issue_comment", {**event, "action": "deleted"}, REPORTING).verdict.expect(GATED)
    assert github.api.state(head) == "failure"


def test_a_comment_is_judged_by_the_pull_requests_author_and_present_head(project):
    github = project.start(branch="feature/x").github
    project.commit(EDIT_GATED)
    github.pull_request(author="Copilot")
    event = github.issue_comment("ben", command(project))
    head = project.commit({"CLAUDE.md": "Anything goes.\n"})
    github.pull_request(author="Copilot")
    assert github.run("issue_comment", event, REPORTING).verdict.expect(GATED)["head"] == head
    assert github.api.state(head) == "failure"


def test_small_talk_turns_nothing_green(project):
    github = project.start().github
    head = project.commit(EDIT_AGENTS)
    project.action(inputs=REPORTING)
    github.run("issue_comment", github.issue_comment("ben", "Nice."), REPORTING)
    assert github.api.state(head) == "failure"


def test_a_closed_pull_request_gets_no_status_and_no_comment(project):
    github = project.start().github
    head = project.commit(EDIT_AGENTS)
    github.pull_request()
    project.switch("-c", "feature/same-commit")
    edited = github.pull_request(number=2, author="Copilot")
    edited["pull_request"]["state"] = github.api.pulls[2]["state"] = "closed"
    for name, event in (
        ("issue_comment", github.issue_comment("ben", "/cco", 2)),
        ("pull_request_target", edited),
    ):
        verdict = github.run(name, event, REPORTING).verdict.expect(verdict="skipped")
        assert (verdict["reason"], verdict["head"]) == ("pull request 2 is closed", head)
    assert github.api.seen("^(?!GET)") == []


def test_a_comment_on_an_issue_cannot_be_judged(project):
    github = project.start().github
    event = github.issue_comment("ben", "Hello.", 7)
    github.run("issue_comment", event, REPORTING).verdict.expect_error("not on a pull request")
    assert github.api.seen("^(?!GET)") == []


@pytest.mark.parametrize("ref", ["refs/heads/queue", "refs/heads/gh-readonly-queue/main/pr-9-" + "a" * 40])
def test_a_merge_group_with_no_known_pull_request_is_an_error(project, ref):
    github = project.start().github
    project.commit(HONEST)
    github.pull_request()
    event = github.merge_group()
    event["merge_group"]["head_ref"] = ref
    github.run("merge_group", event, REPORTING).verdict.expect_error()
    assert github.api.state(event["merge_group"]["head_sha"]) == "error"


def test_a_long_list_is_shortened_everywhere_but_in_the_reports(project):
    project.start().commit({f".claude/{'é_' * 60}{number}.md": "x\n" for number in range(300)})
    job = project.action(inputs={**REPORTING, "sarif": "true"})
    report = json.loads((job.workspace / job.outputs["report"]).read_text())
    assert len(report["findings"]) == int(job.outputs["finding-count"]) == 300
    assert len(json.loads((job.workspace / "cco.sarif").read_text())["runs"][0]["results"]) == 300
    [comment] = project.github.api.own_comments()
    for text in (job.summary, comment):
        assert "300 findings" in text and f"/cco approve {report['approval_id']}" in text
        assert len(text.splitlines()) < 100
    assert 0 < sum(line.startswith("::error") for line in job.commands) <= 10
    assert all(len(line) <= 4096 for line in job.commands)
    assert project.github.api.state(project.rev()) == "failure"
