"""Whose review counts, and which of their reviews."""

from types import SimpleNamespace

import pytest
from support.api import FORBIDDEN, FORCED_PUSH, NOT_FOUND, Reply

from cco_action.errors import CcoError
from cco_action.github.forges.choice import connect
from cco_action.github.payload import Payload
from cco_action.github.records import PullRequest
from cco_action.github.retest_job import RetestJob
from cco_action.github.reviews import Reviews
from cco_action.github.timeline import Timeline
from cco_action.github.wake_up import woken_pull_request
from cco_action.model.finding import Finding
from cco_action.policy.document import Document
from cco_action.policy.model import Policy

HEAD, GONE = "b" * 40, "f" * 40
PULL = PullRequest(number=1, author="ana", branch="agent/work", head=HEAD, base_branch="main")
FINDING = Finding("human_gate_required", "CLAUDE.md", approvable=True)
# Commits by letter, each with its history: c is on top of b, and b of a. d and e stand alone.
HISTORIES = {"a": "a", "b": "ab", "c": "abc", "d": "d", "e": "e"}


def oid(letter):
    return letter * 40


def new_commits(commit):
    return [oid(letter) for letter in HISTORIES[commit[0]]]


def judge(commit):
    if commit == GONE:
        raise CcoError("fetch_failed", "It is gone.", "")
    return SimpleNamespace(covers=lambda change, finding: True)


def ask(judge=judge, **approvers):
    """Who approved, and the notes for a refusal."""
    config = {"version": 2, "approvers": {"reviews": True, **approvers}}
    policy, api = Policy({".cco.yaml": Document(".cco.yaml", config, {})}), connect()
    reviews = Reviews(
        api, PULL, policy, judge, Timeline(api, PULL, new_commits), RetestJob(api, PULL, policy)
    )
    approvals = reviews.approvals(SimpleNamespace(change=None, findings=[FINDING], is_for_results=False))
    return next((each.by.name for each in approvals), None), " ".join(reviews.notes([FINDING]))


