"""A work tree with its policy files, as the task commands see it."""

import os
import shlex
from functools import cached_property
from pathlib import Path

from cco_action.engine.policies import Loaded, PolicyReader
from cco_action.engine.trust import Trust, find_trust
from cco_action.errors import CcoError, Refused
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Route, Task
from cco_action.tasks.transaction import Files


class Project:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.root = Path(os.path.realpath(repo.work_tree))
        self.files = Files(self.root, repo.git_dir)

    def command(self, name: str, task_id: str, *words: str) -> str:
        """A command line that works in the folder where the user stands."""
        root = [] if Path.cwd().is_relative_to(self.root) else ["--project-root", str(self.root)]
        return shlex.join(["cco", name, *root, "--task-id", task_id, *words])

    def load(self) -> Loaded:
        with self.files.locked():
            return PolicyReader(self.repo).load_work_tree()

    @cached_property
    def policy(self) -> Policy:
        policy, errors = self.load()
        if errors:
            raise errors[0]
        return policy

    def forget_policy(self) -> None:
        """The next use reads the files again."""
        vars(self).pop("policy", None)

    @cached_property
    def trust(self) -> Trust:
        return find_trust(self.repo)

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
