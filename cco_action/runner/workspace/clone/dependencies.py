"""Which of the user's ignored files an isolated run gets: the dependency folders and runner.carry."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cco_action.errors import CcoError
from cco_action.git.process import Git, environment
from cco_action.runner.workspace.in_place.budget import DEPENDENCY_FOLDERS

_FOLDER_NAMES = DEPENDENCY_FOLDERS | {"vendor"}
# These hold virtual environments. Without a sandbox, their tools make them anew.
_FOLDERS_OF_ENVIRONMENTS = (".tox", ".nox")


def find_dependencies(work_tree: Path, carry: Sequence[str]) -> list[str]:
    """Paths from the root of the project, none inside another. Raises CcoError for a bad entry of `carry`."""
    git = Git(str(work_tree), environment(inherit_repository=False))
    found = {path for path in _ignored(git) if _holds_dependencies(work_tree / path)}
    for entry in carry:
        path = _carried_path(git, work_tree, entry)
        if (work_tree / path).exists():  # a policy is shared, and not everyone has a .env
            found.add(path)
    return outermost(found)


def ignored_in_clone(clone: Path) -> list[str]:
    """Call it only before the agent has run, while the clone's git directory can be trusted."""
    return outermost(set(_ignored(Git(str(clone), environment(inherit_repository=False)))))


def outermost(paths: set[str]) -> list[str]:
    return sorted(path for path in paths if paths.isdisjoint(map(str, PurePosixPath(path).parents)))


def is_virtual_environment(folder: Path) -> bool:
    """Its scripts name its own path, so a copy elsewhere would run the original."""
    if folder.name in _FOLDERS_OF_ENVIRONMENTS:
        return True
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")


def _holds_dependencies(folder: Path) -> bool:
    return os.path.isdir(folder) and (folder.name in _FOLDER_NAMES or is_virtual_environment(folder))


def _ignored(git: Git) -> list[str]:
    """Git does not look inside an ignored folder, so the size of node_modules costs nothing."""
    listed = git.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [os.fsdecode(path).removesuffix("/") for path in listed.split(b"\0") if path]


def _carried_path(git: Git, work_tree: Path, entry: str) -> str:
    path = os.path.normpath(entry)
    first = path.split("/")[0]
    leaves_by_a_link = not (work_tree / path).parent.resolve().is_relative_to(work_tree)
    if first in ("", "..", "~") or leaves_by_a_link:
        raise _bad_carry(entry, "is outside the repository", "Name an ignored path, from the project's root.")
    if first.lower() in (".", ".git"):
        raise _bad_carry(entry, "is the repository itself", "Name an ignored path in it, such as .env.")
    if git.run("--literal-pathspecs", "ls-files", "--", path):
        fix = "Remove the entry: a run has every committed file. In a tracked folder, name the ignored paths."
        raise _bad_carry(entry, "is tracked", fix)
    if (work_tree / path).exists() and not git.run("check-ignore", "--", f"./{path}", ok=(0, 1)):
        raise _bad_carry(entry, "is not ignored", "Add it to .gitignore, or commit it and remove the entry.")
    return path


def _bad_carry(entry: str, problem: str, fix: str) -> CcoError:
    return CcoError("policy_invalid", f"runner.carry has '{entry}', which {problem}.", fix)
