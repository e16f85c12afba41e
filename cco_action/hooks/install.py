"""Put a hook in place, and take it away, keeping whatever was there."""

import os
import shlex
import subprocess
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks.launcher import launcher
from cco_action.text import decode, encode

KEPT_SUFFIX = ".before-cco"
_MARKER = "# Managed by cco"
_START = "start_cco() {"


def install(repo: Repo, hook: str) -> list[Path]:
    if hook == "pre-commit" and repo.is_bare:
        raise repo.no_work_tree()
    command = shlex.join(launcher())
    folder = Path(repo.path("hooks"))
    if _is_shared(repo, folder):
        raise CcoError(
            "shared_hooks",
            f"The hooks in {folder} may serve other repositories too (core.hooksPath), so cco leaves them alone.",
            f"Add this line to {folder / hook}: {command} hook {hook} || exit",
        )
    lines = _script(hook).split("\n")
    script = "\n".join(f'{_START} {command} "$@"; }}' if line.startswith(_START) else line for line in lines)
    places = _places(repo, hook)
    for place in places:
        if os.path.lexists(place) and not is_ours(place):
            _keep(place)
        write_atomic(place, encode(script), 0o755)
    return places


def uninstall(repo: Repo, hook: str) -> list[Path]:
    places = [] if _is_shared(repo, Path(repo.path("hooks"))) else installed(repo, hook)
    for place in places:
        if os.path.lexists(_kept(place)):
            os.replace(_kept(place), place)
        else:
            place.unlink()
    return places


def installed(repo: Repo, hook: str) -> list[Path]:
    folder = Path(repo.path("hooks"))
    # The pre-commit framework moves a hook that it finds to <name>.legacy, and runs it from there.
    places = [
        folder / hook,
        folder / f"{hook}.legacy",
        *(each / "cco" for each in _drop_in_folders(repo, hook)),
    ]
    return [place for place in places if is_ours(place)]


def is_ours(place: Path) -> bool:
    return place.is_file() and _MARKER in decode(place.read_bytes()[:400])


def can_start(place: Path) -> bool:
    """Whether the cco that an installed hook names is still there."""
    line = next((line for line in decode(place.read_bytes()).split("\n") if line.startswith(_START)), "")
    done = subprocess.run(
        ["/bin/sh", "-c", f"{line}\nstart_cco --version"], capture_output=True, stdin=subprocess.DEVNULL
    )
    return bool(line) and done.returncode == 0


def _script(hook: str) -> str:
    return decode(Path(__file__).with_name("scripts").joinpath(hook).read_bytes())


def _is_shared(repo: Repo, folder: Path) -> bool:
    own = [repo.common_dir]
    own += repo.git.text("rev-parse", "--show-toplevel", ok=(0, 128)).splitlines()
    return not any(folder.resolve().is_relative_to(Path(each).resolve()) for each in own)


def _drop_in_folders(repo: Repo, hook: str) -> list[Path]:
    """Gitea runs every file in hooks/pre-receive.d, and GitLab in custom_hooks/pre-receive.d."""
    folders = [Path(repo.git_dir, "custom_hooks", f"{hook}.d"), Path(repo.path("hooks"), f"{hook}.d")]
    return [folder for folder in folders if hook == "pre-receive" and folder.is_dir()]


def _places(repo: Repo, hook: str) -> list[Path]:
    plain = Path(repo.path("hooks"), hook)
    for folder in _drop_in_folders(repo, hook):
        # Plain git does not read the folder, so with no script that does, the hook is needed as well.
        is_read = os.access(plain, os.X_OK) and not is_ours(plain)
        return [folder / "cco"] if is_read else [folder / "cco", plain]
    legacy = plain.with_name(f"{hook}.legacy")
    return [legacy if is_ours(legacy) else plain]


def _kept(place: Path) -> Path:
    return place.with_name(place.name + KEPT_SUFFIX)


def _keep(place: Path) -> None:
    kept = _kept(place)
    if os.path.lexists(kept) and not (
        kept.is_file() and place.is_file() and kept.read_bytes() == place.read_bytes()
    ):
        raise CcoError(
            "install_failed",
            f"Both {place} and {kept} hold hooks that are not cco's.",
            f"Join them in {place}, remove the other, and install again.",
        )
    os.replace(place, kept)
