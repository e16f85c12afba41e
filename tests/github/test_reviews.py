"""Whose review counts, and which of their reviews."""

from types import SimpleNamespace

import pytest

from cco_action.errors import CcoError
from cco_action.github.events import Payload, PullRequest
from cco_action.github.rest import Client
from cco_action.github.reviews import Reviews
from cco_action.github.wake_up import woken_pull_request
from cco_action.model.finding import Finding
from cco_action.policy.document import Document
from cco_action.policy.model import Policy

HEAD, GONE = "b" * 40, "c" * 40
PULL = PullRequest(number=1, author="ana", branch="agent/work", head=HEAD, base_branch="main")
FINDING = Finding("human_gate_required", "CLAUDE.md", approvable=True)


def judge(commit):
    if commit == GONE:
        raise CcoError("fetch_failed", "It is gone.", "")
    return SimpleNamespace(covers=lambda change, finding: True)


def ask(**approvers):
    """Who approved, and the notes for a refusal."""
    config = {"version": 2, "approvers": {"reviews": True, **approvers}}
    reviews = Reviews(Client(), PULL, Policy({".cco.yaml": Document(".cco.yaml", config, {})}), judge)
    approval = reviews.approver(SimpleNamespace(change=None, findings=[FINDING]))
    return approval and approval.by, " ".join(reviews.notes([FINDING]))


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
        refs = {"head": {"ref": "work", "sha": str(each) * 40}, "base": {"ref": "main"}}
        api.pulls[each] = {"number": each, "state": state, "user": {"login": "ana"}, **refs}
    pull = woken_pull_request(Client(), Payload({"workflow_run": run}))
    assert (pull and (pull.number, pull.head)) == (number and (number, str(number) * 40))
