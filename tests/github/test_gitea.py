"""Gitea's JSON, as 1.25 sends it. tests/integration/test_gitea.py runs against the server itself."""

import json
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest
from support.api import FORBIDDEN, MARKER, Reply, zipped

from cco_action.errors import CcoError
from cco_action.github.comments import Conversation
from cco_action.github.forges.choice import connect
from cco_action.github.people import approver_behind, notes_on_who_may_approve
from cco_action.github.records import Account, PullRequest
from cco_action.policy.model import Policy

OLD, HEAD = "a" * 40, "b" * 40
PULL = PullRequest(number=1, author="ana", branch="agent/work", head=HEAD, base_branch="main")
NOON, LOCAL_NOON = datetime(2026, 3, 1, 12, tzinfo=timezone.utc), "2026-03-01T17:30:00+05:30"
JOB = {"login": "gitea-actions", "id": -2}
BEN = Account("ben", "person")


def forge_under(prefix, api, monkeypatch):
    api.prefix = prefix
    monkeypatch.setenv("GITHUB_API_URL", api.url)
    return connect()


@pytest.fixture
def gitea(api, monkeypatch):
    return forge_under("/api/v1", api, monkeypatch)


@pytest.fixture(params=["/api/v1", "/api/v3"], ids=["taken for Gitea", "taken for GitHub"])
def forge(api, monkeypatch, request):
    return forge_under(request.param, api, monkeypatch)


@pytest.mark.parametrize(
    ("fields", "verdicts"),
    [
        ({"state": "APPROVED", "dismissed": False}, ["approved"]),
        ({"state": "APPROVED", "stale": True}, ["approved"]),  # cco compares the content itself
        ({"state": "APPROVED", "dismissed": True}, ["dismissed"]),
        ({"state": "REQUEST_CHANGES"}, ["rejected"]),
        ({"state": "A_NEW_WORD"}, ["rejected"]),
        ({"state": "COMMENT"}, []),
        ({"state": "REQUEST_REVIEW", "commit_id": ""}, []),
    ],
    ids=str,
)
def test_the_verdict_of_a_review(api, forge, fields, verdicts):
    api.review("ben", HEAD).update(fields, submitted_at=LOCAL_NOON)
    assert forge.reviews(PULL) == [(BEN, verdict, HEAD, NOON) for verdict in verdicts]


@pytest.mark.parametrize(
    ("user", "may_approve"),
    [
        (JOB, False),
        ({"login": "gitea-actions"}, False),
        ({"login": "Ghost", "id": -1}, False),
        ({"login": "ben", "id": 2}, True),
    ],
    ids=str,
)
def test_only_a_person_approves(api, forge, user, may_approve):
    api.review("ben", HEAD)["user"] = user
    [review] = forge.reviews(PULL)
    assert bool(approver_behind(forge, PULL, Policy({}), review.author)) == may_approve


def test_an_imported_comment_is_not_the_importers_word(api, forge):
    for writer in ("", "eve"):
        api.comment("ben", "Fine.")["original_author"] = writer
    assert [comment.is_by_proxy for comment in forge.comments(PULL)] == [False, True]


def test_the_timeline(api, forge):
    items = [
        ("comment", "Fine."),
        ("pull_push", json.dumps({"is_force_push": False, "commit_ids": [OLD]})),
        ("pull_push", json.dumps({"is_force_push": True, "commit_ids": [OLD, HEAD]})),
        ("pull_push", "damaged"),
        ("change_target_branch", ""),
    ]
    api.timelines[1] = [
        {"id": number, "type": kind, "body": body, "created_at": LOCAL_NOON}
        for number, (kind, body) in enumerate(items)
    ]
    expected = [("forced_push", NOON, HEAD), ("forced_push", NOON, None), ("base_change", NOON, None)]
    assert forge.timeline(PULL) == expected


def test_the_owner_may_approve_and_a_refusal_to_tell_names_the_setting(api, forge):
    api.roles["ben"] = "owner"
    assert approver_behind(forge, PULL, Policy({}), BEN).is_general()
    api.fail("/permission", FORBIDDEN)
    with pytest.raises(CcoError, match=r"approvers\.logins is needed"):
        approver_behind(forge, PULL, Policy({}), BEN).is_general()


@pytest.mark.parametrize(("user", "is_needed"), [(JOB, True), ({"login": "admin"}, False)])
def test_with_the_jobs_token_the_first_refusal_names_the_setting(api, gitea, user, is_needed):
    api.fail(r"/user\?", Reply(200, user))
    [note] = notes_on_who_may_approve(gitea, PULL, Policy({}))
    assert ("approvers.logins is needed" in note) == is_needed
    assert approver_behind(gitea, PULL, Policy({}), BEN).is_general() != is_needed


def test_only_the_real_job_owns_ccos_comment(api, forge):
    namesake = api.comment("gitea-actions", MARKER)
    own = api.comment(None, MARKER)
    own["user"] = JOB
    Conversation(forge, PULL).publish("Refused.", Policy({}), create=True)
    assert api.comments[1] == [{**namesake, "body": MARKER}, {**own, "body": f"{MARKER}\nRefused."}]


@pytest.mark.parametrize("later_pages", ["paged", "ignored", "null"])
def test_a_list_is_read_to_its_end_and_once(api, gitea, later_pages):
    comments = [api.comment("ben", "Fine.") for _ in range(70)]
    if later_pages != "paged":
        api.fail("page=", Reply(200, comments if later_pages == "ignored" else None))
        api.fail("/comments", Reply(200, comments))
    assert [each.id for each in gitea.comments(PULL)] == [each["id"] for each in comments]


def test_runs_come_from_the_tasks_since_the_pull_request_was_opened(api, gitea):
    common = {"workflow_id": "retest.yml", "event": "pull_request", "head_branch": "#1", "head_sha": HEAD}
    common |= {"status": "success", "created_at": LOCAL_NOON, "updated_at": LOCAL_NOON}
    differences = [
        {"status": "running"},
        {"status": "skipped"},
        {"status": "failure", "head_branch": "#2"},
        {"workflow_id": "other.yml"},
        {"head_branch": "main"},
        {},
        {"created_at": "2026-03-01T11:59:59Z"},
    ]
    tasks = [{**common, **each, "id": 90 - n, "run_number": 9 - n} for n, each in enumerate(differences)]
    api.pulls[1] = {"created_at": LOCAL_NOON}
    api.fail("/tasks", Reply(200, {"workflow_runs": tasks}))
    runs = [(run.number, run.state, run.pull_number) for run in gitea.runs("retest.yml", PULL, HEAD)]
    assert runs == [(9, "unfinished", 1), (8, "abandoned", 1), (7, "ended", 2), (4, "ended", 1)]


def test_an_artifact_belongs_to_a_run_by_its_number_and_not_its_id(api, gitea):
    api.pulls[1] = {"head": {"ref": "work", "sha": HEAD, "repo": {"full_name": "ana/app"}}}
    for run_id, number in ((7, 3), (3, 1)):
        api.end_run(api.start_run(id=run_id), zipped("results"))
        api.fail(rf"/runs/{run_id}\?", Reply(200, {"run_number": number}))
    api.fail(r"/artifacts\?", Reply(200, {"artifacts": api.artifacts}))
    [found] = gitea.artifacts(SimpleNamespace(number=3), f"cco-retest-{HEAD}")
    assert found.id == api.artifacts[0]["id"]
