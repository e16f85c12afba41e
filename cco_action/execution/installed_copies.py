"""Finds the packages of a Python environment that are copies of the project, and not links to it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from cco_action.execution.python_environment import PythonEnvironment
from cco_action.execution.work_trees import WorkTrees
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.text import decode

_NAME_SETTING = re.compile(r"""\bname\s*=\s*["']?([\w.-]+)""")


class InstalledCopy(NamedTuple):
    """One copy of the project."""

    environment: PythonEnvironment
    info: Path  # its .dist-info folder


def find_copies(repo: Repo, environments: Sequence[PythonEnvironment]) -> list[InstalledCopy]:
    if not environments:
        return []
    work_trees = WorkTrees.of(repo)
    projects = dict(_projects_by_name(repo, work_trees.own))
    installed = (
        InstalledCopy(environment, info)
        for environment in environments
        for folder in environment.site_folders
        for info in folder.glob("*.dist-info")
    )
    return [each for each in installed if _is_a_copy(each, projects, work_trees)]


def _is_a_copy(package: InstalledCopy, projects: Mapping[str, Path], work_trees: WorkTrees) -> bool:
    project = projects.get(_normalised(package.info.name.partition("-")[0]))
    origin_file = package.info / "direct_url.json"
    if not origin_file.exists():
        # It was installed by name, as the test runner's own dependencies are. So it counts only in the
        # project's own environment, and where no import from the project's folder can find the source first.
        is_own_environment = work_trees.locate(str(package.environment.prefix)) is not None
        return project is not None and is_own_environment and _has_files_of(project / "src", package.info)
    origin = json.loads(origin_file.read_bytes())
    address = urlsplit(origin.get("url", ""))
    if address.scheme != "file" or origin.get("dir_info", {}).get("editable"):
        return False
    # Any other wheel in the work tree may be a vendored dependency.
    if work_trees.locate(unquote(address.path)) and ("dir_info" in origin or "/dist/" in address.path):
        return True
    return project is not None and any(
        _has_files_of(each, package.info) for each in (project, project / "src")
    )


def _projects_by_name(repo: Repo, root: Path) -> Iterator[tuple[str, Path]]:
    """Each name that a manifest sets, with the manifest's folder. Not every such name is a project's."""
    for path in worktree.tracked(repo, "*pyproject.toml", "*setup.cfg", "*setup.py"):
        manifest = root / path
        if manifest.is_file():
            for name in _NAME_SETTING.findall(decode(manifest.read_bytes())):
                yield _normalised(name), manifest.parent


def _has_files_of(source_folder: Path, info: Path) -> bool:
    """Whether the package installed a module that this folder has too."""
    record = info / "RECORD"
    lines = decode(record.read_bytes()).splitlines() if record.is_file() else []
    paths = (line.partition(",")[0] for line in lines)
    return any(path.endswith(".py") and (source_folder / path).is_file() for path in paths)


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
