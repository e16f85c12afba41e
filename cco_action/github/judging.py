"""Fetch what an event is about, and put it to the engine."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from cco_action.engine.actor import Actor, current_actor
from cco_action.engine.approvals.reviewed import Reviewed, judge_reviewed
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.queued import judge_queued
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust, find_trust
from cco_action.git.remote import Remote, blobless_copy, retry_lazy_fetches
from cco_action.github import job
from cco_action.github.comments import Conversation
from cco_action.github.events import PullRequest
from cco_action.github.queue import Entry
from cco_action.github.rest import Client
from cco_action.github.reviews import Reviews
from cco_action.model.verdict import Verdict
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.text import decode, encode

_SHA256_ID_LENGTH = 64


@contextmanager
def repository_copy(any_commit: str) -> Iterator[Remote]:
    """An empty copy of the job's repository. The length of `any_commit` tells which hash it uses."""
    server = job.variable("GITHUB_SERVER_URL").rstrip("/")
    url = f"{server}/{job.variable('GITHUB_REPOSITORY')}"
    object_format = "sha256" if len(any_commit) == _SHA256_ID_LENGTH else "sha1"
    with blobless_copy(url, object_format, _credential_settings(server)) as remote:
        yield remote


def _credential_settings(server: str) -> list[tuple[str, str]]:
    token = job.text_input("token")
    if not token:
        return []
    credential = decode(base64.b64encode(encode(f"x-access-token:{token}")))
    return [(f"http.{server}/.extraheader", f"AUTHORIZATION: basic {credential}")]


def fetch_trust(remote: Remote, default_branch: str) -> Trust:
    """Fetch the default branch, and then the other branches that its policy trusts."""
    remote.fetch_branches([default_branch])
    trust = find_trust(remote.repo, HEADS + default_branch)
    if not trust.policy.trusted_branches:
        return trust
    remote.fetch_branches(name for name in remote.branches() if trust.policy.trusts(name))
    return find_trust(remote.repo, HEADS + default_branch)


class PullRequestJudge:
    """Judges one pull request, with the approvals that people gave on it."""

    def __init__(self, api: Client, remote: Remote, trust: Trust, conversation: Conversation) -> None:
        self._api = api
        self._remote = remote
        self._trust = trust
        self._conversation = conversation
        self._pull = conversation.pull

    def on_its_base(self) -> Verdict:
        self._remote.fetch_branches([self._pull.base_branch])
        base = self._remote.repo.refs[HEADS + self._pull.base_branch].oid
        return self._judge(self._pull.head, base, lambda request: judge_branches(self._trust, [request])[0])

    def in_the_queue(self, entry: Entry) -> Verdict:
        head = entry.merged_head or self._pull.head
        return self._judge(head, entry.base, lambda request: judge_queued(self._trust, request, entry.commit))

    def _judge(self, head: str, base: str, judge: Callable[[BranchRequest], Verdict]) -> Verdict:
        pull, policy = self._pull, self._trust.policy
        self._fetch(head)
        request = BranchRequest(
            branch=pull.branch,
            actor=actor_for(pull.author),
            stage="merge",
            head=head,
            base=base,
            task_id=task_id_input(),
            is_pull_request=True,
        )
        reviews = Reviews(self._api, pull, policy, partial(self._judge_reviewed, request))
        request = request._replace(approvers=[self._conversation.approver, reviews.approver])
        verdict = retry_lazy_fetches(lambda: judge(request))
        if not verdict.approval_id:
            return verdict
        notes = [*verdict.notes, *reviews.notes(verdict.findings), *_notes_for_the_author(pull, policy)]
        return verdict._replace(notes=notes)

    def _judge_reviewed(self, request: BranchRequest, commit: str) -> Reviewed:
        if commit != request.head:
            self._fetch(commit)
        return retry_lazy_fetches(lambda: judge_reviewed(self._trust, request, commit))

    def _fetch(self, commit: str) -> None:
        self._remote.fetch_commit(commit, f"refs/pull/{self._pull.number}/head")


def _notes_for_the_author(pull: PullRequest, policy: Policy) -> list[str]:
    """The author may be the only maintainer, and GitHub lets nobody review their own pull request."""
    author = pull.author
    if author.endswith("[bot]") or policy.agent_actor(author):
        return []
    if author.lower() in (policy.approver_logins or ()):
        return [f"{author} opened this pull request and is in approvers.logins, so can post that comment."]
    return [
        f"{author} opened this pull request, so can approve it only by comment, "
        f"and only once approvers.logins lists {author} in {names.CONFIG} on the default branch. "
        "Nobody outside that list can then approve."
    ]


def actor_for(login: str) -> Actor:
    if job.flag_input("agent", default=False):
        return Actor(login, "the input agent is true")
    return Actor(login, current_actor().declared)


def task_id_input() -> str | None:
    return job.text_input("task-id") or None
