"""All that differs between entries, as data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.model.tree import FileTree
from cco_action.policy.agents import UNNAMED
from cco_action.policy.model import Policy
from cco_action.policy.patterns import PatternList
from cco_action.policy.stored import Remember, compute_each_time
from cco_action.policy.tasks import Route, Task, Tasks

# The moments at which a change is judged: before a write, after a run, at commit, at push and before merge.
Stage = Literal["write", "run", "commit", "push", "merge"]
ALL_STAGES: tuple[Stage, ...] = ("write", "run", "commit", "push", "merge")

# How much of a rule a policy of version 1 enforces. What only version 2 would find is a warning there.
InVersion1 = Literal["same", "narrower", "absent"]


class Authorship(NamedTuple):
    """How much of a change is an agent's."""

    reason: str
    is_agent: bool = True  # for the whole change
    agent_commits: Sequence[Commit] = ()  # within a person's change
    agents: frozenset[str] = frozenset([UNNAMED])  # who answers for all that is judged
    marks: Mapping[str, frozenset[str]] = {}  # by commit, the agents whose marks it carries
    has_task: bool = True  # the task or route that the change names applies to it

    @property
    def has_agent_work(self) -> bool:
        return self.is_agent or bool(self.agent_commits)

    @property
    def names(self) -> list[str]:
        """Of the known agents."""
        return sorted(self.agents.union(*self.marks.values()) - {UNNAMED})

    def is_wider_than(self, other: "Authorship") -> bool:
        if other.is_agent:
            return False
        return self.is_agent or len(self.agent_commits) > len(other.agent_commits)


class Scope(NamedTuple):
    """The limits that a task, a route or a contract adds to the policy's."""

    task: Task | None = None
    route: Route | None = None
    allowed_files: PatternList | None = None
    forbidden_files: PatternList | None = None
    any_task: bool = False  # no task is needed, and evidence counts for the task that it names


class PushedRef(NamedTuple):
    name: str  # in full
    is_trusted: bool


class OtherBranch(NamedTuple):
    name: str
    is_unpushed: bool  # it is a clone's own copy of a trusted branch


def _no_branches_below(change: Change) -> Mapping[str, OtherBranch]:
    return {}


class Context(NamedTuple):
    policy: Policy
    stage: Stage
    authorship: Authorship
    branch: str | None = None
    task_id: str | None = None
    scope: Scope | None = None  # None: that of the task or route that the change names
    advisory: Authorship | None = None  # a wider view than `authorship`, whose further findings only warn
    pushed_ref: PushedRef | None = None  # when a ref's update is judged, apart from its content
    # Report what the rules say and no more: without warn mode, deferred approvals or commands that undo.
    strict: bool = False
    ungated: Collection[str] = ()  # paths whose human gate the person who started a run has lifted
    default_branch: FileTree | None = None  # None when it is the change's base
    base_tasks: Tasks | None = None  # None when the base is the default branch
    remember: Remember = compute_each_time
    # By commit, the people's branches that the change builds on. It is asked only for a refusal.
    find_branches_below: Callable[[Change], Mapping[str, OtherBranch]] = _no_branches_below
