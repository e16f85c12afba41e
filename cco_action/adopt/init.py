"""cco init: write what is missing, and touch nothing that is there."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.adopt.starter_tasks import task_files
from cco_action.engine.trust import find_trust, short_name
from cco_action.errors import UsageError
from cco_action.evidence import layout
from cco_action.files import write_atomic
from cco_action.git import worktree
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.text import encode

_ACTION_REF = re.compile(r"[\w.-]+/[\w./-]+@[\w./-]+|docker://[\w./:@-]+", re.ASCII)
_ROUTE_FILES = (names.ROUTER, names.EVALS)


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
    root = Path(repo.work_tree)
    files = _starter_files(repo, github, action_ref, tasks)
    kept = [name for name in files if os.path.lexists(root / name)]
    created = [name for name in files if name not in kept]
    if any(name in kept for name in _ROUTE_FILES):
        # The starter routes and profiles refer to each other, so neither is of use beside a project's own.
        created = [name for name in created if name not in _ROUTE_FILES]
    for name in created:
        write_atomic(root / name, encode(files[name]))
    if _ignore_latest_run(root):
        created.append(".gitignore")
    return Written(created, kept, _next_steps(repo, has_new_routes=names.ROUTER in created))


def _starter_files(repo: Repo, github: bool, action_ref: str | None, tasks: bool) -> dict[str, str]:
    paths = worktree.visible_files(repo)
    branches = [short_name(ref) for ref in repo.refs]
    files = {names.CONFIG: starter.config(paths, branches)}
    if not os.path.lexists(Path(repo.work_tree, names.CONFIG)):  # only the starter policy names the schema
        files[starter.SCHEMA_COPY] = starter.schema()
    if github:
        files[starter.WORKFLOW] = starter.workflow(action_ref)
    if tasks:
        files.update(task_files(paths))
    return files


def _ignore_latest_run(root: Path) -> bool:
    """Returns whether .gitignore changed."""
    gitignore = root / ".gitignore"
    if gitignore.is_symlink():
        return False  # git would not read it, and appending to it would change some other file
    comment = "cco's copies of the latest run; branches would conflict in them"
    return bool(Porcelain(str(root)).ignore(gitignore, list(layout.LATEST), comment))


def _next_steps(repo: Repo, has_new_routes: bool) -> list[str]:
    workflow = Path(repo.work_tree, starter.WORKFLOW)
    steps = []
    if find_trust(repo).is_lost:
        steps.append("Say which branch is the default: git config cco.policyRef BRANCH")
    steps.append("See what it would have refused, and adjust .cco.yaml: cco audit")
    if workflow.is_file() and encode(starter.PLACEHOLDER) in workflow.read_bytes():
        steps.append(
            f"In {starter.WORKFLOW}, replace {starter.PLACEHOLDER} with the repository and commit where you host cco."
        )
    if has_new_routes:
        steps.append(
            "Add a task, which each agent's branch must now name: cco create-task --title TITLE --type code"
        )
    steps.append("Commit these files and push them to the default branch; cco reads policy only from there.")
    steps.append("Guard commits in this clone: cco install pre-commit")
    if workflow.is_file():
        steps.append(
            "On GitHub, make the status cco/gate required. In a public repository, also allow pull_request_target."
        )
    else:
        steps.append("Enforce it: cco init --github, or on your own server: cco install pre-receive")
    steps.append("Check that the gate really protects the repository: cco doctor")
    return steps
