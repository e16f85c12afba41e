"""The stand-in for GitHub, and cco's requests and SARIF, against the published descriptions.

github_data.sh installs the data. The stand-in sends only the fields that matter, so its data may lack a
required field, but may hold none that GitHub does not have.
"""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft4Validator, FormatChecker, ValidationError
from jsonschema.validators import validator_for
from support import ROUTED, retested
from support.api import Reply
from support.approvals import EDIT_GATED, GATED, command
from support.github import REPORTING

DATA = Path(__file__).parents[2] / ".tools/github-data/node_modules"
DESCRIPTIONS = ["api.github.com", "ghes-3.17"]
REPO = "/repos/{owner}/{repo}"


@cache
def load(name):
    assert (DATA / name).exists(), "Run tests/integration/github_data.sh first."
    return json.loads((DATA / name).read_bytes())


def examples(event):
    [entry] = (e for e in load("@octokit/webhooks-examples/api.github.com/index.json") if e["name"] == event)
    return entry["examples"]


def fields(value, path=()):
    """The path and type of everything in a JSON value."""
    yield path, type(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(item, (*path, key))


def overlay(whole, part):
    if isinstance(whole, dict) and isinstance(part, dict):
        return {**whole, **{key: overlay(whole.get(key), value) for key, value in part.items()}}
    return part


def path_pattern(template):
    numbered = re.sub(
        r"\{(?!workflow_id)\w*(number|_id)\}", "[0-9]+", template
    )  # a workflow may go by its file
    return re.sub(r"\{[^}]*\}", "[^/]+", numbered)


class Description:
    def __init__(self, name):
        self.document = load(f"@octokit/openapi/generated/{name}.json")

    def resolve(self, node):
        while "$ref" in node:
            keys, node = node["$ref"].split("/")[1:], self.document
            for key in keys:
                node = node[key]
        return node

    def operation(self, request):
        [found] = (
            methods[request.method.lower()]
            for template, methods in self.document["paths"].items()
            if request.method.lower() in methods and re.fullmatch(path_pattern(template), request.path)
        )
        return found

    def content(self, node):
        return self.resolve(node)["content"]["application/json"]

    def example(self, path):
        content = self.content(self.document["paths"][REPO + path]["get"]["responses"]["200"])
        return self.resolve(next(iter(content["examples"].values())))["value"]

    def check(self, value, schema, complete):
        """Validate one level at a time, since OpenAPI 3.0's `nullable` is not JSON Schema."""
        schema = self.resolve(schema)
        if schema.get("title") == "Timeline Event":
            # Its alternatives leave out a forced push, which GitHub's manual gives the fields of any event.
            schema = self.document["components"]["schemas"]["issue-event"]
        if value is None and schema.get("nullable"):
            return
        nested = ("properties", "items", "required")
        Draft4Validator({k: v for k, v in schema.items() if k not in nested}).validate(value)
        if isinstance(value, list):
            for item in value:
                self.check(item, schema["items"], complete)
        if isinstance(value, dict):
            assert set(value) <= set(schema["properties"])
            assert not complete or set(schema.get("required", ())) <= set(value)
            for key, item in value.items():
                self.check(item, schema["properties"][key], complete)

    def check_exchange(self, request):
        operation = self.operation(request)
        parameters = {p["name"]: p for p in map(self.resolve, operation["parameters"]) if p["in"] == "query"}
        for name, value in request.query.items():
            self.check(int(value) if value.isdigit() else value, parameters[name]["schema"], True)
        if "requestBody" in operation:
            self.check(request.body, self.content(operation["requestBody"])["schema"], True)
        else:
            assert request.body is None
        reply = operation["responses"][str(request.reply.status)]
        if request.reply.status == 302:
            assert set(request.reply.headers) == set(reply["headers"])
        else:
            self.check(request.reply.body, self.content(reply)["schema"], False)
        return operation["operationId"]


def make_event(github, name):
    pull_request = github.pull_request()
    if name == "issue_comment":
        return github.issue_comment("ben", "/cco approve " + "0" * 40)
    if name == "workflow_run":
        return github.review("ben", "CHANGES_REQUESTED")
    return {"push": github.push, "merge_group": github.merge_group}.get(name, lambda: pull_request)()


@pytest.mark.parametrize("name", ["pull_request", "issue_comment", "workflow_run", "merge_group", "push"])
def test_payloads_fit_githubs_and_cco_reads_the_full_ones(project, name):
    project.start().commit(EDIT_GATED)
    ours = make_event(project.github, name)
    unpublished = set(fields(ours)) - {field for example in examples(name) for field in fields(example)}
    if name == "issue_comment":
        # No example is of a comment on a pull request, so the description vouches for that field.
        issue = Description("api.github.com").document["components"]["schemas"]["issue"]
        assert set(ours["issue"]["pull_request"]) <= set(issue["properties"]["pull_request"]["properties"])
        unpublished = {(path, kind) for path, kind in unpublished if path[:2] != ("issue", "pull_request")}
    if name == "workflow_run":
        # The examples may be older than this field.
        run = Description("api.github.com").document["components"]["schemas"]["workflow-run"]
        assert "display_title" in run["required"]
        unpublished.discard((("workflow_run", "display_title"), str))
    assert unpublished == set()
    project.github.run(name, overlay(examples(name)[0], ours)).verdict.expect(GATED)


def test_the_queues_branch_is_named_as_in_githubs_examples(project):
    project.start().commit(EDIT_GATED)
    for event in (make_event(project.github, "merge_group"), *examples("merge_group")):
        group = event["merge_group"]
        base = group["base_ref"].removeprefix("refs/heads/")
        assert re.fullmatch(rf"refs/heads/gh-readonly-queue/{base}/pr-\d+-[0-9a-f]{{40}}", group["head_ref"])


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_every_request_and_reply_fits_the_description(project, name):
    github = project.start({".cco.yaml": "version: 2\napprovers: {reviews: true}\n"}).github
    project.commit(EDIT_GATED)
    github.force_push()
    for login in ("stranger", None, *["ana"] * 100):
        github.api.comment(login, command(project) if login == "stranger" else "A remark.")
    project.action(inputs=REPORTING).verdict.expect(GATED)
    github.run("workflow_run", github.review("ben"), REPORTING).verdict.expect()
    github.run("issue_comment", github.issue_comment("ben", command(project)), REPORTING).verdict.expect()
    github.run("merge_group", github.merge_group(), REPORTING).verdict.expect()
    assert set(map(Description(name).check_exchange, github.api.requests)) == {
        "issues/create-comment",
        "issues/list-comments",
        "issues/list-events-for-timeline",
        "issues/update-comment",
        "pulls/get",
        "pulls/list",
        "pulls/list-reviews",
        "repos/create-commit-status",
        "repos/get-collaborator-permission-level",
    }


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_reading_the_results_fits_the_description(project, name):
    github = project.start(retested.START).github
    project.commit(retested.BEND)
    github.pull_request()
    github.run("workflow_run", github.retest(retested.BENT), retested.INPUTS).verdict.expect(retested.HIDDEN)
    assert set(map(Description(name).check_exchange, github.api.seen("/actions/"))) == {
        "actions/list-workflow-runs",
        "actions/list-workflow-run-artifacts",
        "actions/download-artifact",
    }


def test_cco_reads_githubs_example_run_and_artifact(project):
    github, example = project.start(retested.START).github, Description("api.github.com").example
    project.commit(retested.BEND)
    github.pull_request()
    event = github.retest(retested.BENT)
    for path, key, ours in (
        ("/actions/workflows/{workflow_id}/runs", "workflow_runs", github.api.runs),
        ("/actions/runs/{run_id}/artifacts", "artifacts", github.api.artifacts),
    ):
        ours[0] = overlay(example(path)[key][0], ours[0])
    event = overlay(examples("workflow_run")[0], event)
    github.run("workflow_run", event, retested.INPUTS).verdict.expect(retested.HIDDEN)


def test_the_description_refuses_what_github_would(project):
    project.start().commit(EDIT_GATED)
    project.action(inputs=REPORTING)
    request = project.github.api.seen("/statuses/")[-1]
    for body in ({"state": "red"}, {"context": "cco/gate"}, {"state": "error", "url": "x"}):
        request.body = body
        with pytest.raises((AssertionError, ValidationError)):
            Description("api.github.com").check_exchange(request)


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_only_a_comment_names_the_app_that_wrote_it(name):
    schemas = Description(name).document["components"]["schemas"]
    assert "performed_via_github_app" in schemas["issue-comment"]["properties"]
    assert "performed_via_github_app" not in schemas["pull-request-review"]["properties"]


def test_cco_reads_githubs_example_review_and_timeline(project):
    github = project.start(
        {".cco.yaml": "version: 2\napprovers: {reviews: true, logins: [octocat]}\n"}
    ).github
    example = Description("api.github.com").example
    head = project.commit(EDIT_GATED)
    [review] = example("/pulls/{pull_number}/reviews")
    github.api.reviews[1] = [{**review, "commit_id": head}]
    github.api.timelines[1] = example("/issues/{issue_number}/timeline")
    assert project.action().verdict.expect()["approved_by"] == "octocat"
    github.force_push()
    project.action().verdict.expect(GATED)


def test_cco_reads_githubs_example_replies(project):
    github, example = project.start().github, Description("api.github.com").example
    head = project.commit(EDIT_GATED)
    github.pull_request()
    [comment] = example("/issues/{issue_number}/comments")
    event = github.issue_comment(comment["user"]["login"], command(project))
    pull = overlay(example("/pulls/{pull_number}"), github.api.pulls[1])
    github.api.fail(r"GET .*/comments\?", Reply(200, [{**comment, "body": command(project)}]))
    github.api.fail("/permission", Reply(200, example("/collaborators/{username}/permission")))
    github.api.fail(r"/pulls/1\?", Reply(200, pull))
    github.api.fail(r"/pulls\?", Reply(200, [*example("/pulls"), pull]))
    assert (
        comment["user"]["login"]
        in github.run("issue_comment", event, REPORTING).verdict.expect()["approved_by"]
    )
    assert github.api.state(head) == "success"


@pytest.mark.parametrize(
    ("start", "files", "verdict"),
    [
        ({}, {"src/new.py": "x\n"}, "pass"),
        (ROUTED, {"AGENTS.md": "x\n", ".claude/a b#é\n\udcff": "x\n"}, "fail"),
        ({".cco.yaml": "mode: warn\n"}, EDIT_GATED, "warn"),
        ({".cco.yaml": "protectd: [src/]\n"}, EDIT_GATED, "error"),
    ],
)
def test_sarif_fits_its_schema(project, start, files, verdict):
    schema = load("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    formats = FormatChecker(())
    uri = re.compile(r"([\w.~:/?#@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*", re.ASCII)
    for name in ("uri", "uri-reference"):
        formats.checks(name)(uri.fullmatch)
    validator = validator_for(schema)(schema, format_checker=formats)
    project.start(start).commit(files)
    job = project.action(inputs={"sarif": "true"})
    assert job.verdict["verdict"] == verdict
    for text in (project.cco("check", "--format", "sarif").stdout, (job.workspace / "cco.sarif").read_text()):
        log = json.loads(text)
        validator.validate(log)
        log["runs"][0]["result"] = []
        assert not validator.is_valid(log)
