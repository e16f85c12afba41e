"""A work tree with its policy files, as the task commands see it."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from cco_action.engine.policies import LoadedPolicy, PolicyReader
from cco_action.engine.trust import Trust, find_trust
from cco_action.errors import CcoError, Refused
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Route, Task
from cco_action.tasks.transaction import TransactionalFiles

if TYPE_CHECKING:
    from cco_action.execution.processes import Supervisor


class Project:
    """The work tree that a task command works on.

    `policy` is the work tree's, and `trust.policy` is the default branch's. Each is read on first use.
    """

    def __init__(self, repo: Repo, trust: Trust | None = None, home: Path | None = None) -> None:
        """A caller that has read the default branch's policy passes `trust`, so that it is not read again.

        `home` is the user's work tree, where `repo` may be the private clone of an isolated run.
        """
        self.repo = repo
        self.root = Path(os.path.realpath(repo.work_tree))
        self.home = home or self.root
        self.files = TransactionalFiles(self.root, repo.git_dir)
        self.clone_supervisor: Supervisor | None = None  # an isolated run's, whose programs get its sandbox
        self._given_trust = trust
        self._trust = trust
        self._policy: Policy | None = None

    @property
    def is_private_clone(self) -> bool:
        return self.root != self.home

    @property
    def trust(self) -> Trust:
        if self._trust is None:
            self._trust = find_trust(self.repo)
        return self._trust

    @property
    def policy(self) -> Policy:
        if self._policy is None:
            self._policy = self._read_policy()
        return self._policy

    def forget_policy(self) -> None:
        """The next use reads the files again."""
        self._policy = None

    def load(self) -> LoadedPolicy:
        """The work tree's policy with its errors, for a caller that reports all of them."""
        with self.files.locked():
            return PolicyReader(self.repo).load_work_tree()

    def _read_policy(self) -> Policy:
        if self._given_trust and self._has_same_policy_files(self._given_trust):
            return self._given_trust.require_policy()
        policy, errors = self.load()
        if errors:
            raise errors[0]
        return policy

    def _has_same_policy_files(self, trust: Trust) -> bool:
        trusted_files = self.repo.files(trust.commit)
        with self.files.locked():
            return all(self.files.read(name) == trusted_files.read(name) for name in names.POLICY_FILES)

    def task(self, task_id: str) -> Task:
        task = self.policy.tasks.get(task_id)
        if not task:
            raise CcoError(
                "unknown_task",
                f"{names.TASKS} has no task {task_id}.",
                "Check the id, or add the task with `cco create-task`.",
            )
        return task

    def route(self, task_type: str) -> Route:
        route = self.policy.route(task_type)
        if not route:
            raise Refused(
                "unknown_route",
                f"{names.ROUTER} has no route '{task_type}'.",
                "Ask a person to add it, or to correct the task's type.",
            )
        return route

    def command(self, name: str, task_id: str, *words: str) -> str:
        """A command line that works in the folder where the user stands."""
        line = ["cco", name]
        if not Path.cwd().is_relative_to(self.root):
            line += ["--project-root", str(self.root)]
        return shlex.join([*line, "--task-id", task_id, *words])
