"""The part of GitHub's API that Gitea has copied.

What decides an approval is read here, in the words of both forges. So a review that was withdrawn approves
nothing, even if cco takes one forge for the other.
"""

import json
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote

from cco_action.errors import CcoError
from cco_action.github.payload import Payload, is_commit_id
from cco_action.github.records import Account, Artifact, Comment, Forge, PullRequest, Review, TimelineEvent
from cco_action.github.rest import ApiError, Client

GITEA_JOB_LOGIN = "gitea-actions"
_GITHUB_JOB_LOGIN = "github-actions[bot]"
_MAY_WRITE = ("owner", "admin", "maintain", "write")  # only Gitea says owner
# GitHub's two, then Gitea's. Any other state withdraws an approval, so a new word cannot keep one alive.
_STATES_WITHOUT_A_VERDICT = ("COMMENTED", "PENDING", "COMMENT", "REQUEST_REVIEW")


class CommonApi(Forge):
    """The requests that both forges answer alike."""

    def __init__(self, api: Client) -> None:
        self._api = api

    @abstractmethod
    def _list(self, path: str, key: str | None = None) -> Iterator[Payload]:
        """The items of every page of a list. Some answers hold their list under a `key`."""

    @abstractmethod
    def _link_to_this_run(self) -> str | None: ...

    def pull_request(self, number: int) -> PullRequest:
        return read_pull_request(Payload(self._api.get(f"pulls/{number}")))

    def open_pull_requests(self, *, head: str) -> list[PullRequest]:
        listed = self._list("pulls?state=open")
        return [read_pull_request(each) for each in listed if each.commit("head.sha") == head]

    def open_pull_request(self, number: str) -> PullRequest | None:
        for each in self._list("pulls?state=open"):
            if str(each.find("number")) == number:
                return read_pull_request(each)
        return None

    def comments(self, pull: PullRequest) -> list[Comment]:
        listed = self._list(f"issues/{pull.number}/comments")
        return [_comment(each) for each in listed if isinstance(each.find("body"), str)]

    def reviews(self, pull: PullRequest) -> list[Review]:
        listed = self._list(f"pulls/{pull.number}/reviews")
        return [_review(each) for each in listed if each.find("state") not in _STATES_WITHOUT_A_VERDICT]

    def timeline(self, pull: PullRequest) -> list[TimelineEvent]:
        listed = self._list(f"issues/{pull.number}/timeline")
        return list(filter(None, map(_timeline_event, listed)))

    def has_write_access(self, login: str) -> bool:
        try:
            answer = Payload(self._api.get(f"collaborators/{quote(login, safe='')}/permission"))
        except ApiError as error:
            if error.status == 404:
                return False
            raise
        return answer.find("permission") in _MAY_WRITE

    @cached_property
    def token_owner(self) -> str | None:
        try:
            return Payload(self._api.get("/user")).get("login", str)
        except CcoError:
            return None

    def download(self, artifact: Artifact, size: int) -> bytes:
        return self._api.download(f"actions/artifacts/{artifact.id}/zip", size)

    def add_comment(self, pull: PullRequest, body: str) -> None:
        self._api.write("POST", f"issues/{pull.number}/comments", {"body": body}, repeatable=False)

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._api.write("PATCH", f"issues/comments/{comment.id}", {"body": body})

    def set_status(self, commit: str, status: dict[str, str]) -> None:
        if link := self._link_to_this_run():
            status = {**status, "target_url": link}
        self._api.write("POST", f"statuses/{commit}", status)


def read_pull_request(payload: Payload, prefix: str = "") -> PullRequest:
    """From an answer of the API, or from the part of an event that `prefix` leads to."""
    return PullRequest(
        number=payload.get(f"{prefix}number", int),
        author=payload.get(f"{prefix}user.login", str),
        branch=payload.get(f"{prefix}head.ref", str),
        head=payload.commit(f"{prefix}head.sha"),
        base_branch=payload.ref(f"{prefix}base.ref"),
        head_repository=payload.find(f"{prefix}head.repo.full_name"),
        is_closed=payload.find(f"{prefix}state") == "closed",
    )


def read_artifact(artifact: Payload) -> Artifact:
    return Artifact(
        id=artifact.get("id", int),
        size=artifact.get("size_in_bytes", int),
        created_at=artifact.time("created_at"),
        is_expired=bool(artifact.find("expired")),
    )


def _author(post: Payload) -> Account:
    login, user_id = post.find("user.login"), post.find("user.id")
    if not isinstance(login, str):
        return Account("", "unknown")
    # Gitea's built-in users, one of which stands for every deleted account, have ids below zero.
    is_built_in = isinstance(user_id, int) and user_id < 0
    if login == _GITHUB_JOB_LOGIN or (login == GITEA_JOB_LOGIN and is_built_in):
        return Account(login, "job")
    if login.endswith("[bot]"):
        return Account(login, "app")
    if is_built_in or login == GITEA_JOB_LOGIN or post.find("user.type") == "Bot":
        return Account(login, "unknown")
    return Account(login, "person")


def _comment(comment: Payload) -> Comment:
    created = comment.find("created_at")
    return Comment(
        id=comment.get("id", int),
        author=_author(comment),
        body=comment.find("body"),
        may_be_edited=not created or created != comment.find("updated_at"),
        # Gitea files an imported comment under whoever imported it, and keeps its writer as original_author.
        is_by_proxy=bool(comment.find("performed_via_github_app") or comment.find("original_author")),
    )


def _review(review: Payload) -> Review:
    state, commit = review.find("state"), review.find("commit_id")
    # GitHub rewrites the state of a dismissed review. Gitea keeps it, and sets a flag.
    is_dismissed = state == "DISMISSED" or review.find("dismissed")
    return Review(
        author=_author(review),
        verdict="dismissed" if is_dismissed else "approved" if state == "APPROVED" else "rejected",
        commit=commit if is_commit_id(commit) else None,
        submitted_at=review.time("submitted_at"),
    )


def _timeline_event(item: Payload) -> TimelineEvent | None:
    """GitHub names what happened in `event`, and Gitea in `type`."""
    name = item.find("event") or item.find("type")
    if name in ("base_ref_changed", "change_target_branch"):
        return TimelineEvent("base_change", item.time("created_at"))
    if name == "head_ref_force_pushed":
        return TimelineEvent("forced_push", item.time("created_at"), item.find("commit_id"))
    if name == "pull_push":
        return _forced_push_on_gitea(item)
    return None


def _forced_push_on_gitea(item: Payload) -> TimelineEvent | None:
    """Gitea describes every push as JSON in the item's body. For a forced one, it lists the old and the new head."""
    try:
        push = Payload(json.loads(item.get("body", str)))
    except ValueError:
        push = Payload(None)
    if push.find("is_force_push") is False:
        return None
    heads = push.find("commit_ids")
    new_head = heads[-1] if heads and isinstance(heads, list) else None
    return TimelineEvent("forced_push", item.time("created_at"), new_head)
