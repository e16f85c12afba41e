"""The pre-receive entry."""

import re
import sys

from cco_action.engine.actor import current_actor, is_forges_own_merge
from cco_action.engine.judge.push import Update, judge_push
from cco_action.errors import UsageError
from cco_action.git.repo import Repo
from cco_action.model.verdict import Verdict
from cco_action.text import decode

_LINE = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64}) ([0-9a-f]{40}|[0-9a-f]{64}) (refs/[^ \r]+)\r?")
_FORGE_MERGE = "the forge itself makes this update, and the hook cannot see a review"


def judge(root: str | None) -> list[Verdict]:
    spared_because = _FORGE_MERGE if is_forges_own_merge() else None
    with Repo.open(root) as repo:
        updates = read_updates(sys.stdin.buffer.read())
        return judge_push(repo, updates, current_actor(), spared_because=spared_because, on_server=True)


def read_updates(data: bytes) -> list[Update]:
    updates = []
    for line in filter(None, decode(data).split("\n")):
        found = _LINE.fullmatch(line)
        if not found:
            raise UsageError(
                f"'{line[:200]}' is not a line of '<old> <new> <ref>'.",
                "Pass git's input to the hook unchanged.",
            )
        old, new = (oid if oid.strip("0") else None for oid in found.group(1, 2))
        updates.append(Update(found[3], old, new))
    return updates
