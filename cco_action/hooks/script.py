"""cco's own hook scripts. An installed one holds a path of this machine, so it belongs in the git directory."""

import os
import re
import shlex
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.hooks.launcher import launcher, succeeds
from cco_action.text import decode, encode

_KEPT_SUFFIX = ".before-cco"
_MARKER = "# Managed by cco"
_MARKER_WITHIN_CHARACTERS = 400
# Each script defines this shell function on one line. Installing puts the path of this cco into it.
_START_FUNCTION = "start_cco() {"


def read(file: Path) -> str:
    """A file's text, byte for byte so that it can be written back. A file that is missing has none."""
    if not file.is_file():
        return ""
    return decode(file.read_bytes())


def write(place: Path, hook: str) -> Path:
    """Install cco's script. Someone else's hook in that place is kept, and the script runs it."""
    template = decode((_shipped_scripts() / hook).read_bytes())
    start = f'{_START_FUNCTION} {shlex.join(launcher())} "$@"; }}'
    if os.path.lexists(place) and not is_ours(place):
        _set_aside(place)
    write_atomic(place, encode(template.replace(_start_function_line(template), start)), 0o755)
    return place


def remove(place: Path) -> None:
    if os.path.lexists(kept_path(place)):
        os.replace(kept_path(place), place)
    else:
        place.unlink()


def is_ours(place: Path) -> bool:
    return _MARKER in read(place)[:_MARKER_WITHIN_CHARACTERS]


def kept_path(place: Path) -> Path:
    """Where another's hook is kept. It stays the same if a manager renames cco's to NAME.legacy or NAME.old."""
    return place.with_suffix(_KEPT_SUFFIX)


def can_start(place: Path) -> bool:
    """Whether the cco that an installed hook names is still there."""
    definition = _start_function_line(read(place))
    if not definition:
        return False
    return succeeds(["sh", "-c", f"{definition}\nstart_cco --version"])


def calls_cco(file: Path, hook: str) -> bool:
    return bool(re.search(rf"^[^#\n]*cco\S* hook {hook}", read(file), re.MULTILINE))


def _shipped_scripts() -> Path:
    """The project's hooks/ folder. A wheel has it beside this module, and a checkout beside the package."""
    in_wheel = Path(__file__).with_name("scripts")
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "hooks"


def _start_function_line(script: str) -> str:
    for line in script.split("\n"):
        if line.startswith(_START_FUNCTION):
            return line
    return ""


def _set_aside(place: Path) -> None:
    kept = kept_path(place)
    if os.path.lexists(kept) and not _have_same_content(kept, place):
        raise CcoError(
            "install_failed",
            f"Both {place} and {kept} hold hooks that are not cco's.",
            f"Join them in {place}, remove the other, and install again.",
        )
    os.replace(place, kept)


def _have_same_content(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.read_bytes() == second.read_bytes()
