"""The pre-receive entry."""

import re
import sys

from cco_action.engine.actor import current_actor
from cco_action.engine.judge.push import Update, judge_push
from cco_action.errors import UsageError
from cco_action.git.repo import Repo
from cco_action.model.verdict import Verdict
from cco_action.text import decode

_LINE = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64}) ([0-9a-f]{40}|[0-9a-f]{64}) (refs/[^ \r]+)\r?")


def judge(root: str | None) -> list[Verdict]:
    with Repo.open(root) as repo:
        return judge_push(repo, read_updates(sys.stdin.buffer.read()), current_actor())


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
