"""Refuse to start where a command would import the project from anywhere but the files that are being tested."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.execution.commands import program_of, split
from cco_action.execution.dependencies import find_dependencies, is_virtual_environment
from cco_action.execution.installed_copies import find_copies
from cco_action.execution.python_environment import PythonEnvironment, environments_for
from cco_action.execution.work_trees import WorkTrees
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.text import decode

# Any other program may start Python or node.
_IMPORTS_NOTHING = frozenset((
    "true", "false", "test", "grep", "cmp", "diff", "cat", "ls", "git", "sleep", "ruff",
    "go", "cargo", "dotnet", "mvn", "gradle",
))  # fmt: skip
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH")
_INSTALL_HERE = "Install the project's dependencies in this work tree, or in an isolated run give that command as --setup."


def may_import_the_project(commands: Sequence[str]) -> bool:
    return any(program_of(split(command)) not in _IMPORTS_NOTHING for command in commands)


def python_environments(
    repo: Repo, commands: Sequence[str], dependencies: Sequence[str]
) -> list[PythonEnvironment]:
    """The Python environments among the ignored `dependencies`, and those that the commands or PATH lead to."""
    root = Path(repo.work_tree)
    own = [path for path in dependencies if is_virtual_environment(root / path)]
    if not own and not worktree.tracked(repo, "*.py"):
        return []
    described = [PythonEnvironment.of(str(root / path / "bin/python"), root) for path in own]
    found = [*filter(None, described), *environments_for(commands, root)]
    return list({each.prefix: each for each in found}.values())


def installed_copy(copy: Path) -> CcoError:
    return CcoError(
        "setup_needed",
        f"The commands would test an installed copy of the project, and not the changed files: see {copy}.",
        "Install it as a link, as `pip install -e .` does. Or, in an isolated run, give the install as --setup.",
    )


def another_work_tree(what: object) -> CcoError:
    cause = f"The commands would test another work tree of this repository, since {what} leads there."
    return CcoError("setup_needed", cause, _INSTALL_HERE)


def require_own_files_in_place(repo: Repo, commands: Sequence[str]) -> None:
    """The check for a run in place, where no path can be redirected."""
    if not may_import_the_project(commands):
        return
    work_trees = WorkTrees.of(repo)
    dependencies = find_dependencies(work_trees.own, ())
    environments = python_environments(repo, commands, dependencies)
    for environment in environments:
        for tree, file in environment.editable_installs(work_trees).items():
            if tree != work_trees.own:
                raise another_work_tree(file)
    for copy in find_copies(repo, environments):
        raise installed_copy(copy.info)
    for name in _IMPORT_PATHS:
        if any(map(work_trees.is_in_another, os.environ.get(name, "").split(os.pathsep))):
            raise another_work_tree(name)
    require_own_packages(repo, dependencies, is_in_place=True)


def require_own_packages(repo: Repo, dependencies: Sequence[str], is_in_place: bool) -> None:
    """A package of the project must be a link in node_modules, and one that leads to this work tree."""
    work_trees = WorkTrees.of(repo)
    folders = [work_trees.own / path for path in dependencies if Path(path).name == "node_modules"]
    if folders:
        _require_no_copied_package(repo, work_trees.own)
    if not work_trees.others:
        return
    links = [link for folder in folders for link in _linked_packages(folder)]
    if is_in_place:
        # node also looks in the folders above, which hold another work tree if this one is nested.
        for above in (folder / "node_modules" for folder in work_trees.own.parents):
            nearest = work_trees.own / "node_modules"
            links += [
                each for each in _linked_packages(above) if not (nearest / each.relative_to(above)).exists()
            ]
    for link in links:
        # A clone has node_modules itself, also where the user has only a link to that folder.
        parent = link.parent.resolve() if is_in_place else link.parent
        target = os.path.normpath(parent / link.readlink())
        if work_trees.is_in_another(target) and "node_modules" not in Path(target).parts:
            raise another_work_tree(link)


def _require_no_copied_package(repo: Repo, root: Path) -> None:
    """Refuse a `file:` dependency inside the project that the package manager has copied."""
    for manifest in (root / path for path in worktree.tracked(repo, "package.json", "*/package.json")):
        text = manifest.read_bytes() if manifest.is_file() else b""
        for name, place in re.findall(r'"([^"]+)"\s*:\s*"file:([^"]+)"', decode(text)):
            source = (manifest.parent / place).resolve()
            candidates = (folder / "node_modules" / name for folder in (manifest.parent, root))
            installed = next(filter(Path.exists, candidates), source)
            if source.is_dir() and source.is_relative_to(root) and installed.resolve() != source:
                raise installed_copy(installed)


def _linked_packages(node_modules: Path) -> Iterator[Path]:
    return filter(Path.is_symlink, (*node_modules.glob("*"), *node_modules.glob("@*/*")))
