"""The push event: judge an update that has already happened, as a pre-receive hook would have."""

import os

from cco_action.engine.judge.push import Update, judge_push
from cco_action.engine.trust import HEADS, Trust
from cco_action.errors import CcoError
from cco_action.git.remote import Remote, retry_lazy_fetches
from cco_action.git.repo import Ref
from cco_action.github import job
from cco_action.github.judging import actor_for, fetch_trust, repository_copy, task_id_input
from cco_action.github.payload import Payload
from cco_action.model.verdict import Verdict, worst

_A_REPORT = "this push has already happened, and may be the merge of a reviewed pull request"


def judge_push_event(event: Payload) -> Verdict:
    default_branch = event.ref("repository.default_branch")
    update = Update(event.ref("ref"), _commit_or_none(event, "before"), _commit_or_none(event, "after"))
    pusher = actor_for(_pusher(event))
    with repository_copy(event.commit("after")) as remote:
        trust = fetch_trust(remote, default_branch)
        if update.new:
            remote.fetch_commit(update.new, update.ref)
        update = _rewind_ref(remote, trust, update)
        verdicts = retry_lazy_fetches(
            lambda: judge_push(
                remote.repo,
                [update],
                pusher,
                HEADS + default_branch,
                task_id_input(),
                _A_REPORT,
                reader=trust.reader,
            )
        )
    if not verdicts:
        return Verdict(reason="this update brings no commits to a branch", branch=update.name, skipped=True)
    return worst(verdicts)


def _rewind_ref(remote: Remote, trust: Trust, update: Update) -> Update:
    """Put the pushed ref back to where it was, so that the push is judged under the policy from before it."""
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
