"""A Python environment that a command may use, and how it has the project installed."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.execution.commands import program_of, split
from cco_action.execution.work_trees import WorkTrees
from cco_action.text import decode

# Python is asked, since a shim such as pyenv's does not show where it leads.
_DESCRIBE_YOURSELF = """
import json, os, site, sys, sysconfig
sites, scripts = site.getsitepackages(), [os.path.dirname(sys.executable), sysconfig.get_path("scripts")]
if sys.prefix == sys.base_prefix:
    sites, scripts = [site.getusersitepackages(), *sites], [site.getuserbase() + "/bin", *scripts]
print(json.dumps([sys.executable, sys.prefix, "%d.%d" % sys.version_info[:2], sites, scripts]))
"""
_ASK_SECONDS = 20
_START_UP_FILES = ("*.pth", "*editable*.py")
# An absolute path on a line of its own, as in a .pth file, or in quotes, as in a finder's table.
NAMED_PATH = re.compile(r"""^/.*[^\s]|(?<=["'])/[^"'\n]+(?=["'])""", re.MULTILINE)


class PythonEnvironment(NamedTuple):
    """Where a Python keeps its packages and scripts."""

    executable: Path
    prefix: Path
    version: str  # as in "3.11"
    site_folders: Sequence[Path]
    script_folders: Sequence[Path]

    @classmethod
    def of(cls, python: str, folder: Path) -> "PythonEnvironment | None":
        """Ask a Python to describe itself. None if it does not start."""
        try:
            answer = subprocess.check_output(
                [python, "-I", "-c", _DESCRIBE_YOURSELF],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_ASK_SECONDS,
            )
            executable, prefix, version, sites, scripts = json.loads(answer.splitlines()[-1])
        except (OSError, subprocess.SubprocessError, ValueError, IndexError):
            return None
        return cls(Path(executable), Path(prefix), version, _existing(sites), _existing(scripts))

    def start_up_files(self) -> Iterator[Path]:
        """The files through which an editable install adds its folders as Python starts."""
        for folder in self.site_folders:
            for pattern in _START_UP_FILES:
                yield from filter(Path.is_file, sorted(folder.glob(pattern)))

    def editable_installs(self, work_trees: WorkTrees) -> dict[Path, Path]:
        """For each work tree that it imports from, a file that says so."""
        found = {}
        for file in self.start_up_files():
            for path in NAMED_PATH.findall(decode(file.read_bytes())):
                place = work_trees.locate(path)
                if place and not self.holds(path):
                    found[place[0]] = file
        return found

    def holds(self, path: str) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.prefix.resolve())


def environments_for(commands: Sequence[str], folder: Path) -> list[PythonEnvironment]:
    """The environments of the commands' own programs, and then the one on PATH, which any command may start."""
    pythons = [_interpreter_of(program_of(split(command)), folder) for command in commands if command.strip()]
    pythons.append(shutil.which("python") or shutil.which("python3"))
    described = (PythonEnvironment.of(python, folder) for python in dict.fromkeys(pythons) if python)
    return list({each.prefix: each for each in described if each}.values())


def _interpreter_of(program: str, folder: Path) -> str | None:
    path = shutil.which(str(folder / program) if "/" in program else program)
    if not path or os.path.basename(path).startswith("python"):
        return path
    with open(path, "rb") as file:
        named = re.match(r"#!(\S*/python[\d.]*)\s", decode(file.readline(1000)))
    return named[1] if named else None


def _existing(folders: Sequence[str]) -> list[Path]:
    return list(dict.fromkeys(Path(folder).resolve() for folder in folders if os.path.isdir(folder)))
