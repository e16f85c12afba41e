"""The Action against an API that fails: nothing is approved and nothing turns green.

The kinds of fault are in test_rest.py. These follow one to the verdict and the status.
"""

import base64

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import GitShim
from support.api import FORBIDDEN, Reply
from support.approvals import EDIT_GATED, command
from support.github import REPORTING

COMMENTS, PERMISSION, PULLS = r"GET .*/comments\?", "/permission", r"/pulls\?"
FAULTS = {"403": FORBIDDEN, "no body": Reply(200, b""), "wrong items": Reply(200, [None, 3, {}])}


def approved(project):
    project.start().commit(EDIT_GATED)
    project.github.api.comment("ben", command(project))
    return project.github.api


def assert_not_green(project, job):
    assert job.verdict["verdict"] in ("fail", "error") and not job.verdict["approved_by"]
    assert project.github.api.state(project.rev()) in ("failure", "error")
    assert "success" not in project.github.api.states(project.rev())


@pytest.mark.parametrize(("where", "fault"), [(COMMENTS, "no body"), (PERMISSION, "403")])
def test_approvals_that_cannot_be_read_lift_nothing(project, where, fault):
    api = approved(project)
    api.fail(where, FAULTS[fault])
    assert_not_green(project, project.action(inputs={"status": "true"}))
    assert 0 < len(api.seen(where)) <= 10


@pytest.mark.parametrize("fault", ["403", "wrong items"])
def test_with_no_list_of_open_pull_requests_nothing_turns_green(project, fault):
    head = project.start().commit(HONEST)
    project.github.api.fail(PULLS, FAULTS[fault])
    job = project.action(inputs=REPORTING)
    assert "success" not in project.github.api.states(head)
    assert any(line.startswith(("::warning", "::error")) for line in job.commands)


def test_an_empty_list_of_pull_requests_does_not_hide_the_one_being_judged(project):
    project.start().commit(EDIT_AGENTS)
    project.github.api.fail(PULLS, Reply(200, []))
    assert_not_green(project, project.action(inputs=REPORTING))


def test_a_comment_whose_pull_request_cannot_be_read_is_an_error(project):
    api, github = approved(project), project.github
    github.pull_request()
    api.fail("/pulls", FORBIDDEN)
    github.run(
        "issue_comment", github.issue_comment("ben", command(project)), REPORTING
    ).verdict.expect_error("403")
    assert api.statuses == []


@pytest.mark.parametrize(("files", "findings"), [(HONEST, []), (EDIT_AGENTS, [AGENTS])])
def test_a_read_only_token_is_a_warning(project, files, findings):
    project.start().commit(files)
    project.github.api.fail("^(?!GET)", FORBIDDEN)
    job = project.action(inputs=REPORTING)
    job.verdict.expect(*findings)
    assert any(line.startswith("::warning") for line in job.commands)
    assert len(project.github.api.seen("/statuses/")) == 1


def test_a_refused_comment_does_not_cost_the_status(project):
    head = project.start().commit(EDIT_AGENTS)
    project.github.api.fail("/comments", FORBIDDEN)
    project.action(inputs=REPORTING).verdict.expect(AGENTS)
    assert project.github.api.state(head) == "failure"


def test_an_api_below_a_path_as_on_enterprise_server(project):
    api = approved(project)
    api.prefix = "/api/v3"
    project.action(inputs=REPORTING, env={"GITHUB_API_URL": f"{api.url}/"}).verdict.expect()
    assert api.state(project.rev()) == "success"


@pytest.mark.parametrize("trouble", ["none", "echoed", "line break"])
def test_the_token_reaches_only_the_authorization_header(project, sandbox, trouble):
    secret = "dummy-0123456789-secret"
    token = f"{secret}\nmore" if trouble == "line break" else secret
    forms = (secret, base64.b64encode(f"x-access-token:{token}".encode()).decode())
    api = approved(project)
    if trouble == "echoed":
        api.fail("", Reply(401, {"message": f"Bad credentials: {token}"}))
    (sandbox.home / ".netrc").write_text("machine 127.0.0.1 login someone password else\n")
    # The Action removes its scratch files, so look at them while it runs.
    env = GitShim(sandbox).env(
        f'find "$TMPDIR" -type f -exec cat {{}} + >> "{sandbox.root}/scratch" 2> /dev/null'
    )
    job = project.action(inputs={**REPORTING, "sarif": "true", "token": token}, env=env)
    assert (job.verdict["verdict"] == "pass") == (trouble == "none")
    texts = [job.result.output, *(f"{sent.path} {sent.query} {sent.body}" for sent in api.requests)]
    texts += [path.read_text("latin-1") for path in sandbox.root.rglob("*") if path.is_file()]
    assert [text for text in texts if any(form in text for form in forms)] == []
    assert all(sent.headers["authorization"].endswith(f" {token}") for sent in api.requests)
