"""The Action against an API that fails: nothing is approved and nothing turns green."""

import base64
import time

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import GitShim
from support.api import FORBIDDEN, HANG, Api, Reply
from support.approvals import EDIT_GATED, command
from support.github import REPORTING

COMMENTS, PERMISSION, PULLS = r"GET .*/comments\?", "/permission", r"/pulls\?"
QUICK = {"CCO_API_TIMEOUT": "1"}
FAULTS = {
    "500": Reply(500),
    "403": FORBIDDEN,
    "429": Reply(429, headers={"Retry-After": 0}),
    "429 for a day": Reply(429, headers={"Retry-After": 86400}),
    "hang": HANG,
    "no body": Reply(200, b""),
    "html": Reply(200, b"<html>Please sign in</html>"),
    "wrong shape": Reply(200, {"message": "Hello"}),
    "wrong items": Reply(200, [None, 3, {}]),
    "cut short": Reply(200, b"[]", {"Content-Length": 500}),
}


def approved(project):
    project.start().commit(EDIT_GATED)
    project.github.api.comment("ben", command(project))
    return project.github.api


def assert_not_green(project, job):
    assert job.verdict["verdict"] in ("fail", "error") and not job.verdict["approved_by"]
    assert project.github.api.state(project.rev()) in ("failure", "error")
    assert "success" not in project.github.api.states(project.rev())


@pytest.mark.parametrize(
    ("where", "fault"),
    [
        *((COMMENTS, name) for name in FAULTS),
        (PERMISSION, "403"),
        (PERMISSION, "429"),
        (PERMISSION, "wrong shape"),
    ],
)
def test_approvals_that_cannot_be_read_lift_nothing(project, where, fault):
    api = approved(project)
    api.fail(where, FAULTS[fault])
    assert_not_green(project, project.action(inputs={"status": "true"}, env=QUICK))
    assert 0 < len(api.seen(where)) <= 10


@pytest.mark.parametrize("fault", ["403", "429", "no body", "wrong shape", "wrong items"])
def test_with_no_list_of_open_pull_requests_nothing_turns_green(project, fault):
    head = project.start().commit(HONEST)
    project.github.api.fail(PULLS, FAULTS[fault])
    job = project.action(inputs=REPORTING)
    assert "success" not in project.github.api.states(head)
    assert any(line.startswith(("::warning", "::error")) for line in job.commands)


def test_an_empty_page_approves_nothing(project):
    approved(project).fail(COMMENTS, Reply(200, []))
    assert_not_green(project, project.action(inputs=REPORTING))


def test_an_empty_list_of_pull_requests_does_not_hide_the_one_being_judged(project):
    project.start().commit(EDIT_AGENTS)
    project.github.api.fail(PULLS, Reply(200, []))
    assert_not_green(project, project.action(inputs=REPORTING))


def test_pages_that_never_end_are_given_up(project):
    api = approved(project)
    link = f'<{api.url}/repos/example/shop/issues/1/comments?page=2>; rel="next"'
    api.fail(COMMENTS, Reply(200, [], {"Link": link}))
    assert_not_green(project, project.action(inputs={"status": "true"}))


def test_a_comment_whose_pull_request_cannot_be_read_is_an_error(project):
    api, github = approved(project), project.github
    github.pull_request()
    api.fail("/pulls", FORBIDDEN)
    github.run(
        "issue_comment", github.issue_comment("ben", command(project)), REPORTING
    ).verdict.expect_error("403")
    assert api.statuses == []


def test_a_passing_fault_is_retried(project):
    api = approved(project)
    api.fail(COMMENTS, Reply(502), times=1)
    api.fail("/statuses/", Reply(500), times=1)
    project.action(inputs=REPORTING).verdict.expect()
    assert api.state(project.rev()) == "success"


def test_retry_after_is_obeyed(project):
    api = approved(project)
    api.fail(COMMENTS, Reply(429, headers={"Retry-After": 2}), times=1)
    project.action().verdict.expect()
    first, second, *_ = api.seen(COMMENTS)
    assert second.time >= first.time + 2


def test_the_rate_limits_reset_is_awaited(project):
    def exhausted():
        return Reply(403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3})

    api = approved(project)
    api.fail(COMMENTS, exhausted, times=1)
    project.action().verdict.expect()
    first, second, *_ = api.seen(COMMENTS)
    assert second.time >= first.reply.headers["X-RateLimit-Reset"]


def test_a_comment_is_not_doubled_when_its_reply_is_lost(project):
    api = project.start().github.api

    def stored_but_lost():
        api.comment("github-actions[bot]", api.requests[-1].body["body"])
        return Reply(502)

    project.commit(EDIT_AGENTS)
    api.fail("POST .*/comments", stored_but_lost, times=1)
    project.action(inputs=REPORTING).verdict.expect(AGENTS)
    assert len(api.own_comments()) == 1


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


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_a_bad_time_out_is_named(project, value):
    approved(project)
    assert "CCO_API_TIMEOUT" in project.action(env={"CCO_API_TIMEOUT": value}).result.output


@pytest.mark.parametrize("header", ["Link", "Location"])
def test_the_token_does_not_follow_a_link_to_another_server(project, request, header):
    api, elsewhere = approved(project), Api()
    request.addfinalizer(elsewhere.close)
    link = Reply(200, [], {"Link": f'<{elsewhere.url}/more>; rel="next"'})
    api.fail(
        COMMENTS, link if header == "Link" else Reply(302, headers={"Location": f"{elsewhere.url}/more"})
    )
    assert_not_green(project, project.action(inputs=REPORTING))
    assert not any("authorization" in sent.headers for sent in elsewhere.requests)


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
