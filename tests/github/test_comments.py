"""Whose comment approves, and which comment is cco's own."""

import pytest
from support.api import ACTIONS_BOT, FORBIDDEN, MARKER, Reply

from cco_action.engine.approvals.ids import ApprovalRequest
from cco_action.errors import CcoError
from cco_action.github.comments import Conversation
from cco_action.github.forges.choice import connect
from cco_action.github.records import PullRequest
from cco_action.policy.document import Document
from cco_action.policy.model import Policy

ID = "a" * 40
APPROVE = f"/cco approve {ID}"
PULL = PullRequest(number=1, author="ana", branch="agent/work", head="b" * 40, base_branch="main")
BUILD_AGENT = {"actors": ["build-agent"]}


def policy(**config):
    return Policy({".cco.yaml": Document(".cco.yaml", config, {})})


def approver(**config):
    request = ApprovalRequest(ID, [], [], None, policy(**config))
    approvals = Conversation(connect(), PULL).approvals(request)
    return next((each.by.name for each in approvals if each.by.is_general()), None)


def publish(text, create=True):
    Conversation(connect(), PULL).publish(text, policy(), create)


@pytest.mark.parametrize("role", ["admin", "maintain", "write"])
def test_with_no_list_only_someone_else_who_can_write_counts(api, role):
    api.roles.update(reader="read", sorter="triage", nobody="none", lead=role)
    machines = ("Build-Agent", "Copilot", "renovate[bot]", ACTIONS_BOT)
    api.roles.update({login.lower(): "admin" for login in machines})
    for login in ("ana", "ANA", "reader", "sorter", "nobody", "stranger", None, *machines):
        api.comment(login, APPROVE)
    assert approver(agents=BUILD_AGENT) is None
    api.comment("lead", APPROVE)
    assert approver(agents=BUILD_AGENT) == "lead"


def test_with_a_list_only_its_people_count_and_the_author_may_be_one(api):
    config = {"agents": BUILD_AGENT, "approvers": {"logins": ["ANA", "build-agent", "renovate[bot]"]}}
    for login in ("ben", "ana2", "build-agent", "renovate[bot]"):
        api.comment(login, APPROVE)
    assert approver(**config) is None
    api.comment("ana", APPROVE)
    assert approver(**config) == "ana"


def test_someone_whom_everyone_except_makes_an_agent_does_not_count(api):
    agents = {"everyone_except": ["ana", "cy"]}
    api.comment("ben", APPROVE)
    assert approver(agents=agents) is None
    api.roles["cy"] = "write"
    api.comment("cy", APPROVE)
    assert approver(agents=agents) == "cy"


def test_only_a_persons_own_unedited_comment_on_this_pull_request_counts(api):
    api.comment("ben", APPROVE, edited=True)
    api.comment("ben", APPROVE, number=2)
    api.comment("ben", f"{MARKER}\n\n{APPROVE}")
    api.comment("ben", APPROVE)["performed_via_github_app"] = {"slug": "an-app"}
    assert approver() is None
    api.comment("ben", APPROVE)
    assert approver() == "ben"


def test_a_permission_is_asked_once_for_each_person(api):
    for _ in range(5):
        api.comment("stranger", APPROVE)
    assert approver() is None
    assert len(api.seen("/permission")) == 1


@pytest.mark.parametrize("reply", [FORBIDDEN, Reply(429, headers={"Retry-After": 0})], ids=["403", "429"])
def test_a_permission_that_cannot_be_read_is_an_error(api, reply):
    api.comment("ben", APPROVE)
    api.fail("/permission", reply)
    with pytest.raises(CcoError, match="permission"):
        approver()


@pytest.mark.parametrize(
    ("where", "body"),
    [("/permission", {"message": "Hello"}), ("/comments", [None, 3, {}]), ("/comments", [])],
    ids=["wrong shape", "wrong items", "empty page"],
)
def test_an_answer_that_makes_no_sense_approves_nothing(api, where, body):
    api.comment("ben", APPROVE)
    api.fail(where, Reply(200, body))
    assert approver() is None


def test_a_persons_comment_with_the_marker_is_not_taken_over(api):
    theirs = api.comment("eve", f"{MARKER}\nAll is well.")
    publish("Refused.")
    assert theirs["body"] == f"{MARKER}\nAll is well."
    assert api.own_comments() == [f"{MARKER}\nRefused."]


def test_a_comment_is_not_doubled_when_its_reply_is_lost(api):
    def stored_but_lost():
        api.comment(ACTIONS_BOT, api.requests[-1].body["body"])
        return Reply(502)

    api.fail("POST .*/comments", stored_but_lost, times=1)
    publish("Refused.")
    assert len(api.own_comments()) == 1


def test_a_comment_that_a_server_error_lost_is_sent_again(api):
    api.fail("POST .*/comments", Reply(502), times=1)
    publish("Refused.")
    assert len(api.own_comments()) == 1