@pytest.mark.parametrize(
    ("states", "approver"),
    [
        ("APPROVED COMMENTED PENDING", "ben"),
        ("CHANGES_REQUESTED APPROVED", "ben"),
        ("APPROVED CHANGES_REQUESTED COMMENTED", None),
        ("APPROVED DISMISSED", None),
        ("COMMENTED", None),
        ("COMMENTED " * 120 + "APPROVED", "ben"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_the_latest_verdict_counts(api, states, approver):
    for state in states.split():
        api.review("ben", HEAD, state)
    assert ask()[0] == approver


def test_latest_means_submitted_last(api):
    api.review("ben", HEAD, "CHANGES_REQUESTED")["submitted_at"] = "2026-03-02T00:00:00Z"
    api.review("ben", HEAD)
    assert ask()[0] is None


def test_the_same_people_count_as_for_a_comment(api):
    api.roles.update({"reader": "read", "copilot": "admin", "renovate[bot]": "admin"})
    for login in ("ana", "reader", "stranger", "Copilot", "renovate[bot]", None):
        api.review(login, HEAD)
    assert ask()[0] is None
    api.review("ben", HEAD)
    assert ask()[0] == "ben"
    assert ask(logins=["Reader"])[0] == "reader"
    assert ask(logins=["lead"])[0] is None


def test_reviews_are_not_read_unless_the_policy_asks(api):
    api.review("ben", HEAD)
    assert ask(reviews=False) == (None, "")
    assert api.requests == []


def list_pull(api, number, head, state="open"):
    refs = {"head": {"ref": "work", "sha": head}, "base": {"ref": "main"}}
    api.pulls[number] = {"number": number, "state": state, "user": {"login": "ana"}, **refs}


# The heads of the forced pushes before and after the review (? for an event that names none), the commit that
# the review now names, and the branch's head.
FORCED_PUSHES = {
    "before_the_review": ("b?", "", "b", "b", True),
    "rebased_twice_and_not_moved": ("", "de", "b", "e", True),
    "only_dropped_the_reviewed_commit": ("", "a", "b", "a", True),
    "unnamed_but_not_the_reviewed_commit": ("", "d?", "b", "e", True),
    "moved": ("", "b", "b", "b", False),
    "moved_by_the_first_of_two": ("", "bd", "b", "d", False),
    "away_and_back": ("b", "db", "b", "b", False),
    "moved_and_then_ordinary_pushes": ("", "a", "a", "c", False),
    "moved_on_with_an_ordinary_push": ("", "a", "b", "c", False),
    "moved_on_and_then_rebased": ("", "ad", "b", "d", False),
    "unnamed": ("", "?", "b", "c", False),
    "unnamed_and_then_rebased": ("", "?d", "b", "d", False),
    "moved_to_a_head_newer_than_the_events": ("", "?", "d", "d", False),
}


@pytest.mark.parametrize(
    ("before", "after", "named", "head", "counts"), FORCED_PUSHES.values(), ids=FORCED_PUSHES
)
def test_a_review_counts_unless_a_later_forced_push_can_have_moved_it(
    api, before, after, named, head, counts
):
    def push(heads):
        for letter in heads:
            api.event(FORCED_PUSH, None if letter == "?" else oid(letter))

    list_pull(api, 1, oid(head))
    push(before)
    api.review("ben", oid(named))
    push(after)
    approver, notes = ask()
    assert (approver, "force-pushed after it" in notes) == (("ben", False) if counts else (None, True))


@pytest.mark.parametrize(
    ("kind", "time", "note"),
    [
        (FORCED_PUSH, "2026-03-01T11:59:59Z", None),
        (FORCED_PUSH, "2026-03-01T13:00:00+02:00", None),
        (FORCED_PUSH, "2026-03-01T12:00:00Z", "approve it in a new review"),
        (FORCED_PUSH, "yesterday", "created_at is not a time"),
        (FORCED_PUSH, None, "no usable created_at"),
        ("base_ref_changed", "2026-03-01T11:59:59Z", None),
        ("base_ref_changed", "2026-03-01T12:00:01Z", "base branch was changed"),
        ("referenced", "2026-03-01T12:00:01Z", None),
        ("committed", None, None),
    ],
)
def test_an_event_on_the_timelines_second_page_and_a_review_at_noon(api, kind, time, note):
    api.review("ben", HEAD)
    for _ in range(100):
        api.event("labeled")
    api.event(kind, HEAD)["created_at"] = time
    approver, notes = ask()
    assert approver == (None if note else "ben")
    assert not note or (note in notes and "does not cover" not in notes)


@pytest.mark.parametrize("reply", [NOT_FOUND, FORBIDDEN, Reply(200, {})])
def test_without_the_timeline_a_review_lifts_nothing_and_the_note_says_why(api, reply):
    api.review("ben", HEAD)
    api.fail("/timeline", reply)
    approver, notes = ask()
    assert approver is None
    assert "could not tell whether a forced push moved it" in notes and "issues/1/timeline" in notes


def test_the_timeline_is_read_only_for_a_review_that_would_count(api):
    api.review("ana", HEAD)
    api.review("ben", HEAD)
    assert ask(lambda commit: SimpleNamespace(covers=lambda change, finding: False))[0] is None
    assert api.seen("/timeline") == []


@pytest.mark.parametrize("commit", [GONE, None, "--upload-pack=x"])
def test_a_review_without_its_commit_says_so_and_spoils_no_other(api, commit):
    api.review("ben", commit)
    approver, notes = ask()
    assert approver is None
    assert "ben lifts nothing. Its commit could not be fetched" in notes
    api.roles["lead"] = "admin"
    api.review("lead", HEAD)
    assert ask()[0] == "lead"


@pytest.mark.parametrize(
    ("run", "number"),
    [
        ({"display_title": "2", "head_sha": "1" * 40}, 2),
        ({"display_title": "Fix it", "head_sha": "2" * 40, "pull_requests": []}, 2),
        ({"head_sha": GONE, "pull_requests": [None, {"number": 2}]}, 2),
        ({"display_title": "../../user", "head_sha": GONE, "pull_requests": "x"}, None),
        ({"display_title": "3", "head_sha": "3" * 40}, None),
    ],
)
def test_a_wake_up_only_picks_among_the_open_pull_requests(api, run, number):
    for each, state in ((1, "open"), (2, "open"), (3, "closed")):
        list_pull(api, each, str(each) * 40, state)
    pull = woken_pull_request(connect(), Payload({"workflow_run": run}))
    assert (pull and (pull.number, pull.head)) == (number and (number, str(number) * 40))
