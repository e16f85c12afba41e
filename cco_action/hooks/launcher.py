"""How a hook starts this very install of cco, whatever PATH, HOME and folder it is given."""

import site
import subprocess
import sys
from pathlib import Path

import cco_action
from cco_action.errors import CcoError


def launcher() -> list[str]:
    """The command that starts cco. Python's isolated mode (-I) keeps a repository's files off the import path."""
    for command in ([sys.executable, "-I", "-m", "cco_action"], _user_install_command()):
        if succeeds([*command, "--version"]):
            return command
    raise CcoError(
        "install_failed",
        "A hook could not start this install of cco.",
        "Install cco with pipx or in a virtual environment.",
    )


def _user_install_command() -> list[str]:
    """The command for a `pip install --user`. Isolated mode hides those folders, so it names them itself."""
    install_folder = str(Path(cco_action.__file__).parents[1])
    folders = list(dict.fromkeys([install_folder, site.getusersitepackages()]))
    code = f"import runpy, site; [*map(site.addsitedir, {folders!r})]; runpy.run_module('cco_action')"
    return [sys.executable, "-I", "-c", code]


def succeeds(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).returncode == 0
