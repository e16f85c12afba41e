"""Which of the user's ignored files an isolated run gets: the dependency folders and runner.carry."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cco_action.errors import CcoError
from cco_action.git.process import Git, environment
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.patterns.syntax import BadPattern, alternatives, is_wild

DEPENDENCY_FOLDERS = frozenset(
    ("node_modules", "bower_components", ".venv", "venv", "site-packages", ".tox", ".nox", "Pods")
)
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")  # a folder with one of these is a Python environment
_FOLDER_NAMES = DEPENDENCY_FOLDERS | {"vendor"}
_VERSION_FILES = ("_version.py", "version.py", "__version__.py")
_COMPILED_MODULES = (".so", ".pyd")
_COMPILED_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".pyx", ".pxd", ".rs", ".f90", ".cu")


def find_dependencies(work_tree: Path, carry: Sequence[str], has_own_path: bool = True) -> list[str]:
    """The paths to carry, from the project's root, none inside another. Raises CcoError for a bad entry of `carry`.

    `has_own_path`: the programs will see the clone at the project's path, as they do in the sandbox.
    """
    git = Git(str(work_tree), environment(inherit_repository=False))
    ignored = _ls_files(git, "--others", "--ignored", "--exclude-standard", "--directory")
    found = {path for path in ignored if holds_dependencies(work_tree / path) or _is_built(work_tree / path)}
    # Not every project ignores the environment that a person makes in it, and `node_modules/` ignores no link.
    untracked = _ls_files(git, "--others", "--exclude-standard", "--directory")
    found.update(
        path
        for path in untracked
        if is_virtual_environment(work_tree / path) or os.path.basename(path) == "node_modules"
    )
    if not has_own_path:  # these name the project's path, and their tools make them anew
        found = {path for path in found if os.path.basename(path) not in (".tox", ".nox")}
    for entry in carry:
        if is_wild(entry) or "{" in entry:
            found.update(_carried_matches(git, ignored, entry))
        elif (work_tree / (path := _carried_path(git, work_tree, entry))).exists():
            found.add(path)  # a policy is shared, and not everyone has a .env
    return outermost(found)


def outdated_builds(dependencies: Sequence[str], changed_paths: Sequence[str]) -> list[str]:
    """The compiled modules among the dependencies, if any source that they may be built from has changed."""
    if not any(path.endswith(_COMPILED_SOURCES) for path in changed_paths):
        return []
    return [path for path in dependencies if path.endswith(_COMPILED_MODULES)]


def outermost(paths: set[str]) -> list[str]:
    return sorted(path for path in paths if paths.isdisjoint(map(str, PurePosixPath(path).parents)))


def is_virtual_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in ENVIRONMENT_MARKS)


def holds_dependencies(folder: Path) -> bool:
    return os.path.isdir(folder) and (folder.name in _FOLDER_NAMES or is_virtual_environment(folder))


def is_left_by_an_install(path: str) -> bool:
    *folders, name = path.split("/")
    if name in _VERSION_FILES:
        return True
    return any(folder.endswith(".egg-info") or folder in _FOLDER_NAMES for folder in folders)


def _is_built(path: Path) -> bool:
    """Whether an editable install built this among the source. The package cannot be imported without it."""
    if path.name.endswith(".egg-info"):
        return True
    if not (path.parent / "__init__.py").exists():
        return False
    hides_its_source = (path.parent / f"{path.name.partition('.')[0]}.py").exists()
    return path.name in _VERSION_FILES or (path.name.endswith(_COMPILED_MODULES) and not hides_its_source)


def _ls_files(git: Git, *options: str) -> list[str]:
    """The paths that `git ls-files` gives. It does not look inside an ignored folder, so node_modules is cheap."""
    listed = git.run("ls-files", "-z", *options)
    return [os.fsdecode(path).removesuffix("/") for path in listed.split(b"\0") if path]


def _carried_matches(git: Git, ignored: Sequence[str], entry: str) -> list[str]:
    try:
        alternatives(entry)
    except BadPattern as error:
        raise _bad_carry(entry, str(error), error.fix) from None
    pattern = PatternList([Pattern(entry)], Dialect.ALLOW)
    matches = [path for path in ignored if pattern.match(path) or pattern.match(f"{path}/x")]
    if not matches and any(map(pattern.match, _ls_files(git, "--cached", "--others", "--exclude-standard"))):
        raise _bad_carry(
            entry, "matches only files that are not ignored", "Remove the entry, or ignore them."
        )
    # A pattern with a fixed start may also lead into a folder that is ignored as a whole.
    for folder in ignored:
        if entry.removeprefix("/").startswith(f"{folder}/"):
            inside = _ls_files(git, "--others", "--", f":(literal){folder}")
            matches += filter(pattern.match, inside)
    return matches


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
