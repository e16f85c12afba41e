"""Find the entries of a merge queue that one merge group would bring into its base branch."""

import re
from typing import NamedTuple

from cco_action.engine.trust import HEADS
from cco_action.git import history
from cco_action.git.remote import Remote
from cco_action.github.payload import Payload, bad_event

_ENTRY_BRANCH = re.compile(r"/pr-(?P<number>\d+)-[0-9a-f]+$")


class QueueEntry(NamedTuple):
    """One pull request's place in a merge queue."""

    number: int  # of the pull request
    commit: str  # what the queue made of it
    base: str  # the entry ahead, or a commit of the base branch
    merged_head: str | None = None  # the pull request's head, which only a merge commit records

    @classmethod
    def of(cls, event: Payload) -> "QueueEntry":
        named = _ENTRY_BRANCH.search(event.get("merge_group.head_ref", str))
        if not named:
            raise bad_event("merge_group.head_ref does not name the pull request that it queues.")
        commit, base = event.commit("merge_group.head_sha"), event.commit("merge_group.base_sha")
        return cls(int(named["number"]), commit, base)


def fetch_group(
    remote: Remote, last: QueueEntry, base_branch: str, listed: dict[str, int]
) -> list[QueueEntry]:
    """The entries to judge: `last`, then those ahead of it, since a queue may merge all on the last one's status."""
    numbers = listed | {last.commit: last.number}
    remote.fetch_branches([base_branch])
    remote.fetch_commit(last.commit)
    remote.fetch_commit(last.base)
    base_tip = remote.repo.refs[HEADS + base_branch].oid
    unmerged = history.parents_by_commit(remote.repo, [last.commit], [base_tip])

    entries = []
    commit = last.commit
    while unmerged.get(commit) and commit in numbers:
        first_parent, *merged = unmerged[commit]
        base = first_parent
        while unmerged.get(base) and base not in numbers and base != last.base:
            base = unmerged[base][0]  # a rebased entry has several commits
        merged_head = merged[0] if merged and base == first_parent else None
        entries.append(QueueEntry(numbers[commit], commit, base, merged_head))
        commit = base
    return entries or [last]


def list_entries(remote: Remote, base_branch: str) -> dict[str, int]:
    """The pull request's number for each entry's commit, from the read-only branches that GitHub keeps."""
    numbers = {}
    for name, commit in remote.branches().items():
        named = _ENTRY_BRANCH.search(name)
        if named and name[: named.start()] == f"gh-readonly-queue/{base_branch}":
            numbers[commit] = int(named["number"])
    return numbers
