"""Put a git hook in place, and take it away, keeping whatever was there."""

import os
import shlex
from importlib import resources
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks.launcher import launcher, succeeds
from cco_action.text import decode, encode

KEPT_SUFFIX = ".before-cco"
_MARKER = b"# Managed by cco"
_MARKER_WITHIN_BYTES = 400
# Each script defines this shell function on one line. Installing puts the path of this cco into it.
_START_FUNCTION = "start_cco() {"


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
    script = _script(hook, command)
    places = _places_to_install(repo, hook)
    for place in places:
        if os.path.lexists(place) and not _is_ours(place):
            _set_aside(place)
        write_atomic(place, encode(script), 0o755)
    return places


def uninstall(repo: Repo, hook: str) -> list[Path]:
    if _is_shared(repo, Path(repo.path("hooks"))):
        return []
    places = installed(repo, hook)
    for place in places:
        if os.path.lexists(_kept_path(place)):
            os.replace(_kept_path(place), place)
        else:
            place.unlink()
    return places


def installed(repo: Repo, hook: str) -> list[Path]:
    """Every copy of cco's script for this hook."""
    usual = Path(repo.path("hooks"), hook)
    places = [usual, legacy_path(usual)]
    places += [folder / "cco" for folder in _drop_in_folders(repo, hook)]
    return [place for place in places if _is_ours(place)]


def legacy_path(place: Path) -> Path:
    """The pre-commit framework moves a hook that it finds to this name, and runs it from there."""
    return place.with_name(f"{place.name}.legacy")


def can_start(place: Path) -> bool:
    """Whether the cco that an installed hook names is still there."""
    definition = _start_function_line(decode(place.read_bytes()))
    if not definition:
        return False
    return succeeds(["/bin/sh", "-c", f"{definition}\nstart_cco --version"])


def _script(hook: str, command: str) -> str:
    template = decode((resources.files("cco_action.hooks") / "scripts" / hook).read_bytes())
    return template.replace(_start_function_line(template), f'{_START_FUNCTION} {command} "$@"; }}')


def _start_function_line(script: str) -> str:
    for line in script.split("\n"):
        if line.startswith(_START_FUNCTION):
            return line
    return ""


def _is_ours(place: Path) -> bool:
    return place.is_file() and _MARKER in place.read_bytes()[:_MARKER_WITHIN_BYTES]


def _is_shared(repo: Repo, folder: Path) -> bool:
    """Whether the hooks folder is outside both the git directory and the work tree."""
    work_tree = repo.git.text("rev-parse", "--show-toplevel", ok=(0, 128))  # empty in a bare repository
    own_folders = [Path(each).resolve() for each in (repo.common_dir, *work_tree.splitlines())]
    return not any(folder.resolve().is_relative_to(own) for own in own_folders)


def _drop_in_folders(repo: Repo, hook: str) -> list[Path]:
    """GitLab runs every file in custom_hooks/pre-receive.d, and Gitea in hooks/pre-receive.d."""
    if hook != "pre-receive":
        return []
    folders = [Path(repo.git_dir, "custom_hooks", f"{hook}.d"), Path(repo.path("hooks"), f"{hook}.d")]
    return [folder for folder in folders if folder.is_dir()]


def _places_to_install(repo: Repo, hook: str) -> list[Path]:
    usual = Path(repo.path("hooks"), hook)
    if folders := _drop_in_folders(repo, hook):
        drop_in = folders[0] / "cco"
        server_has_own_hook = os.access(usual, os.X_OK) and not _is_ours(usual)
        if server_has_own_hook:
            return [drop_in]
        return [drop_in, usual]  # git itself does not read the folder
    if _is_ours(legacy_path(usual)):
        return [legacy_path(usual)]
    return [usual]


def _kept_path(place: Path) -> Path:
    return place.with_name(place.name + KEPT_SUFFIX)


def _set_aside(place: Path) -> None:
    """Rename someone else's hook to the name under which cco's script runs it."""
    kept = _kept_path(place)
    if os.path.lexists(kept) and not _have_same_content(kept, place):
        raise CcoError(
            "install_failed",
            f"Both {place} and {kept} hold hooks that are not cco's.",
            f"Join them in {place}, remove the other, and install again.",
        )
    os.replace(place, kept)


def _have_same_content(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.read_bytes() == second.read_bytes()
