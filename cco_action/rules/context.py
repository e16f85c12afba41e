"""What a rule is given, and what it gives back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from cco_action.model.change import Change, Step
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern, PatternList
from cco_action.policy.tasks import Route, Task
from cco_action.rules.runs import Runs

Stage = Literal["commit", "push", "merge"]


class Subject(NamedTuple):
    """Whose change this is, and at which moment it is judged."""

    branch: str | None
    reason: str
    stage: Stage
    task_id: str | None = None
    paths_only: bool = False  # the path rules, with no task and no route


class Scope(NamedTuple):
    """The limits that a task, a route or a contract adds to the policy's."""

    task: Task | None = None
    route: Route | None = None
    allowed_files: PatternList | None = None
    forbidden_files: PatternList | None = None
    any_task: bool = False  # with no task to bind, evidence counts for the task that it names


class Case:
    def __init__(self, change: Change, policy: Policy, scope: Scope) -> None:
        self.change = change
        self.policy = policy
        self.scope = scope
        self.runs = Runs(change, scope.task.id if scope.task else None, scope.any_task)


class Hit(NamedTuple):
    """A rule's objection to one path."""

    kind: str
    path: str
    pattern: Pattern
    message: str
    steps: Sequence[Step]  # those that break the rule


def every_edit(case: Case, kind: str, found: Mapping[str, Pattern], message: str) -> Iterator[Hit]:
    """For rules that any change to the path breaks."""
    return (Hit(kind, path, pattern, message, case.change.touching(path)) for path, pattern in found.items())
