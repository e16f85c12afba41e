"""cco init: write what is missing, and touch nothing that is there."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.engine.trust import short_name
from cco_action.errors import UsageError
from cco_action.evidence import layout
from cco_action.files import write_atomic
from cco_action.git import worktree
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
from cco_action.lifecycle.checkup import ORDER
from cco_action.policy import names

_ACTION_REF = re.compile(r"[\w.-]+/[\w./-]+@[\w./-]+|docker://[\w./:@-]+", re.ASCII)


class Written(NamedTuple):
    created: list[str]
    kept: list[str]
    next_steps: list[str]


def init(repo: Repo, github: bool, action_ref: str | None, tasks: bool) -> Written:
    if action_ref and not _ACTION_REF.fullmatch(action_ref):
        raise UsageError(
            f"'{action_ref}' does not say where an Action is hosted.",
            "Write it as OWNER/REPOSITORY@COMMIT, or docker://IMAGE.",
        )
    root, paths = Path(repo.work_tree), worktree.visible_files(repo)
    files = {names.CONFIG: starter.config(paths, [*map(short_name, repo.refs)])}
    files |= {} if os.path.lexists(root / names.CONFIG) else {starter.SCHEMA_COPY: starter.schema()}
    files |= {starter.WORKFLOW: starter.workflow(action_ref)} if github else {}
    files |= starter.task_files(paths, ORDER) if tasks else {}
    kept = [name for name in files if os.path.lexists(root / name)]
    # The starter routes and profiles refer to each other, so they are of no use beside a project's own.
    own_routes = tasks and not {names.ROUTER, names.EVALS}.isdisjoint(kept)
    created = [
        name
        for name in files
        if name not in kept and not (own_routes and name in (names.ROUTER, names.EVALS))
    ]
    for name in created:
        write_atomic(root / name, files[name].encode())
    if Porcelain(repo.work_tree).ignore(
        root / ".gitignore",
        list(layout.LATEST),
        "cco's copies of the latest run; branches would conflict in them",
    ):
        created.append(".gitignore")
    return Written(
        created, kept, _next_steps(github, github and not action_ref and starter.WORKFLOW in created, tasks)
    )


def _next_steps(github: bool, has_placeholder: bool, tasks: bool) -> list[str]:
    steps = ["See what it would have refused, and adjust .cco.yaml: cco audit"]
    if has_placeholder:
        steps.append(
            f"In {starter.WORKFLOW}, replace {starter.PLACEHOLDER} with the repository and commit where you host cco."
        )
    if tasks:
        steps.append(
            "Add a task, which each agent's branch must now name: cco create-task --title TITLE --type code"
        )
    steps += [
        "Commit these files and push them to the default branch; cco reads policy only from there.",
        "Guard commits in this clone: cco install pre-commit",
    ]
    if github:
        steps.append(
            "On GitHub, make the status cco/gate required. In a public repository, also allow pull_request_target."
        )
    else:
        steps.append("Enforce it: cco init --github, or on your own server: cco install pre-receive")
    return [*steps, "Check that the gate really protects the repository: cco doctor"]
