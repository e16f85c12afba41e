"""The view of the user's machine that all commands of a run share: no secrets, but the toolchains and caches."""

import os
import pwd
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cco_action.execution.sandbox import known_places
from cco_action.execution.sandbox.known_places import locate
from cco_action.execution.sandbox.programs import ProgramFinder
from cco_action.execution.sandbox.variables import CERTIFICATES, CODE_FOLDERS, secret_variables
from cco_action.execution.sandbox.view import Treatment, View

_CERTIFICATE_SETTING = re.compile(
    rb"""^\s*(?:cafile|cert|cainfo|ssl_verify|httpsCaFilePath)\s*[=:]\s*["']?(/[^"'\r\n]+)""", re.MULTILINE
)


def machine_view(variables: Mapping[str, str], guarded: Sequence[Path], environments: Sequence[Path]) -> View:
    """Build the shared view.

    `environments` are the project's own virtual environments, whose Python lies elsewhere.
    """
    view = View()
    view.add([*locate(known_places.SECRETS, variables), *_secret_files(variables)], Treatment.HIDDEN)
    view.add([*_account_home(), *locate(known_places.HOME_FOLDERS, variables)], Treatment.HOME)
    view.add(locate(known_places.TEMPORARY, variables), Treatment.TEMPORARY)
    view.add((path for path in guarded if path not in view.entries), Treatment.HIDDEN)
    hidden = set(view.entries)

    def show(paths: Iterable[Path], treatment: Treatment) -> None:
        """Show these paths, but no hidden one: a variable such as NVM_DIR may name the home folder itself."""
        view.add((path for path in paths if view.follow(path) not in hidden), treatment)

    finder = ProgramFinder(view, variables, guarded)
    show(locate(known_places.TOOLCHAINS, variables), Treatment.TOOLCHAIN)
    finder.show_search_path()
    finder.show_code([*_named_by(CODE_FOLDERS, variables), *environments])
    show(locate(known_places.DOWNLOAD_CACHES, variables), Treatment.DOWNLOAD_CACHE)
    show(locate(known_places.PACKAGE_CACHES, variables), Treatment.PACKAGE_CACHE)

    settings = [path for path in locate(known_places.TOOL_SETTINGS, variables) if _is_readable_file(path)]
    show(settings, Treatment.CLEANED)
    show([*_named_by(CERTIFICATES, variables), *_certificates_in(settings)], Treatment.READ_ONLY)
    show(locate(known_places.SYSTEM_FILES, variables), Treatment.READ_ONLY)
    return view


def hide_credentials_in(toolchain: Path, view: View) -> None:
    secrets = (toolchain / name for name in known_places.SECRETS_IN_TOOLCHAINS)
    view.add(filter(os.path.isfile, secrets), Treatment.HIDDEN)
    settings = (toolchain / name for name in known_places.SETTINGS_IN_TOOLCHAINS)
    view.add(filter(_is_readable_file, settings), Treatment.CLEANED)


def _account_home() -> list[Path]:
    """The account's own home folder, which HOME may not name."""
    try:
        return [Path(pwd.getpwuid(os.getuid()).pw_dir)]
    except KeyError:
        return []


def _named_by(names: Sequence[str], variables: Mapping[str, str]) -> Iterator[Path]:
    return locate((f"${name}" for name in names), variables)


def _secret_files(variables: Mapping[str, str]) -> Iterator[Path]:
    """The files that variables such as GOOGLE_APPLICATION_CREDENTIALS name.

    A program, as GIT_ASKPASS names, holds no secret.
    """
    for name in secret_variables(variables):
        value = variables[name]
        if os.path.isabs(value) and os.path.isfile(value) and not os.access(value, os.X_OK):
            yield Path(value)


def _certificates_in(settings: Sequence[Path]) -> Iterator[Path]:
    for file in settings:
        for name in _CERTIFICATE_SETTING.findall(file.read_bytes()):
            yield Path(os.fsdecode(name.strip()))


def _is_readable_file(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)
