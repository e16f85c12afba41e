"""Fetch what an event is about, and put it to the engine."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cco_action.engine.actor import Actor, current_actor
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.push import Update, judge_push
from cco_action.engine.request import BranchRequest, FindApprover
from cco_action.engine.trust import HEADS, Trust, find_trust
from cco_action.git.remote import Remote, blobless_copy
from cco_action.git.repo import Ref
from cco_action.github import job
from cco_action.github.events import Payload, PullRequest
from cco_action.model.verdict import Verdict, worst


@contextmanager
def repository_copy(any_commit: str) -> Iterator[Remote]:
    server, token = job.variable("GITHUB_SERVER_URL").rstrip("/"), job.text_input("token")
    credential = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    settings = [(f"http.{server}/.extraheader", f"AUTHORIZATION: basic {credential}")] if token else []
    object_format = "sha256" if len(any_commit) == 64 else "sha1"
    with blobless_copy(f"{server}/{job.variable('GITHUB_REPOSITORY')}", object_format, settings) as remote:
        yield remote


def _who(actor: str) -> Actor:
    return Actor(
        actor, "the input agent is true" if job.flag_input("agent", False) else current_actor().declared
    )


def trust_in(remote: Remote, default: str) -> Trust:
    remote.fetch_branches([default])
    trust = find_trust(remote.repo, HEADS + default)
    if not trust.policy.trusted_branches:
        return trust
    remote.fetch_branches(name for name in remote.branches() if trust.policy.trusts(name))
    return find_trust(remote.repo, HEADS + default)


def judge_pull_request(
    remote: Remote, trust: Trust, pull: PullRequest, find_approver: FindApprover
) -> Verdict:
    if pull.base_commit:
        remote.fetch_commit(pull.base_commit)
    else:
        remote.fetch_branches([pull.base_branch])
    remote.fetch_commit(pull.head, f"refs/pull/{pull.number}/head")
    base = pull.base_commit or remote.repo.refs[HEADS + pull.base_branch].oid
    ask = BranchRequest(
        pull.branch, _who(pull.author), "merge", pull.head, base, job.text_input("task-id") or None
    )
    return judge_branches(trust, [ask._replace(is_pull_request=True, find_approver=find_approver)])[0]


def judge_push_event(event: Payload) -> Verdict:
    default, ref = event.ref("repository.default_branch"), event.ref("ref")
    old, new = (oid if oid.strip("0") else None for oid in (event.commit("before"), event.commit("after")))
    actor = (
        os.environ.get("GITHUB_ACTOR", "")
        if event.find("sender.login") is None
        else event.get("sender.login", str)
    )
    with repository_copy(event.commit("after")) as remote:
        refs = remote.repo.refs
        policy = trust_in(remote, default).policy
        if new:
            remote.fetch_commit(new, ref)
        # The push has already happened. Judge it by the refs, and so the policy, from before it.
        is_trusted = refs.pop(ref, None) or policy.trusts(ref.removeprefix(HEADS))
        if is_trusted and old:
            remote.fetch_commit(old)
            refs[ref] = Ref(old)
        update = Update(ref, old, new)
        verdicts = judge_push(
            remote.repo, [update], _who(actor), HEADS + default, job.text_input("task-id") or None
        )
    return (
        worst(verdicts)
        if verdicts
        else Verdict("this update brings no commits to a branch", update.name, skipped=True)
    )
