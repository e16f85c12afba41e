"""The id that binds an approval to content."""

import json
from typing import NamedTuple

from cco_action.model.change import Change
from cco_action.model.tree import FOLDER, Entry, FileTree
from cco_action.policy.model import Policy

FORMAT = "cco-approval-1"


class ApprovalRequest(NamedTuple):
    """What an approval would have to cover."""

    id: str
    paths: list[str]
    change: Change
    policy: Policy


class Versions(NamedTuple):
    fork: Entry | None
    between: list[Entry | None]  # in new commits only; their order and number do not matter
    head: Entry | None
    merged: Entry | None


def versions(change: Change, path: str) -> Versions:
    def at(files: FileTree) -> Entry | None:
        entry = files.entry(path)
        return None if entry and entry.mode == FOLDER else entry

    fork, head = at(change.fork), at(change.head)
    between = {step.new(path) for step in change.touching(path) if not step.final} - {fork, head}
    return Versions(fork, sorted(between, key=lambda entry: entry or ()), head, at(change.merged))


def request(change: Change, policy: Policy, paths: list[str]) -> ApprovalRequest:
    from hashlib import sha256  # slow to import, and a change that passes never needs it

    paths = sorted(paths)
    content = json.dumps([FORMAT, [[path, *versions(change, path)] for path in paths]], separators=(",", ":"))
    return ApprovalRequest(sha256(content.encode()).hexdigest()[:40], paths, change, policy)
