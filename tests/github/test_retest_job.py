"""Which run of cco-retest.yml counts, and what becomes of an artifact that cannot be used."""

import contextlib
import itertools
import zipfile
from types import SimpleNamespace

import pytest
from support.api import FORBIDDEN, NOT_FOUND, REPOSITORY, Reply, zipped
from support.retested import BENT, FIXED

from cco_action.engine.saved_results import write_results
from cco_action.github.artifacts import UnusableArtifact, read_file
from cco_action.github.forges.choice import connect
from cco_action.github.records import Artifact, PullRequest
from cco_action.github.retest_job import RetestJob
from cco_action.model.results import NoResults, Results
from cco_action.policy.model import Policy

FORK, HEAD = "a" * 40, "b" * 40
CHANGE = SimpleNamespace(
    fork=SimpleNamespace(root=FORK), head=SimpleNamespace(root=HEAD), result=SimpleNamespace(diff=["shop.py"])
)
OURS = Results(FORK, HEAD, FIXED)
SAVED = write_results(OURS)
LIMIT = 4096


def archive(**changed):
    return zipped(write_results(OURS._replace(**changed)))


@pytest.fixture
def job(api, monkeypatch):
    """That of a pull request from a fork."""
    monkeypatch.setattr("cco_action.github.retest_job.MAX_BYTES", LIMIT)
    api.pulls[1] = {"head": {"ref": "agent/work", "sha": HEAD, "repo": {"full_name": "cy/shop"}}}
    return RetestJob(connect(), PullRequest(1, "cy", "agent/work", HEAD, "main", "cy/shop"), Policy({}))


def assert_unusable(job, words):
    found = job.results(CHANGE)
    assert isinstance(found, NoResults) and not job.is_awaited
    assert words in f"{found.reason} {found.advice}" and "close and reopen" in found.advice


@pytest.mark.parametrize(
    "other",
    [
        {"conclusion": "skipped"},
        {"conclusion": "cancelled"},
        {"event": "push"},
        {"display_title": "2"},
        {"head_branch": "agent/other"},
        {"head_repository": {"full_name": REPOSITORY}},
        {"head_repository": None},
        {"created_at": "2026-01-01T00:00:00Z"},
    ],
    ids=str,
)
def test_a_run_that_does_not_count(api, job, other):
    api.end_run(api.start_run(), archive())
    api.end_run(run := api.start_run(), archive(suites=BENT))
    run.update(other)
    assert job.results(CHANGE) == OURS


@pytest.mark.parametrize(
    "state", [{"status": "queued"}, {"status": "completed", "conclusion": "action_required"}]
)
def test_the_newest_run_is_awaited(api, job, state):
    api.end_run(api.start_run(), archive())
    api.start_run(**state)
    assert isinstance(job.results(CHANGE), NoResults)
    assert (job.is_awaited, job.ended_at) == (True, None)


def test_a_re_run_replaces_the_results_and_other_artifacts_do_not(api, job):
    run = api.start_run()
    api.end_run(run, archive(suites=BENT))
    api.end_run(run, archive())
    api.end_run(run, archive(suites=BENT), name="coverage")
    assert job.results(CHANGE) == OURS


def test_the_file_store_gets_no_login(api, job, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login decoy password decoy\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    api.end_run(api.start_run(), archive())
    assert job.results(CHANGE) == OURS
    logins = [request.headers.get("authorization") for request in api.requests]
    assert logins == [*["Bearer dummy-token"] * 3, None]


@pytest.mark.parametrize(
    ("content", "fields", "words"),
    [
        (None, {}, "left no results"),
        (archive(), {"expired": True}, "has expired"),
        (archive(), {"size_in_bytes": 10**12}, "more than 4,096 bytes"),
        (b" " * 200_000, {"size_in_bytes": 1}, "more than 4,096 bytes"),
        (zipped(SAVED + b" " * 10**6), {}, "more than 4,096 bytes"),
        (zipped(SAVED, method=zipfile.ZIP_BZIP2), {}, "packed by a method"),
        (zipped(SAVED, name="../cco-retest.json"), {}, "has no file"),
        (archive()[:-30], {}, "not a sound zip"),
        (zipped(SAVED[:-9]), {}, "damaged"),
        (archive(head="c" * 40), {}, "another commit"),
        (archive(fork="c" * 40), {}, "merge base has changed"),
        (archive(suites=[]), {}, "ran no tests"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_artifact_that_cannot_be_used(api, job, content, fields, words):
    api.end_run(api.start_run(), content, **fields)
    assert_unusable(job, words)


def test_no_damaged_byte_changes_the_file_or_escapes_as_another_error():
    sound = zipped(b"results" * 9)
    artifact = Artifact(1, len(sound), None, is_expired=False)
    for place, byte in itertools.product(range(len(sound)), (0, 1, 0x80, 0xFF)):
        damaged = sound[:place] + bytes([byte]) + sound[place + 1 :]
        store = SimpleNamespace(download=lambda artifact, size, damaged=damaged: damaged)
        with contextlib.suppress(UnusableArtifact):
            assert read_file(store, artifact, "cco-retest.json", LIMIT) == b"results" * 9


@pytest.mark.parametrize(
    ("route", "reply", "words"),
    [
        (r"/runs\?", FORBIDDEN, "actions: read"),
        (r"/runs\?", NOT_FOUND, "must exist"),
        (r"/runs\?", Reply(200, {"workflow_runs": None}), "not a list"),
        (r"/artifacts\?", Reply(502), "Comment /cco"),
        ("/zip", Reply(410), "status 410"),
        ("/file-store/", Reply(200, b"cut", {"Content-Length": 99}), "broke off"),
    ],
)
def test_a_failure_of_the_api(api, job, waits, route, reply, words):
    api.end_run(api.start_run(), archive())
    api.fail(route, reply)
    assert_unusable(job, words)
