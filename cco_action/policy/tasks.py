"""Tasks and routes, and finding a task's id in a branch name."""

from functools import cached_property
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.policy.document import Document
from cco_action.policy.patterns import Dialect, PatternList

MAX_BRANCH_LENGTH = 4096
OPEN_STATUSES = ("ready", "in_progress")
STATUSES = ("backlog", *OPEN_STATUSES, "blocked", "completed", "cancelled")


class Route(NamedTuple):
    name: str
    source: str
    allowed_outputs: PatternList
    human_gate: str | None
    eval_profile: str | None
    record: dict[str, Any]


class Task(NamedTuple):
    id: str
    source: str
    type: str
    status: str
    allowed_files: PatternList
    forbidden_files: PatternList
    record: dict[str, Any]

    @property
    def title(self) -> str:
        return str(self.record.get("title", self.id))

    def listed(self, key: str) -> list[str]:
        """For free text, which people write as one value or as a list."""
        value = self.record.get(key, [])
        return [*map(str, value)] if isinstance(value, list) else [str(value)]


def read_route(router: Document, name: str) -> Route | None:
    record = router.get("workflows", name)
    if record is None:
        return None
    gate = record.get("human_gate", "")
    return Route(
        name,
        router.source("workflows", name),
        PatternList(router.patterns("workflows", name, "allowed_outputs"), Dialect.ALLOW),
        None if gate.lower() in ("", "none", "false", "no", "off") else gate,
        record.get("eval_profile"),
        record,
    )


class Tasks:
    """The tasks of tasks.yaml, by id in any letter case. Each is built only when asked for."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {task["id"].lower(): n for n, task in enumerate(self._document.get("tasks", default=()))}

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def all(self) -> list[Task]:
        return [self._build(n) for n in self._numbers.values()]

    def get(self, task_id: str) -> Task | None:
        number = self._numbers.get(task_id.lower())
        return None if number is None else self._build(number)

    def _build(self, n: int) -> Task:
        document = self._document
        record = document.get("tasks", n)
        return Task(
            record["id"],
            document.source("tasks", n),
            record.get("type", ""),
            record.get("status", ""),
            PatternList(document.patterns("tasks", n, "allowed_files"), Dialect.ALLOW),
            PatternList(document.patterns("tasks", n, "forbidden_files"), Dialect.DENY),
            record,
        )

    def named_in(self, branch: str) -> list[str]:
        """Ids that stand as whole words. `KOS-T1` hides the `T1` inside it."""
        if not self:
            return []
        if len(branch) > MAX_BRANCH_LENGTH:
            cause = f"The branch's name is longer than {MAX_BRANCH_LENGTH:,} characters."
            raise CcoError("too_large", cause, "Rename the branch.")
        text = branch.lower()
        breaks = [-1, *(at for at, char in enumerate(text) if not char.isalnum()), len(text)]
        longest = max(map(len, self._numbers))
        found, covered = [], -1
        for n, before in enumerate(breaks):
            ends = [end for end in breaks[n + 1 : n + 2 + longest] if text[before + 1 : end] in self._numbers]
            if ends and ends[-1] > covered:
                covered = ends[-1]
                found.append(text[before + 1 : covered])
        return found
