"""What the pipeline asks of the place where an agent works."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

import psutil

from cco_action.engine.trust import Trust
from cco_action.execution.processes import Supervisor
from cco_action.git.repo import Repo
from cco_action.model.finding import Finding
from cco_action.model.verdict import TestAccount
from cco_action.runner.agents.base import Leftovers
from cco_action.runner.contract import Limits
from cco_action.runner.retesting import RetestFindings


class ScopeResult(NamedTuple):
    """What a scope check found in the work."""

    violations: list[Finding]
    changed_files: list[str]  # sorted, from the root of the project
    warnings: Sequence[Finding] = ()
    # Equal in two results only if the files to deliver have the same content and modes.
    content: object = None
    tests: TestAccount | None = None
    notes: Sequence[str] = ()  # for the user, if the work is kept


class Rejection(NamedTuple):
    """What became of work that was not kept."""

    changed_files: Sequence[str]
    notes: Sequence[str]  # sentences for the user
    next_command: str | None = None  # set only if the user's files are not all as they were


class CommitRequest(NamedTuple):
    """How an isolated run's work is to be committed."""

    branch: str  # it gets a number if the name is taken
    description: str
    trailers: Mapping[str, str]
    extra_files: Sequence[str]  # written by cco after the last scope check, such as a task's evidence


class Delivery(NamedTuple):
    """The branch and commit that hold an isolated run's kept work."""

    branch: str
    commit: str
    push_command: str


class WorkArea(Protocol):
    """The files of one attempt. It ends with `keep` or with `reject`."""

    @property
    def root(self) -> str:
        """The folder in which the agent and the verify commands run."""

    @property
    def files(self) -> str:
        """Where cco itself finds the files of `root`. In a sandbox, the two differ."""

    def process_started(self, process: psutil.Process) -> None:
        """Called for each program, so that a later command can find it if cco is killed."""

    def agent_ended(self) -> None:
        """Drop whatever the agent wrote that later steps must not trust."""

    def check_scope(self) -> ScopeResult:
        """Judge all that has changed since the attempt began."""

    def before_verify(self) -> None:
        """Make the files fit to be tested. Called for work that has passed the scope check, even with no commands."""

    def retest(self, supervisor: Supervisor) -> RetestFindings | None:
        """Run the start's tests on the work that the last scope check saw. None if it could matter to no test.

        The work stays as it is.
        """

    def keep(self) -> None:
        """Hand the user the work that the last scope check saw. If this raises, `reject` follows."""

    def reject(self) -> Rejection:
        """Save the work in the attempt's folder, and leave the user's files as they were."""


class Workspace(Protocol):
    """Where the attempts of one run take place. A run calls these methods in this order."""

    first_stage: str  # the name under which `begin` shows in the progress

    def reserved(self) -> AbstractContextManager[None]:
        """Held for the whole run. Raises CcoError if another run is in the way."""

    def enter(self, trust: Trust) -> Trust:
        """The user's policy and base, with the repository whose files the run works on."""

    def check_ready(self, repo: Repo, limits: Limits) -> None:
        """The last step of preflight. Raises CcoError if the user's repository does not allow a run."""

    def prepare(self, supervisor: Supervisor, run_dir: Path) -> None:
        """Before each attempt: the steps that run programs, and that a signal may interrupt."""

    def begin(self, folder: Path, limits: Limits, leftovers: Leftovers, run_mark: str) -> WorkArea:
        """Prepare an attempt, whose records go in `folder`. If this raises, nothing of the user's has changed."""

    def at_the_start(
        self, folder: Path, limits: Limits, supervisor: Supervisor
    ) -> AbstractContextManager[None]:
        """After a rejected attempt: in this block, the supervisor's programs run on the files as the run found them.

        None of what they change lasts. `folder` is a new one in the run's.
        """
