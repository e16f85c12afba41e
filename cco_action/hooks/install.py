"""Put a git hook in place, and take it away, keeping whatever was there."""

import os
import re
import shlex
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.hooks import script, shared_line
from cco_action.hooks.launcher import launcher
from cco_action.hooks.managers import InstalledHook, Manager, framework, husky, lefthook, tracked

# The first that is active owns the hook. The others may keep their files in the work tree, so `tracked` is last.
MANAGERS: tuple[Manager, ...] = (husky, lefthook, framework, tracked)
# Signs that a script picks its job by its file name, as those of husky 4 and overcommit do.
_READS_OWN_NAME = re.compile(
    r"basename[ (\"'-]*(\$\{?(0|BASH_SOURCE)|sys\.argv|__file__|__FILE__)|\$\{0##|/husky\.sh"
)


def install(repo: Repo, hook: str) -> InstalledHook:
    if hook == "pre-commit" and repo.is_bare:
        raise repo.no_work_tree()
    usual = Path(repo.path("hooks"), hook)
    if _is_shared(repo, usual.parent):
        raise CcoError(
            "shared_hooks",
            f"The hooks in {usual.parent} may serve other repositories too (core.hooksPath), "
            "so cco leaves them alone.",
            _line_to_add(usual),
        )
    if hook == "pre-commit":
        return _install_pre_commit(repo, usual)
    if not repo.is_bare and shared_line.is_committable(repo, usual.parent):
        raise shared_line.declined(f"A hook in {usual.parent} could be committed.", usual, hook)
    return InstalledHook([_write_script(place, hook) for place in _server_places(repo, usual)], [])


def uninstall(repo: Repo, hook: str) -> list[Path]:
    usual = Path(repo.path("hooks"), hook)
    if _is_shared(repo, usual.parent):
        return []
    places = installed(repo, hook)
    if hook == "pre-commit" and script.is_ours(lefthook.displaced_path(usual)):
        places.append(lefthook.displaced_path(usual))
    for place in places:
        script.remove(place)
    if hook == "pre-commit" and not repo.is_bare:
        for manager in MANAGERS:
            places += manager.leave(repo, usual)
    return places


def installed(repo: Repo, hook: str) -> list[Path]:
    """Every copy of cco's script for this hook."""
    usual = Path(repo.path("hooks"), hook)
    places = [usual, framework.legacy_path(usual)]
    places += [folder / "cco" for folder in _drop_in_folders(repo, hook)]
    if hook == "pre-commit":
        places.append(shared_line.target(repo))
    return [place for place in places if script.is_ours(place)]


def _install_pre_commit(repo: Repo, usual: Path) -> InstalledHook:
    _collect_moved_script(usual)
    for manager in MANAGERS:
        if manager.is_active(repo, usual):
            return manager.join(repo, usual)

    # No manager runs yet. One that the project will install, as `npm install` does, must find cco there.
    joined = InstalledHook([], [])
    for manager in MANAGERS:
        if manager.is_expected(repo):
            joined = manager.join(repo, usual)
            break
    return InstalledHook([_write_script(usual, usual.name), *joined.paths], joined.notes)


def _collect_moved_script(usual: Path) -> None:
    """A hook manager renames cco's script. Take it out of a place where nothing runs it any more."""
    legacy, displaced = framework.legacy_path(usual), lefthook.displaced_path(usual)
    if script.is_ours(legacy) and not os.path.lexists(usual):
        os.replace(legacy, usual)
    if script.is_ours(displaced) and not script.is_ours(usual):
        script.remove(displaced)


def _write_script(place: Path, hook: str) -> Path:
    """Write cco's script. Decline if the hook that is there would stop working under the name that it is kept by."""
    if not script.is_ours(place) and _READS_OWN_NAME.search(script.read(place)):
        raise CcoError(
            "install_failed",
            f"{place} picks its job by its file name, so it does not work behind cco's script.",
            _line_to_add(place.with_name(hook)),
        )
    return script.write(place, hook)


def _line_to_add(usual: Path) -> str:
    return f"Add this line to {usual}: {shlex.join(launcher())} hook {usual.name} || exit"


def _is_shared(repo: Repo, folder: Path) -> bool:
    """Whether the hooks folder is outside both the git directory and the work tree."""
    work_tree = repo.git.text("rev-parse", "--show-toplevel", ok=(0, 128))  # empty in a bare repository
    own_folders = [Path(each).resolve() for each in (repo.common_dir, *work_tree.splitlines())]
    return not any(folder.resolve().is_relative_to(own) for own in own_folders)


def _drop_in_folders(repo: Repo, hook: str) -> list[Path]:
    """The folders whose files a forge runs as hooks.

    GitLab runs every file in custom_hooks/pre-receive.d, and Gitea in hooks/pre-receive.d.
    """
    if hook != "pre-receive":
        return []
    folders = [Path(repo.git_dir, "custom_hooks", f"{hook}.d"), Path(repo.path("hooks"), f"{hook}.d")]
    return [folder for folder in folders if folder.is_dir()]


def _server_places(repo: Repo, usual: Path) -> list[Path]:
    if folders := _drop_in_folders(repo, usual.name):
        drop_in = folders[0] / "cco"
        server_has_own_hook = os.access(usual, os.X_OK) and not script.is_ours(usual)
        if server_has_own_hook:
            return [drop_in]
        return [drop_in, usual]  # git itself does not read the folder
    return [usual]
