"""Keeping a run that has no sandbox away from the user's tree.

The clone then has another path than the project. Whatever still leads to the project's path would
have verify test the user's files, and pass broken work.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.runner import verify
from cco_action.text import file_text

_ASK_FOR_SITE_FOLDERS = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"
_ASK_SECONDS = 20
_EDITABLE_INSTALL_FILES = ("*.pth", "*.egg-link", "__editable__*.py", "_*editable*.py")
_MAX_SCRIPT_BYTES = 256 * 1024
# Any other program may start the Python on PATH.
_NEVER_THE_USERS_PYTHON = frozenset((
    "true", "false", "test", "grep", "cmp", "diff", "cat", "ls", "git", "ruff", "uv",
    "node", "npx", "deno", "go", "cargo", "dotnet", "mvn", "gradle",
))  # fmt: skip
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_PYTHON_IN_A_SCRIPT = re.compile(r"\b(python3?|pytest|mypy|tox|make)\s|\b(pytest|mypy|tox)\"")
_SETUP_FIX = (
    "Give the run its own: add runner.setup to .cco.yaml, such as ['uv sync'], "
    "and verify with the programs in .venv/bin. Or install bubblewrap."
)


def redirect(text: str, work_tree: Path, clone: Path) -> str:
    """An absolute path into the user's tree becomes the same path in the clone. Other text stays."""
    if not os.path.isabs(text):
        return text
    path = Path(os.path.normpath(text))
    # The tree may be named through a link. But a link inside it, such as .venv/bin/python, is not followed.
    for folder in reversed((path, *path.parents)):
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(work_tree):
            return str(clone / real.relative_to(work_tree) / path.relative_to(folder))
    return text


def redirect_variables(variables: Mapping[str, str], work_tree: Path, clone: Path) -> dict[str, str]:
    """PATH, PYTHONPATH, NODE_PATH, VIRTUAL_ENV and any other that holds paths."""
    redirected = {}
    for name, value in variables.items():
        parts = [redirect(part, work_tree, clone) for part in value.split(os.pathsep)]
        redirected[name] = os.pathsep.join(parts)
    return redirected


def replace_active_environment(variables: Mapping[str, str], work_tree: Path) -> dict[str, str]:
    """Put the project's .venv in place of an outside environment that has the user's tree installed.

    Setup would otherwise install the clone there, and break the user's environment.
    """
    active = variables.get("VIRTUAL_ENV")
    if not active or Path(active).is_relative_to(work_tree):
        return dict(variables)
    if not editable_install(os.path.join(active, "bin", "python"), work_tree):
        return dict(variables)
    own = str(work_tree / ".venv")
    path = variables.get("PATH", "").replace(os.path.join(active, "bin"), os.path.join(own, "bin"))
    return {**variables, "VIRTUAL_ENV": own, "PATH": path}


def refuse_left_out(commands: Sequence[str], left_out: Sequence[str], work_tree: Path) -> None:
    """Raises CcoError if a command needs a virtual environment that the run does not get."""
    for command in commands:
        argv = verify.split(command)
        program = shutil.which(argv[0]) or argv[0]
        text = "\n".join([program, *argv, *_scripts(argv, work_tree)])
        for folder in left_out:
            if re.search(rf"(?<![\w.-]){re.escape(folder)}/bin\b", text):
                cause = f"The verify command '{command}' needs {folder}, which a run without a sandbox cannot use."
                raise CcoError("setup_needed", cause, _SETUP_FIX)


def refuse_editable_installs(commands: Sequence[str], path: str, folder: Path, work_tree: Path) -> None:
    """Raises CcoError if a command, started in `folder` with this PATH, could import the user's files."""
    for command in commands:
        for python in _interpreters(verify.split(command), path, folder):
            install = editable_install(python, work_tree)
            if install:
                cause = (
                    f"Without a sandbox, the verify command '{command}' would test your own files, "
                    f"not the run's: {install} points at {work_tree}."
                )
                raise CcoError("setup_needed", cause, _SETUP_FIX)


def editable_install(python: str, work_tree: Path) -> Path | None:
    """A file through which this Python imports from the user's tree."""
    for folder in _site_folders(python, work_tree):
        for pattern in _EDITABLE_INSTALL_FILES:
            for file in folder.glob(pattern):
                text = _text_of(file)
                named = [*text.splitlines(), *re.findall(r"""["'](/[^"']+)["']""", text)]
                if any(Path(os.path.realpath(folder / name)).is_relative_to(work_tree) for name in named):
                    return file
    return None


def _site_folders(python: str, work_tree: Path) -> list[Path]:
    """Python is asked, since a shim such as pyenv's does not show where it leads."""
    argv = [python, "-I", "-c", _ASK_FOR_SITE_FOLDERS]
    try:
        done = subprocess.run(
            argv, cwd=work_tree, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [Path(os.fsdecode(line)) for line in done.stdout.splitlines()]


def _interpreters(argv: Sequence[str], path: str, folder: Path) -> list[str]:
    """The Pythons that a command may start."""
    if argv[0] in _NEVER_THE_USERS_PYTHON:
        return []
    if argv[0] in _PACKAGE_MANAGERS and not _PYTHON_IN_A_SCRIPT.search(_text_of(folder / "package.json")):
        return []
    program = shutil.which(folder / argv[0] if "/" in argv[0] else argv[0], path=path)
    if program and os.path.basename(program).startswith("python"):
        return [str(program)]
    shebang = re.match(r"#!(\S*/python[\d.]*)\s", _text_of(Path(program or os.devnull)))
    if shebang:
        return [shebang[1]]
    on_path = (shutil.which(name, path=path) for name in ("python", "python3"))
    return [python for python in on_path if python]


def _scripts(argv: Sequence[str], work_tree: Path) -> list[str]:
    """The text of the project's scripts that a command runs."""
    if argv[0] == "make":
        return [_text_of(work_tree / "Makefile")]
    if argv[0] in _PACKAGE_MANAGERS:
        return [_text_of(work_tree / "package.json")]
    if argv[0] in ("sh", "bash"):
        return [_text_of(work_tree / word) for word in argv[1:2]]
    return [_text_of(work_tree / argv[0])]


def _text_of(file: Path) -> str:
    """The start of a file, or nothing if it cannot be read."""
    try:
        with file.open("rb") as stream:
            return file_text(stream.read(_MAX_SCRIPT_BYTES), errors="replace").replace("\0", "")
    except OSError:
        return ""
