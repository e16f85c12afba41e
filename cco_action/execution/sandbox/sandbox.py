"""The sandbox of one private clone."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cco_action.execution.processes import ProgramStart
from cco_action.execution.sandbox import known_places
from cco_action.execution.sandbox.access import Access
from cco_action.execution.sandbox.bubblewrap import Bubblewrap, Mount, private_folder
from cco_action.execution.sandbox.login import keeping_login
from cco_action.execution.sandbox.machine import hide_credentials_in, machine_view
from cco_action.execution.sandbox.programs import ProgramFinder
from cco_action.execution.sandbox.settings import check_variable_names, readable_paths, writable_paths
from cco_action.execution.sandbox.stand_ins import StandIns
from cco_action.execution.sandbox.variables import passed_variables
from cco_action.execution.sandbox.view import Treatment, View
from cco_action.policy.runner_settings import RunnerSettings

_TEMPORARY = "/tmp"


class Sandbox:
    """Builds the bubblewrap command for each program, and keeps what they write outside the project."""

    _machine: View | None = None  # these two from the first launch, which brings the user's variables
    _stand_ins: StandIns | None = None

    def __init__(
        self,
        bubblewrap: Bubblewrap,
        storage: Path,
        settings: RunnerSettings,
        guarded: Sequence[Path],
        shown: Sequence[Path],
    ) -> None:
        """Raises CcoError for a setting that cannot work. Its private files go in the folder `storage`.

        `guarded` are the user's work trees, git directory and records of runs. `shown` is readable even inside those.
        """
        self.bubblewrap = bubblewrap
        self._storage = storage
        self._settings = settings
        self._guarded = [path.resolve() for path in (*guarded, storage)]
        self._shown = shown
        check_variable_names(settings.env)
        self._readable = readable_paths(settings.readable, self._guarded)
        self._writable = writable_paths(settings.writable, self._guarded)

    def launch(
        self,
        argv: Sequence[str],
        users_variables: Mapping[str, str],
        own_variables: Mapping[str, str],
        project: Sequence[Mount],
        folder: Path,
        access: Access,
    ) -> ProgramStart:
        """How to start a program in `folder`. `project` mounts the clone and its dependencies."""
        if not self._stand_ins:
            self._storage.mkdir(parents=True, exist_ok=True)
            has_setup = bool(self._settings.setup) or access.fills_caches
            caches = set(_caches_used_by(folder, users_variables))
            self._stand_ins = StandIns(self.bubblewrap, self._storage, has_setup, caches)
        view = self.view(argv, users_variables, [mount.target for mount in project], folder, access)
        # Where the user's own /tmp is open, a mount would leave its folder behind there.
        in_memory = [private_folder(path) for path in access.in_memory if view.hides(path)]
        mounts = self._stand_ins.mounts(view, [*project, *in_memory], access.fills_caches)
        if access.login and os.path.isfile(access.login):
            argv, real_login = keeping_login(argv, access.login)
            mounts.append(real_login)
        network = access.network or self._settings.network
        variables = passed_variables(users_variables, [*self._settings.env, *access.variables], network)
        if not network:
            # Else `uv run` asks the index even for what is in its cache.
            variables.setdefault("UV_OFFLINE", "1")
        variables |= _private_folders(users_variables, folder)
        return ProgramStart(
            self.bubblewrap.wrap(argv, mounts, folder, network), {**variables, **own_variables}
        )

    def view(
        self,
        argv: Sequence[str],
        variables: Mapping[str, str],
        project: Sequence[Path],
        folder: Path,
        access: Access,
    ) -> View:
        """What one command sees outside the folders of `project`."""
        if not self._machine:
            # These are all the user's own, so no program of the run can have changed what they lead to.
            candidates = (*sorted(folder.glob("*")), *project, *self._shown)
            environments = [path for path in candidates if os.path.isfile(path / "pyvenv.cfg")]
            self._machine = machine_view(variables, self._guarded, environments)
        view = self._machine.copy()
        # At `folder` cco sees the user's own files. At any other mount, it may see what the run wrote.
        run_writes = [*self._writable, *(path for path in project if not path.is_relative_to(folder))]
        ProgramFinder(view, variables, self._guarded, run_writes).show_command(argv, folder)
        view.leave_to_the_project(project)
        for path, treatment in view.needed_entries().items():
            if treatment is Treatment.TOOLCHAIN:
                hide_credentials_in(path, view)
        view.add(self._readable, Treatment.READ_ONLY)
        view.add(access.borrowed, Treatment.BORROWED)
        view.add(access.hidden, Treatment.HIDDEN)
        view.add(self._writable, Treatment.WRITABLE)
        view.leave_to_the_project(project)
        view.add(self._shown, Treatment.READ_ONLY)
        view.add(access.writable, Treatment.WRITABLE)
        return view

    def forget_writes(self) -> None:
        """Drop what the programs wrote outside the project, except what setup added to a package cache.

        That lasts until setup runs again.
        """
        if self._stand_ins:
            self._stand_ins.forget_writes()


def _caches_used_by(folder: Path, variables: Mapping[str, str]) -> Iterator[Path]:
    for place, marks in known_places.PACKAGE_CACHES.items():
        if any(any(folder.glob(mark)) for mark in marks):
            yield from (path.resolve() for path in known_places.locate([place], variables))


def _private_folders(variables: Mapping[str, str], folder: Path) -> dict[str, str]:
    """The variables that send programs to folders which they can write."""
    home = known_places.home_folder(variables)
    has_home = os.path.isdir(home) and home != Path("/")
    chosen = {"TMPDIR": _TEMPORARY, "HOME": str(home) if has_home else _TEMPORARY}
    if (folder / "pnpm-lock.yaml").exists():
        # pnpm would find that it cannot link from HOME to the project, and start a new store in the project.
        store = next(known_places.locate(["$PNPM_HOME/store", "$XDG_DATA_HOME/pnpm/store"], variables))
        for name in ("npm_config_store_dir", "pnpm_config_store_dir"):
            chosen[name] = variables.get(name, str(store))
    return chosen
