"""Fetch what an event is about, and put it to the engine."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cco_action.engine.actor import Actor, current_actor
from cco_action.engine.approvals.ids import FindApprover
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.push import Update, judge_push
from cco_action.engine.judge.queued import judge_queued
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust, find_trust
from cco_action.errors import CcoError
from cco_action.git.remote import Remote, blobless_copy, retry_lazy_fetches
from cco_action.git.repo import Ref
from cco_action.github import job
from cco_action.github.events import Payload, PullRequest
from cco_action.github.queue import Entry
from cco_action.model.verdict import Verdict, worst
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


def judge_pull_request(
    remote: Remote, trust: Trust, pull: PullRequest, find_approver: FindApprover
) -> Verdict:
    remote.fetch_branches([pull.base_branch])
    base = remote.repo.refs[HEADS + pull.base_branch].oid
    request = _fetch_request(remote, pull, base, find_approver)
    return retry_lazy_fetches(lambda: judge_branches(trust, [request])[0])


def judge_queue_entry(
    remote: Remote, trust: Trust, pull: PullRequest, entry: Entry, find_approver: FindApprover
) -> Verdict:
    pull = pull._replace(head=entry.merged_head or pull.head)
    request = _fetch_request(remote, pull, entry.base, find_approver)
    return retry_lazy_fetches(lambda: judge_queued(trust, request, entry.commit))


def _fetch_request(
    remote: Remote, pull: PullRequest, base: str, find_approver: FindApprover
) -> BranchRequest:
    remote.fetch_commit(pull.head, f"refs/pull/{pull.number}/head")
    return BranchRequest(
        branch=pull.branch,
        actor=_actor(pull.author),
        stage="merge",
        head=pull.head,
        base=base,
        task_id=_task_id(),
        is_pull_request=True,
        approvers=[find_approver],
    )


def judge_push_event(event: Payload) -> Verdict:
    default_branch = event.ref("repository.default_branch")
    update = Update(event.ref("ref"), _commit_or_none(event, "before"), _commit_or_none(event, "after"))
    pusher = _actor(_pusher(event))
    with repository_copy(event.commit("after")) as remote:
        trust = fetch_trust(remote, default_branch)
        if update.new:
            remote.fetch_commit(update.new, update.ref)
        update = _rewind_ref(remote, trust, update)
        verdicts = retry_lazy_fetches(
            lambda: judge_push(remote.repo, [update], pusher, HEADS + default_branch, _task_id())
        )
    if not verdicts:
        return Verdict(reason="this update brings no commits to a branch", branch=update.name, skipped=True)
    return worst(verdicts)


def _rewind_ref(remote: Remote, trust: Trust, update: Update) -> Update:
    """The push has already happened, but it is judged by the refs, and so the policy, from before it."""
    was_fetched_as_trusted = remote.repo.refs.pop(update.ref, None) is not None
    is_trusted = was_fetched_as_trusted or trust.policy.trusts(update.ref.removeprefix(HEADS))
    if not update.old:
        return update
    if is_trusted:
        remote.fetch_commit(update.old)
        remote.repo.refs[update.ref] = Ref(update.old)
    elif update.new and update.is_branch:
        try:
            remote.fetch_commit(update.old)
        except CcoError:  # a forced push may have left nothing that reaches it
            job.warn(
                f"The commit before the push, {update.old}, could not be fetched. The whole branch is judged."
            )
            return update._replace(old=None)
    return update


def _commit_or_none(event: Payload, path: str) -> str | None:
    """An id of all zeros means that the ref did not exist, or is gone."""
    oid = event.commit(path)
    return oid if oid.strip("0") else None


def _pusher(event: Payload) -> str:
    if event.find("sender.login") is None:
        return os.environ.get("GITHUB_ACTOR", "")
    return event.get("sender.login", str)


def _actor(login: str) -> Actor:
    if job.flag_input("agent", default=False):
        return Actor(login, "the input agent is true")
    return Actor(login, current_actor().declared)


def _task_id() -> str | None:
    return job.text_input("task-id") or None
