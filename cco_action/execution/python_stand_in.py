"""A small virtual environment that stands in for the user's.

It imports the user's packages from where they are, but the project from the clone. What is installed in it
leaves the user's environment as it is.
"""

import os
import re
import shlex
from pathlib import Path

from cco_action.execution.python_environment import NAMED_PATH, PythonEnvironment
from cco_action.execution.work_trees import Redirection
from cco_action.text import decode, encode

_USERS_PACKAGES = "!users-packages.pth"  # read first, since the other .pth files import from these
_SCRIPT_HEAD_BYTES = 1000


def write_stand_in(
    original: PythonEnvironment, folder: Path, seen_at: Path, redirection: Redirection
) -> None:
    """Write it in `folder`, for programs that will find it at `seen_at`."""
    site = folder / f"lib/python{original.version}/site-packages"
    site.mkdir(parents=True)
    interpreter = original.executable.resolve()
    settings = (
        f"home = {interpreter.parent}\ninclude-system-site-packages = false\nversion = {original.version}\n"
    )
    (folder / "pyvenv.cfg").write_bytes(encode(settings))
    (site / _USERS_PACKAGES).write_bytes(encode("".join(f"{each}\n" for each in original.site_folders)))
    for file in original.start_up_files():
        (site / file.name).write_bytes(encode(_redirected(file, original, redirection)))

    scripts = folder / "bin"
    scripts.mkdir()
    for name in ("python", "python3", f"python{original.version}"):
        (scripts / name).symlink_to(interpreter)
    for script_folder in original.script_folders:
        for program in script_folder.iterdir():
            text = _stand_in_script(program, original, seen_at)
            if text and not os.path.lexists(scripts / program.name):
                (scripts / program.name).write_bytes(encode(text))
                (scripts / program.name).chmod(0o755)


def _redirected(file: Path, original: PythonEnvironment, redirection: Redirection) -> str:
    def in_the_clone(named: re.Match[str]) -> str:
        place = redirection.work_trees.locate(named[0])
        if not place or original.holds(named[0]):
            return named[0]
        return str(redirection.root / place[1])

    return NAMED_PATH.sub(in_the_clone, decode(file.read_bytes()))


def _stand_in_script(program: Path, original: PythonEnvironment, seen_at: Path) -> str | None:
    """The stand-in's version of one of the environment's programs.

    None for a program that only shares a folder, such as /usr/bin, with this Python.
    """
    if not program.is_file() or not os.access(program, os.R_OK):
        return None
    is_virtual = (program.parent.parent / "pyvenv.cfg").exists()
    if is_virtual and program.name.startswith("activate"):
        return decode(program.read_bytes()).replace(str(original.prefix), str(seen_at))
    with program.open("rb") as file:
        head = decode(file.read(_SCRIPT_HEAD_BYTES))
    # For a long path, pip writes a shell line below `#!/bin/sh` that Python reads as a string.
    launch_lines = head.split("\n")[: 2 if "\n'''exec'" in head else 1]
    python = "python" if is_virtual else f"{original.executable.parent}/python"
    if head.startswith("#!") and any(python in line for line in launch_lines):
        return _script(str(seen_at / "bin/python"), str(program))
    return _script(str(program)) if is_virtual else None


def _script(*argv: str) -> str:
    return f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'
