"""All that differs between entries, as data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.model.tree import FileTree
from cco_action.policy.agents import UNNAMED
from cco_action.policy.model import Policy
from cco_action.policy.patterns import PatternList
from cco_action.policy.stored import Remember, compute_each_time
from cco_action.policy.tasks import Route, Task, Tasks

if TYPE_CHECKING:
    from cco_action.model.results import NoResults, Results

# The moments at which a change is judged: before a write, after a run, at commit, at push and before merge.
Stage = Literal["write", "run", "commit", "push", "merge"]
ALL_STAGES: tuple[Stage, ...] = ("write", "run", "commit", "push", "merge")


class Authorship(NamedTuple):
    """How much of a change is an agent's."""

    reason: str
    is_agent: bool = True  # for the whole change
    agent_commits: Sequence[Commit] = ()  # within a person's change
    agents: frozenset[str] = frozenset([UNNAMED])  # who answers for all that is judged
    marks: Mapping[str, frozenset[str]] = {}  # by commit, the agents whose marks it carries
    has_task: bool = True  # the task or route that the change names applies to it
    spared_because: str | None = None  # why the findings on its marked commits only warn

    @property
    def has_agent_work(self) -> bool:
        return self.is_agent or bool(self.agent_commits)

    @property
    def names(self) -> list[str]:
        """Of the known agents."""
        return sorted(self.agents.union(*self.marks.values()) - {UNNAMED})


class OwnPart(NamedTuple):
    """What the repository's own rules judge, where its settings make that less than a floor judges."""

    change: Change
    authorship: Authorship


class Scope(NamedTuple):
    """The limits that a task, a route or a contract adds to the policy's."""

    task: Task | None = None
    route: Route | None = None
    allowed_files: PatternList | None = None
    forbidden_files: PatternList | None = None
    any_task: bool = False  # no task is needed, and evidence counts for the task that it names


class PushedRef(NamedTuple):
    """The ref that a push would move."""

    name: str  # in full
    is_trusted: bool


class OtherBranch(NamedTuple):
    """A person's branch that the change builds on."""

    name: str
    is_unpushed: bool  # it is a clone's own copy of a trusted branch


def _no_branches_below(change: Change) -> Mapping[str, OtherBranch]:
    return {}


class Context(NamedTuple):
    """All that the rules know beside the change itself."""

    policy: Policy
    stage: Stage
    authorship: Authorship
    branch: str | None = None
    task_id: str | None = None
    scope: Scope | None = None  # None: that of the task or route that the change names
    on_server: bool = False  # a git server's hook judges it, where no review or comment is seen
    is_trusted: bool = False  # the branch is the default one or another that only people update
    is_forges_merge: bool = False  # a server's hook judges a forge's own merge of a pull request
    results: "Results | NoResults | None" = None  # of running the tests; None if this entry expects none
    pushed_ref: PushedRef | None = None  # when a ref's update is judged, apart from its content
    # Report what the rules say and no more: without warn mode, deferred approvals or commands that undo.
    strict: bool = False
    ungated: Collection[str] = ()  # paths whose human gate the person who started a run has lifted
    default_branch: FileTree | None = None  # None when it is the change's base
    base_tasks: Tasks | None = None  # None when the base is the default branch
    remember: Remember = compute_each_time
    # By commit, the people's branches that the change builds on. It is asked only for a refusal.
    find_branches_below: Callable[[Change], Mapping[str, OtherBranch]] = _no_branches_below
    destination: str | None = None  # the trusted branch where it lands, whose history no fix may rewrite
    own_part: OwnPart | None = None  # None: the whole change, with the same authorship
