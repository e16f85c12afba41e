"""cco init: write what is missing, and touch nothing that is there."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.adopt.doctor.tasks import ORDER
from cco_action.engine.trust import find_trust, short_name
from cco_action.errors import UsageError
from cco_action.evidence import layout
from cco_action.files import write_atomic
from cco_action.git import worktree
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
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
    # Git does not read a .gitignore that is a link, and appending to it would change some other file.
    ignore, why = root / ".gitignore", "cco's copies of the latest run; branches would conflict in them"
    if not ignore.is_symlink() and Porcelain(repo.work_tree).ignore(ignore, list(layout.LATEST), why):
        created.append(ignore.name)
    return Written(created, kept, _next_steps(repo, tasks=names.ROUTER in created))


def _next_steps(repo: Repo, tasks: bool) -> list[str]:
    workflow = Path(repo.work_tree, starter.WORKFLOW)
    github = workflow.is_file()
    steps = []
    if find_trust(repo).is_lost:
        steps.append("Say which branch is the default: git config cco.policyRef BRANCH")
    steps.append("See what it would have refused, and adjust .cco.yaml: cco audit")
    if github and starter.PLACEHOLDER.encode() in workflow.read_bytes():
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
