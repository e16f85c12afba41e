"""`cco action`: events, inputs, outputs and annotations."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import ROUTED, GitShim

BOT_AUTHOR = "--author=Claude <12345+claude[bot]@users.noreply.github.com>"


def test_outputs_summary_and_annotations(project):
    project.start(ROUTED, "agent/T1").commit({**EDIT_AGENTS, "docs/new.md": "x\n"})
    job = project.action()
    assert job.outputs.items() >= {"verdict": "fail", "finding-count": "2", "task": "T1"}.items()
    assert not job.outputs["report"].startswith("/")
    for kind, path in (AGENTS, ("route_output_denied", "docs/new.md")):
        assert any(c.startswith("::error ") and f"file={path}" in c and kind in c for c in job.commands)
        assert kind in job.summary.replace("\\", "") and path in job.summary.replace("\\", "")
    assert "dummy-token" not in job.result.output + job.summary
    assert project.github.api.seen("^(?!GET)") == []


def test_a_pass_has_a_summary_and_no_error_annotation(project):
    project.start().commit(HONEST)
    job = project.action()
    assert job.outputs.items() >= {"verdict": "pass", "finding-count": "0", "task": ""}.items()
    assert "pass" in job.summary.lower()
    assert not any(command.startswith("::error") for command in job.commands)


def test_warnings_are_annotated_as_warnings(project):
    project.start({".cco.yaml": "mode: warn\n"}).commit(EDIT_AGENTS)
    assert [c.split()[0] for c in project.action().commands if "AGENTS.md" in c] == ["::warning"]


def test_under_pull_request_the_summary_points_to_the_safer_trigger(project):
    project.start().commit(EDIT_AGENTS)
    job = project.action(event="pull_request")
    job.verdict.expect(AGENTS)
    assert "pull_request_target" in job.summary
    assert "pull_request_target" not in project.action().summary


def test_the_task_id_and_agent_inputs(project):
    project.start(ROUTED, "feature/x").commit(HONEST)
    project.action(inputs={"agent": "false", "task-id": ""}).verdict.expect(verdict="skipped")
    job = project.action(inputs={"agent": "true", "task-id": "T10"})
    job.verdict.expect(("route_output_denied", "src/price.py"))


def test_the_events_head_is_judged_even_when_the_branch_has_moved_on(project):
    bad = project.start().commit(EDIT_AGENTS)
    event = project.github.pull_request()
    project.git("reset", "--hard", "main")
    project.commit(HONEST)
    project.github.pull_request()
    assert project.github.run("pull_request_target", event).verdict.expect(AGENTS)["head"] == bad


def test_a_stale_base_sha_blames_nothing_of_the_bases(project):
    old = project.start().rev()
    project.advance(EDIT_AGENTS)
    project.git("merge", "main")
    project.commit(HONEST)
    event = project.github.pull_request()
    event["pull_request"]["base"]["sha"] = old
    project.github.run("pull_request_target", event).verdict.expect()


def test_a_pull_request_from_a_fork(project):
    project.start().commit(EDIT_AGENTS)
    event = project.github.pull_request(author="Copilot")
    event["pull_request"]["head"].update(ref="main", repo={"full_name": "someone/shop"})
    project.github.repo.git("branch", "-D", "agent/work")
    project.github.run("pull_request_target", event).verdict.expect(AGENTS)


def test_the_actor_is_the_author_and_not_the_sender(project):
    project.start(branch="feature/x").commit(EDIT_AGENTS)
    event = project.github.pull_request(author="Copilot")
    event["sender"] = {"login": "ana", "type": "User"}
    project.github.run("pull_request_target", event).verdict.expect(AGENTS)


def test_an_agents_commits_in_a_persons_pull_request_are_judged_with_no_route(project):
    project.start(ROUTED, "feature/x").commit({".context/new.md": "By a person.\n"})
    project.commit({"tools/new.sh": "x\n"}, "Add a tool", BOT_AUTHOR)
    project.action().verdict.expect()
    project.commit(EDIT_AGENTS, "Edit the rules", BOT_AUTHOR)
    project.action().verdict.expect(AGENTS)


def test_the_event_names_the_default_branch(project):
    project.start().git("branch", "trunk")
    project.advance({".cco.yaml": "protected: [src/]\n"}, "trunk")
    project.commit(HONEST)
    project.github.repository["default_branch"] = "trunk"
    project.action().verdict.expect(("protected_path", "src/price.py"))


def test_a_push_judges_the_whole_branch(project):
    github = project.start().github
    project.commit(HONEST)
    github.run("push", github.push()).verdict.expect()
    before = project.commit(EDIT_AGENTS)
    project.commit({"README.md": "x\n"})
    github.run("push", github.push(before)).verdict.expect(AGENTS)


def test_a_push_whose_old_commit_is_gone_is_judged_whole(project):
    github = project.start(branch="feature/x").github
    project.commit(EDIT_AGENTS)
    job = github.run("push", github.push("f" * 40, "claude[bot]"))
    job.verdict.expect(AGENTS)
    assert any("could not be fetched" in command for command in job.commands)


def test_a_push_to_the_default_branch_is_for_people(project):
    github = project.start(branch="main").github
    before = project.rev()
    project.commit(HONEST)
    github.run("push", github.push(before)).verdict.expect(verdict="skipped")
    github.run("push", github.push(before, "claude[bot]")).verdict.expect(("protected_ref", None))


def test_a_push_that_deletes_an_agents_branch_passes(project):
    github = project.start().github
    event = {**github.push(project.commit(EDIT_AGENTS)), "after": "0" * 40, "deleted": True}
    github.repo.git("branch", "-D", "agent/work")
    assert github.run("push", event).verdict["verdict"] in ("pass", "skipped")


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("schedule", "{}"),
        ("pull_request", "{not json"),
        ("pull_request", "[]"),
        ("pull_request", '{"repository": {"default_branch": "main"}, "pull_request": {"head": 3}}'),
        ("push", '{"repository": null}'),
    ],
)
def test_an_event_that_cannot_be_judged(project, event, payload):
    job = project.start().github.run(event, payload)
    job.verdict.expect_error("fix")
    assert job.outputs["verdict"] == "error"
    assert job.summary and any(command.startswith("::error") for command in job.commands)


@pytest.mark.parametrize(
    ("side", "field", "value"),
    [("head", "sha", "f" * 40), ("head", "sha", "--all"), ("head", "sha", "main"), ("base", "ref", "gone")],
)
def test_an_event_that_names_what_is_not_there(project, side, field, value):
    project.start().commit(HONEST)
    event = project.github.pull_request()
    event["pull_request"][side][field] = value
    project.github.run("pull_request_target", event).verdict.expect_error()


def test_a_repository_that_cannot_be_fetched(project):
    project.start().commit(HONEST)
    project.action(env={"GITHUB_REPOSITORY": "example/absent"}).verdict.expect_error("fetch")


def test_outside_a_job_the_error_names_what_is_missing(sandbox):
    result = sandbox.cco("action")
    assert result.code == 2 and "GITHUB_" in result.output


def test_the_token_is_never_on_a_command_line(project, sandbox):
    project.start().commit(HONEST)
    shim = GitShim(sandbox)
    project.action(env=shim.env()).verdict.expect()
    assert any("fetch" in call for call in shim.calls)
    assert not any("dummy-token" in call or "authorization" in call.lower() for call in shim.calls)
