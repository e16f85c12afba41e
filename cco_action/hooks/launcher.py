"""How a hook starts this very install of cco, whatever PATH, HOME and folder it is given."""

import site
import subprocess
import sys
from pathlib import Path

import cco_action
from cco_action.errors import CcoError


def launcher() -> list[str]:
    """Isolated mode keeps the repository's files from shadowing cco's, but it also hides a --user install."""
    home = str(Path(cco_action.__file__).parents[1])
    folders = list(dict.fromkeys([home, site.getusersitepackages()]))
    start = f"import runpy, site; [*map(site.addsitedir, {folders!r})]; runpy.run_module('cco_action')"
    for argv in ([sys.executable, "-I", "-m", "cco_action"], [sys.executable, "-I", "-c", start]):
        if (
            subprocess.run([*argv, "--version"], capture_output=True, stdin=subprocess.DEVNULL).returncode
            == 0
        ):
            return argv
    raise CcoError(
        "install_failed",
        "A hook could not start this install of cco.",
        "Install cco with pipx or in a virtual environment.",
    )
