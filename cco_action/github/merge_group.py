"""The merge_group event: judge a queued pull request, and the entries ahead of it."""

from cco_action.engine.trust import HEADS, Trust
from cco_action.git.remote import Remote
from cco_action.github import queue
from cco_action.github.comments import Conversation
from cco_action.github.judging import PullRequestJudge, fetch_trust, repository_copy
from cco_action.github.payload import Payload
from cco_action.github.records import Forge
from cco_action.model.verdict import Verdict


def judge_merge_group(forge: Forge, event: Payload) -> Verdict:
    """The verdict on the group's own pull request, unless an entry ahead of it is refused."""
    last = queue.QueueEntry.of(event)
    base_branch = event.ref("merge_group.base_ref").removeprefix(HEADS)
    with repository_copy(last.commit) as remote:
        # List first: an entry that is merged meanwhile is then either listed or on the base branch.
        listed = queue.list_entries(remote, base_branch)
        trust = fetch_trust(remote, event.ref("repository.default_branch"))
        own, *ahead = queue.fetch_group(remote, last, base_branch, listed)
        verdict = _judge_entry(forge, remote, trust, own)
        if verdict.exit_code:
            return verdict
        for entry in ahead:
            earlier = _judge_entry(forge, remote, trust, entry)
            if earlier.exit_code:
                return earlier._replace(branch=f"pull request {entry.number}, ahead in the queue")
        return verdict


def _judge_entry(forge: Forge, remote: Remote, trust: Trust, entry: queue.QueueEntry) -> Verdict:
    conversation = Conversation(forge, forge.pull_request(entry.number))
    return PullRequestJudge(forge, remote, trust, conversation).in_the_queue(entry)
