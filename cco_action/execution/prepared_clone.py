"""A private clone that is ready for the project's commands: with its dependencies, its setup and the sandbox."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from cco_action.execution import dependencies, other_copies, setup
from cco_action.execution.clone_dependencies import CloneDependencies
from cco_action.execution.commands import require_programs, split
from cco_action.execution.files import CloneFiles
from cco_action.execution.installed_copies import InstalledCopy, find_copies
from cco_action.execution.launcher import CloneLauncher
from cco_action.execution.processes import Supervisor
from cco_action.execution.python_environment import PythonEnvironment
from cco_action.execution.sandbox.bubblewrap import decide
from cco_action.execution.sandbox.sandbox import Sandbox
from cco_action.execution.work_trees import Redirection, WorkTrees
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.policy.runner_settings import RunnerSettings

# It exits 0 if Python still takes the package from a .dist-info that was written at this very time.
_IS_THE_SAME_COPY = """
import importlib.metadata, os, sys
folder = importlib.metadata.distribution(sys.argv[1])._path
sys.exit(str(os.stat(folder / "METADATA").st_mtime_ns) != sys.argv[2])
"""


class PreparedClone:
    """A private clone in which commands can run.

    Call `provide_for` once. Then put files in place through `files`, and call `make_ready` before each use.
    """

    _dependencies: CloneDependencies  # these two from `provide_for`
    _launcher: CloneLauncher

    def __init__(self, user: Repo, start: str, folder: Path, settings: RunnerSettings) -> None:
        """`folder` comes from `clone_folders`. Close `files` when done."""
        setup.check_commands(settings)
        self._bubblewrap, self.sandbox_reason = decide(settings.sandbox)
        self._user = user
        self.folder = folder
        self._settings = settings
        self._work_trees = WorkTrees.of(user)
        self.files = CloneFiles.create(user, start, folder, settings.scratch_patterns, self.is_sandboxed)
        self.git = self.files.clone
        self.repo = self.files.repo
        # Where the programs see the project. To cco itself, it is always in the clone.
        self.root = self._work_trees.own if self.is_sandboxed else self.git.work_tree
        self._sandbox: Sandbox | None = None
        self._commands: Sequence[str] = ()
        self._installed_copies: list[InstalledCopy] = []  # which setup must replace
        self._set_up_for: str | None = None
        self._is_used = False
        self.setup_builds_files = False  # other than dependencies, as a compiler does

    @property
    def is_sandboxed(self) -> bool:
        return self._bubblewrap is not None

    @property
    def users_variables(self) -> Mapping[str, str]:
        return self._launcher.users_variables

    def provide_for(self, commands: Sequence[str]) -> None:
        """Bring in the dependencies. Raises CcoError for a bad setting, or if these commands would test other files."""
        self._commands = commands
        settings, work_trees = self._settings, self._work_trees
        paths = dependencies.find_dependencies(work_trees.own, settings.carry, has_own_path=self.is_sandboxed)
        for submodule in self.files.submodule_paths():
            if (work_trees.own / submodule / ".git").exists():
                paths += [
                    f"{submodule}/{path}"
                    for path in dependencies.find_dependencies(work_trees.own / submodule, ())
                ]
        environments = other_copies.python_environments(self._user, [*settings.setup, *commands], paths)
        if other_copies.may_import_the_project(commands):
            self._installed_copies = find_copies(self._user, environments)
            if self._installed_copies and not settings.setup:
                raise other_copies.installed_copy(self._installed_copies[0].info)
            if not settings.setup:
                other_copies.require_own_packages(self._user, paths, is_in_place=False)
        self._sandbox = self._make_sandbox(environments)
        redirection = Redirection(work_trees, self.git.work_tree, self.root)
        self._dependencies = CloneDependencies(redirection, self.folder / "dependencies", self._bubblewrap)
        self._dependencies.provide(paths, environments, has_setup=bool(settings.setup))
        self.files.dependencies = self._dependencies.paths
        self._launcher = CloneLauncher(redirection, self._dependencies, self._sandbox)

    def _make_sandbox(self, environments: Sequence[PythonEnvironment]) -> Sandbox | None:
        if not self._bubblewrap:
            return None
        own, others = self._work_trees
        all_records = self.folder.parents[2]
        guarded = [own, *others, all_records]
        git_dir = Path(self._user.common_dir).resolve()
        if not git_dir.is_relative_to(own):  # else the clone's own is mounted there
            guarded.append(git_dir)
        prefixes = (each.prefix.resolve() for each in environments if (each.prefix / "pyvenv.cfg").exists())
        shown = [*self.files.object_folders(), *(each for each in prefixes if not each.is_relative_to(own))]
        return Sandbox(self._bubblewrap, self.folder / "sandbox", self._settings, guarded, shown)

    def make_ready(self, supervisor: Supervisor, setup_log: Path, sources: str | None = None) -> None:
        """Leave only the files of cco's index, fresh dependencies and what setup makes of those files.

        The supervisor's programs then run here. Setup runs anew whenever the files have changed, or, if the caller
        names the `sources` that they come from, whenever that name has.
        """
        supervisor.launch = self._launcher.launch
        supervisor.folder = str(self.root)
        sources = sources or (self.git.write_tree() if self._settings.setup else None)
        needs_setup = bool(self._settings.setup) and sources != self._set_up_for
        is_first_use, self._is_used = not self._is_used, True
        if not is_first_use:
            self._drop_what_programs_left(needs_setup)
        if needs_setup:
            self._set_up(supervisor, setup_log)
            self._set_up_for = sources
        if is_first_use:
            self._require_programs(supervisor)

    def leave_out_builds_of(self, changed_paths: Sequence[str]) -> None:
        """Drop the user's compiled modules if their source has changed, since they would hide the change."""
        self._dependencies.leave_out(dependencies.outdated_builds(self._dependencies.paths, changed_paths))

    def _drop_what_programs_left(self, with_what_setup_made: bool) -> None:
        """Undo what programs wrote.

        Before setup runs again, its own files go too, since an installer may leave an old copy or a deleted file in
        place.
        """
        if with_what_setup_made:
            self._set_up_for = None
            self.files.forget_what_setup_made()
            self._dependencies.forget_what_setup_made()
            # uv takes a project's wheel from its cache for as long as these files keep their time.
            for path in worktree.tracked(self.repo, "*pyproject.toml", "*setup.py"):
                with contextlib.suppress(FileNotFoundError):
                    os.utime(self.git.work_tree / path, follow_symlinks=False)
        self.files.dependencies = self._dependencies.paths
        self.files.tidy()
        self._dependencies.drop_changes()
        if self._sandbox:
            self._sandbox.forget_writes()

    def _set_up(self, supervisor: Supervisor, log: Path) -> None:
        setup.run_all(self._settings, supervisor, log, self.is_sandboxed)
        for environment, copy in self._installed_copies:
            name, written_at = copy.name.partition("-")[0], (copy / "METADATA").stat().st_mtime_ns
            probe = [str(environment.executable), "-I", "-c", _IS_THE_SAME_COPY, name, str(written_at)]
            if self._succeeds(probe, supervisor):
                raise other_copies.installed_copy(copy)
        made = [*self.files.new_ignored_files(), *self.git.new_files()]
        self.setup_builds_files = any(not dependencies.is_left_by_an_install(path) for path in made)
        self._dependencies.keep_what_setup_made(self.files.ignored_paths())
        self.files.dependencies = self._dependencies.paths
        self.files.save_what_setup_made()

    def _require_programs(self, supervisor: Supervisor) -> None:
        """Refuse a command whose program is missing.

        What setup installed in an overlay shows only inside the sandbox, so a shell there is asked.
        """
        for command in self._commands:
            lookup = ["/bin/sh", "-c", 'command -v "$0"', split(command)[0]]
            if not self._settings.setup or not self._succeeds(lookup, supervisor):
                require_programs([command], str(self.root), self._launcher.users_variables.get("PATH"))

    def _succeeds(self, argv: Sequence[str], supervisor: Supervisor) -> bool:
        nowhere = Path(os.devnull)
        return supervisor.run(argv, self._settings.verify_timeout_seconds, nowhere, nowhere).status == 0
