"""The id that binds an approval to content."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cco_action.model.change import Change
from cco_action.model.tree import FOLDER, Entry, FileTree
from cco_action.policy.model import Policy

FORMAT = "cco-approval-1"
APPROVAL_TRAILER = "Cco-Approval"


class ApprovalRequest(NamedTuple):
    """What an approval would have to cover."""

    id: str
    paths: list[str]
    change: Change
    policy: Policy


# Names the person who approved the request, if anyone did.
FindApprover = Callable[[ApprovalRequest], str | None]


class Versions(NamedTuple):
    """Every content that one path has in a change."""

    fork: Entry | None
    between: list[Entry | None]  # in new commits only; their order and number do not matter
    head: Entry | None
    merged: Entry | None


def versions(change: Change, path: str) -> Versions:
    fork, head = _file_at(change.fork, path), _file_at(change.head, path)
    committed = {step.new(path) for step in change.touching(path) if not step.final}
    between = sorted(committed - {fork, head}, key=lambda entry: entry or ())
    return Versions(fork, between, head, _file_at(change.merged, path))


def request_for(change: Change, policy: Policy, paths: Iterable[str]) -> ApprovalRequest:
    from hashlib import sha256  # slow to import, and a change that passes never needs it

    paths = sorted(set(paths))
    covered = [[path, *versions(change, path)] for path in paths]
    content = json.dumps([FORMAT, covered], separators=(",", ":"))
    return ApprovalRequest(sha256(content.encode()).hexdigest()[:40], paths, change, policy)


def _file_at(files: FileTree, path: str) -> Entry | None:
    entry = files.entry(path)
    if entry and entry.mode == FOLDER:
        return None
    return entry
