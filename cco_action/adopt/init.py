"""cco init: write what is missing, and replace nothing that is there."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.adopt.attributes import ATTRIBUTES_FILE, mark_evidence_as_generated
from cco_action.adopt.ci_scripts import ci_scripts
from cco_action.adopt.starter_tasks import task_files
from cco_action.adopt.suites import find_suites, read_start
from cco_action.adopt.workflow_file import Workflow
from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import short_name
from cco_action.errors import UsageError
from cco_action.evidence import layout
from cco_action.files import write_atomic
from cco_action.git import worktree
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.text import encode

_ACTION_REF = re.compile(r"[\w.-]+/[\w./-]+@[\w./-]+|docker://[\w./:@-]+", re.ASCII)
_LOGIN = re.compile(r"@?[A-Za-z0-9][\w-]{0,38}", re.ASCII)
_ROUTE_FILES = (names.ROUTER, names.EVALS)


class Written(NamedTuple):
    """The files that init wrote, and those that it left as they were."""

    created: list[str]
    kept: list[str]


def has_config(repo: Repo) -> bool:
    return os.path.lexists(Path(repo.work_tree, names.CONFIG))


def logins(texts: Iterable[str]) -> list[str]:
    """GitHub logins as people type them: with or without @, and several between commas or spaces."""
    found = []
    for text in texts:
        for login in text.replace(",", " ").split() or [text]:
            if not _LOGIN.fullmatch(login):
                raise UsageError(
                    f"'{login}' is not a person's GitHub login.", "Give the NAME in github.com/NAME."
                )
            found.append(login.removeprefix("@"))
    return list(dict.fromkeys(found))


def init(repo: Repo, choices: starter.Choices) -> Written:
    if choices.action_ref and not _ACTION_REF.fullmatch(choices.action_ref):
        raise UsageError(
            f"'{choices.action_ref}' does not say where an Action is hosted.",
            "Write it as OWNER/REPOSITORY@COMMIT, or docker://IMAGE.",
        )
    root = Path(repo.work_tree)
    files = _starter_files(repo, choices)
    kept = [name for name in files if os.path.lexists(root / name)]
    created = [name for name in files if name not in kept]
    if any(name in kept for name in _ROUTE_FILES):
        # The starter routes and profiles refer to each other, so neither is of use beside a project's own.
        created = [name for name in created if name not in _ROUTE_FILES]
    for name in created:
        write_atomic(root / name, encode(files[name]))
    if choices.tasks and _ignore_latest_run(root):
        created.append(".gitignore")
    if choices.tasks and mark_evidence_as_generated(repo):
        created.append(ATTRIBUTES_FILE)
    return Written(created, kept)


def _starter_files(repo: Repo, choices: starter.Choices) -> dict[str, str]:
    root = Path(repo.work_tree)
    paths = worktree.visible_files(repo)
    branches = [short_name(ref) for ref in repo.refs]
    read = partial(read_start, root)
    suites = find_suites(paths, read)
    files = {names.CONFIG: starter.config(paths, branches, ci_scripts(paths, read), choices, suites.clear)}
    if has_config(repo):
        policy, _ = PolicyReader(repo).load_work_tree()
        has_test_command = bool(policy.tests.commands)
    else:
        files[starter.SCHEMA_COPY] = starter.schema()  # only the starter policy names the schema
        has_test_command = bool(suites.clear)
    if choices.github:
        files.update(starter.workflows(_action(root, choices), has_test_command))
    if choices.tasks:
        files.update(task_files(paths, suites.commands[:1]))
    return files


def _action(root: Path, choices: starter.Choices) -> str:
    """A gate that is there is kept, so the tests must run with its cco."""
    gate = Workflow.read(root, starter.WORKFLOW)
    if gate and _ACTION_REF.fullmatch(gate.action) and gate.action != starter.PLACEHOLDER:
        return gate.action
    return choices.action_ref or starter.PLACEHOLDER


def _ignore_latest_run(root: Path) -> bool:
    """Returns whether .gitignore changed."""
    gitignore = root / ".gitignore"
    if gitignore.is_symlink():
        return False  # git would not read it, and appending to it would change some other file
    comment = "cco's copies of the latest run; branches would conflict in them"
    return bool(Porcelain(str(root)).ignore(gitignore, list(layout.LATEST), comment))
