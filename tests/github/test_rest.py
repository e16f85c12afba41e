"""The REST client against an API that fails."""

import time

import pytest
from support.api import FORBIDDEN, HANG, Api, Reply

from cco_action.errors import UsageError
from cco_action.github.rest import MAX_PAGES, MAX_WAIT_SECONDS, ApiError, Client

COMMENTS = "issues/1/comments"
# The reply, what the error says, and how many requests it takes to give up.
FAULTS = {
    "500": (Reply(500), "status 500", 4),
    "403": (FORBIDDEN, "status 403", 1),
    "429": (Reply(429, headers={"Retry-After": 0}), "rate limit", 4),
    "429 for a day": (Reply(429, headers={"Retry-After": 86400}), "rate limit", 1),
    "429 with no end": (Reply(429), "rate limit", 3),
    "no body": (Reply(200, b""), "not JSON", 1),
    "html": (Reply(200, b"<html>Please sign in</html>"), "not JSON", 1),
    "wrong shape": (Reply(200, {"message": "Hello"}), "not a list", 1),
    "cut short": (Reply(200, b"[]", {"Content-Length": 500}), "no answer", 1),
}


def comments():
    return list(Client().linked_pages(COMMENTS))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_an_error_that_names_it(api, waits, fault):
    reply, said, requests = FAULTS[fault]
    api.fail(COMMENTS, reply)
    with pytest.raises(ApiError, match=said):
        comments()
    assert len(api.requests) == requests


def test_a_server_that_hangs_is_given_up(api, waits, monkeypatch):
    monkeypatch.setenv("CCO_API_TIMEOUT", "0.1")
    api.fail(COMMENTS, HANG)
    with pytest.raises(ApiError, match="no answer"):
        comments()
    assert len(api.requests) <= 2


def test_a_passing_fault_is_retried(api, waits):
    comment = api.comment("ben", "Hello.")
    api.fail(COMMENTS, Reply(502), times=1)
    api.fail("/statuses/", Reply(500), times=1)
    assert comments() == [comment]
    Client().write("POST", "statuses/abc", {"context": "cco/gate", "state": "success"})
    assert api.states("abc") == ["success"]


def test_retry_after_is_obeyed(api, waits):
    api.fail(COMMENTS, Reply(429, headers={"Retry-After": 2}), times=1)
    assert comments() == []
    assert waits == [2]


SECONDARY_LIMIT = {"message": "You have exceeded a secondary rate limit."}


@pytest.mark.parametrize(
    ("reply", "times", "expected"),
    [
        (Reply(403, SECONDARY_LIMIT, {"Retry-After": 60}), 2, [60, 60]),
        (Reply(403, SECONDARY_LIMIT), 2, [60, 120]),
        (Reply(429), 1, [60]),
    ],
)
def test_a_secondary_rate_limit_is_waited_out(api, waits, reply, times, expected):
    api.fail(COMMENTS, reply, times)
    assert comments() == []
    assert waits == expected


def test_the_rate_limits_reset_is_awaited(api, waits):
    reset = int(time.time()) + 20
    api.fail(COMMENTS, Reply(403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset}), times=1)
    assert comments() == []
    assert time.time() + sum(waits) >= reset


def test_all_waits_share_one_budget(api, waits):
    client = Client()
    limited = Reply(429, headers={"Retry-After": MAX_WAIT_SECONDS - 1})
    api.fail(COMMENTS, limited, times=1)
    client.get(COMMENTS)
    api.fail(COMMENTS, limited, times=1)
    with pytest.raises(ApiError, match="rate limit"):
        client.get(COMMENTS)
    assert sum(waits) <= MAX_WAIT_SECONDS


def test_pages_that_never_end_are_given_up(api):
    link = f'<{api.url}/repos/example/shop/{COMMENTS}?page=2>; rel="next"'
    api.fail(COMMENTS, Reply(200, [], {"Link": link}))
    with pytest.raises(ApiError, match="pages"):
        comments()
    assert len(api.requests) == MAX_PAGES


@pytest.mark.parametrize("value", ["soon", "-1", "0", "nan"])
def test_a_bad_time_out_is_named(api, monkeypatch, value):
    monkeypatch.setenv("CCO_API_TIMEOUT", value)
    with pytest.raises(UsageError, match="CCO_API_TIMEOUT"):
        Client()


@pytest.mark.parametrize("header", ["Link", "Location"])
def test_the_token_does_not_follow_a_link_to_another_server(api, request, header):
    elsewhere = Api()
    request.addfinalizer(elsewhere.close)
    replies = {
        "Link": Reply(200, [], {"Link": f'<{elsewhere.url}/more>; rel="next"'}),
        "Location": Reply(302, headers={"Location": f"{elsewhere.url}/more"}),
    }
    api.fail(COMMENTS, replies[header])
    with pytest.raises(ApiError):
        comments()
    assert not any("authorization" in sent.headers for sent in elsewhere.requests)
