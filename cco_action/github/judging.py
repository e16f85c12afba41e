"""Fetch what an event is about, and put it to the engine."""

import base64
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial

from cco_action.engine.actor import Actor, current_actor
from cco_action.engine.approvals.awaited import awaited_approvers
from cco_action.engine.approvals.ids import FindApprovals
from cco_action.engine.approvals.reviewed import Reviewed, judge_reviewed
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.queued import judge_queued
from cco_action.engine.policies import PolicyReader
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust, find_trust
from cco_action.git import history
from cco_action.git.remote import Remote, blobless_copy, retry_lazy_fetches
from cco_action.github import job
from cco_action.github.comments import Conversation
from cco_action.github.people import notes_on_who_may_approve
from cco_action.github.queue import QueueEntry
from cco_action.github.records import Forge
from cco_action.github.retest_job import RetestJob
from cco_action.github.reviews import Reviews
from cco_action.github.timeline import Timeline
from cco_action.model.finding import GENERAL_APPROVERS
from cco_action.model.verdict import Verdict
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
    reader = PolicyReader(remote.repo, given_floor=_floor_input())
    trust = find_trust(remote.repo, HEADS + default_branch, reader=reader)
    if not trust.policy.trusted_branches:
        return trust
    remote.fetch_branches(name for name in remote.branches() if trust.policy.trusts(name))
    return find_trust(remote.repo, HEADS + default_branch, reader=reader)


def _floor_input() -> bytes:
    """The input `floor`, whole: `text_input` would take the indentation off its first line."""
    return encode(os.environ.get("INPUT_FLOOR", "").rstrip())


class PullRequestJudge:
    """Judges one pull request, with the approvals that people gave on it."""

    def __init__(self, forge: Forge, remote: Remote, trust: Trust, conversation: Conversation) -> None:
        self._forge = forge
        self._remote = remote
        self._trust = trust
        self._conversation = conversation
        self._pull = conversation.pull
        self._retest = RetestJob(forge, self._pull, trust.policy)

    def on_its_base(self) -> Verdict:
        """The verdict on merging it into its base branch as that is now."""
        verdict = self._judge(
            self._pull.head, self._base_tip(), lambda request: judge_branches(self._trust, [request])[0]
        )
        errors = [finding for finding in verdict.findings if finding.severity == "error"]
        only_lacks_results = bool(errors) and all(finding.is_about_results for finding in errors)
        return verdict._replace(is_waiting=self._retest.is_awaited and only_lacks_results)

    def in_the_queue(self, entry: QueueEntry) -> Verdict:
        """The verdict on what a merge queue made of it.

        It never waits for results, since nothing would wake the gate for the queue's commit.
        """
        judge = partial(judge_queued, self._trust, queue_commit=entry.commit, own_base=self._base_tip())
        return self._judge(entry.merged_head or self._pull.head, entry.base, judge)

    def _base_tip(self) -> str:
        self._remote.fetch_branches([self._pull.base_branch])
        return self._remote.repo.refs[HEADS + self._pull.base_branch].oid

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
            find_results=self._retest.results if job.flag_input("retest", default=False) else None,
        )
        timeline = Timeline(self._forge, pull, partial(self._new_commits, base))
        reviews = Reviews(
            self._forge, pull, policy, partial(self._judge_reviewed, request), timeline, self._retest
        )
        approvers: list[FindApprovals] = [self._conversation.approvals, reviews.approvals]
        if request.find_results:
            approvers.append(self._conversation.approvals_while_waiting)
        request = request._replace(approvers=approvers)
        verdict = retry_lazy_fetches(lambda: judge(request))
        if not verdict.approval_id:
            return verdict
        notes = [*verdict.notes, *reviews.notes(verdict.findings)]
        if GENERAL_APPROVERS in awaited_approvers(verdict.findings):
            notes += notes_on_who_may_approve(self._forge, pull, policy)
        return verdict._replace(notes=notes)

    def _judge_reviewed(self, request: BranchRequest, commit: str) -> Reviewed:
        if commit != request.head:
            self._fetch(commit)
        return retry_lazy_fetches(lambda: judge_reviewed(self._trust, request, commit))

    def _new_commits(self, base: str, commit: str) -> Collection[str]:
        self._fetch(commit)
        return history.parents_by_commit(self._remote.repo, [commit], [base]).keys()

    def _fetch(self, commit: str) -> None:
        self._remote.fetch_commit(commit, f"refs/pull/{self._pull.number}/head")


def actor_for(login: str) -> Actor:
    if job.flag_input("agent", default=False):
        return Actor(login, "the input agent is true")
    return Actor(login, current_actor().declared)


def task_id_input() -> str | None:
    return job.text_input("task-id") or None
