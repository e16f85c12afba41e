"""Tasks and routes, and finding a task's id in a branch name."""

from functools import cached_property
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.policy.document import Document
from cco_action.policy.patterns import Dialect, PatternList

MAX_BRANCH_LENGTH = 4096
OPEN_STATUSES = ("ready", "in_progress")
STATUSES = ("backlog", *OPEN_STATUSES, "blocked", "completed", "cancelled")

_NO_GATE = ("", "none", "false", "no", "off")


class Route(NamedTuple):
    """A kind of work, with the paths that it may write."""

    name: str
    source: str
    allowed_outputs: PatternList
    human_gate: str | None
    eval_profile: str | None
    record: dict[str, Any]


class Task(NamedTuple):
    """One entry of tasks.yaml."""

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
        if isinstance(value, list):
            return [str(item) for item in value]
        return [str(value)]


def read_route(router: Document, name: str) -> Route | None:
    record = router.get("workflows", name)
    if record is None:
        return None
    gate = record.get("human_gate", "")
    if gate.lower() in _NO_GATE:
        gate = None
    return Route(
        name=name,
        source=router.source("workflows", name),
        allowed_outputs=PatternList(router.patterns("workflows", name, "allowed_outputs"), Dialect.ALLOW),
        human_gate=gate,
        eval_profile=record.get("eval_profile"),
        record=record,
    )


class Tasks:
    """The tasks of tasks.yaml, by id in any letter case. Each is built only when asked for."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def __bool__(self) -> bool:
        return bool(self._positions)

    def all(self) -> list[Task]:
        return [self._build(position) for position in self._positions.values()]

    def get(self, task_id: str) -> Task | None:
        position = self._positions.get(task_id.lower())
        if position is None:
            return None
        return self._build(position)

    def named_in(self, branch: str) -> list[str]:
        """Ids that stand as whole words, in lower case. `KOS-T1` hides the `T1` inside it."""
        if not self:
            return []
        if len(branch) > MAX_BRANCH_LENGTH:
            cause = f"The branch's name is longer than {MAX_BRANCH_LENGTH:,} characters."
            raise CcoError("too_large", cause, "Rename the branch.")
        text = branch.lower()
        separators = [at for at, character in enumerate(text) if not character.isalnum()]
        word_starts = [0, *(at + 1 for at in separators)]
        word_ends = [*separators, len(text)]
        most_words = max(map(len, self._positions)) + 1  # that one id can span
        ids = []
        last_end = -1
        for number, start in enumerate(word_starts):
            possible_ends = word_ends[number : number + most_words]
            id_ends = [end for end in possible_ends if text[start:end] in self._positions]
            if id_ends and id_ends[-1] > last_end:
                last_end = id_ends[-1]
                ids.append(text[start:last_end])
        return ids

    @cached_property
    def _positions(self) -> dict[str, int]:
        records = self._document.get("tasks", default=())
        return {record["id"].lower(): position for position, record in enumerate(records)}

    def _build(self, position: int) -> Task:
        document = self._document
        record = document.get("tasks", position)
        return Task(
            id=record["id"],
            source=document.source("tasks", position),
            type=record.get("type", ""),
            status=record.get("status", ""),
            allowed_files=PatternList(document.patterns("tasks", position, "allowed_files"), Dialect.ALLOW),
            forbidden_files=PatternList(
                document.patterns("tasks", position, "forbidden_files"), Dialect.DENY
            ),
            record=record,
        )
