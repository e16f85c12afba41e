"""Whether runner.setup installed a copy of the project, as `pip install .` does. Verify would test that copy."""

import filecmp
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cco_action.runner.workspace.clone.setup import changes_a_manifest

_PIP_INSTALL = re.compile(r"\bpip[\d.]*\s+install\s([^;&|]*)")
_OPTIONS_WITH_A_PATH = (
    "-e", "--editable", "-r", "--requirement", "-c", "--constraint", "-f", "--find-links", "-p", "--python",
    "-t", "--target", "--prefix", "--cache-dir",
)  # fmt: skip
# Unrelated packages have these too, byte for byte.
_BOILERPLATE = re.compile(r"\.|licen[cs]e|copying|notice|py\.typed", re.IGNORECASE)


def installs_a_local_package(commands: Sequence[str]) -> bool:
    """The command tells even if the package is compiled, or goes to an environment outside the project."""
    for arguments in _PIP_INSTALL.findall("; ".join(commands)):
        words = [word.strip("'\"") for word in arguments.split()]
        for previous, word in pairwise(["install", *words]):
            if word.startswith(".") and previous not in _OPTIONS_WITH_A_PATH:
                return True
    return False


def holds_a_copy(folders: Iterable[Path], originals: Iterable[Path]) -> bool:
    """Whether a file below `folders` has the name and the content of one of the `originals`."""
    by_name: dict[str, list[Path]] = {}
    for original in filter(_is_telling, originals):
        by_name.setdefault(original.name, []).append(original)
    for file in _files_named(by_name.keys(), folders):
        if any(filecmp.cmp(file, original, shallow=False) for original in by_name[file.name]):
            return True
    return False


def _is_telling(original: Path) -> bool:
    """A copy of a manifest is not: setup runs again anyway when that changes."""
    if _BOILERPLATE.match(original.name) or changes_a_manifest([original.name]):
        return False
    return _is_readable_file(original) and original.stat().st_size > 0


def _files_named(names: Iterable[str], folders: Iterable[Path]) -> Iterator[Path]:
    wanted = set(names)
    for folder in folders:
        for parent, _, files in os.walk(folder):
            yield from filter(_is_readable_file, (Path(parent, name) for name in files if name in wanted))


def _is_readable_file(path: Path) -> bool:
    """A link is no copy: it leads to the run's own files."""
    return os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK)
