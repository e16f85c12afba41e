"""A clone made ready for work: with the user's dependencies, the sandbox, and what runner.setup adds."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cco_action.git import worktree
from cco_action.git.clone import PrivateClone
from cco_action.git.process import user_environment
from cco_action.git.repo import Repo
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner import verify
from cco_action.runner.processes import Supervisor
from cco_action.runner.sandbox.bubblewrap import decide
from cco_action.runner.workspace.clone import installed_copy, setup
from cco_action.runner.workspace.clone.files import CloneFiles
from cco_action.runner.workspace.clone.surroundings import Needs, Surroundings


class Site:
    _supervisor: Supervisor  # these three from `prepare`
    _needs: Needs
    _surroundings: Surroundings

    def __init__(self, user: Repo, start: str, folder: Path, settings: RunnerSettings) -> None:
        self._folder = folder
        self._settings = settings
        self.clone = PrivateClone(folder, Path(user.work_tree).name, start)
        is_sandboxed = decide(settings.sandbox).bubblewrap is not None
        self.clone.create(user, worktree.excludes(user), may_link_objects=is_sandboxed)
        self.repo = Repo(self.clone.git)
        self._made_by_setup = folder / "made-by-setup"
        self.files = CloneFiles(self.clone, self.repo, self._made_by_setup, settings.scratch_patterns)
        self.files.add_dot_git()
        self._is_used = False
        self._is_set_up = False  # for the files of the start commit
        self._setup_copies_the_project = False

    @property
    def root(self) -> str:
        """Where the run's programs see the project."""
        return str(self._surroundings.root)

    def prepare(self, needs: Needs, supervisor: Supervisor, logs: Path) -> None:
        """Bring the files to where every attempt starts."""
        self._supervisor = supervisor
        self._needs = needs
        if self._is_used:
            self.files.start_over()
        if self._is_set_up:
            self.drop_all_but_the_work()
        else:
            self._set_up(logs)
        self._is_used = self._is_set_up = True

    def drop_all_but_the_work(self) -> None:
        self.files.tidy()
        self._surroundings.drop_changes()

    def set_up_again_for(self, changed_files: Sequence[str], logs: Path) -> None:
        """Verify must test the run's files, and not what setup made of the start commit's."""
        if not self._settings.setup or not changed_files:
            return
        if self._setup_copies_the_project:
            self._surround_anew()  # an installer may leave an old copy, or a deleted file, in place
            self._surroundings.drop_changes()  # from here on, one verify command's writes reach the next
        elif not setup.changes_a_manifest(changed_files):
            return
        self._is_set_up = False
        self._install(logs, before_agent=False)

    def _set_up(self, logs: Path) -> None:
        storage = self._surround_anew()
        if self._settings.setup:
            self._install(logs, before_agent=True)
            self._setup_copies_the_project = self._has_copied_the_project(storage)
        self._require_programs(self._needs.verify_commands)

    def _surround_anew(self) -> Path:
        """Go back to the user's dependencies. Returns the folder that will hold what setup adds to them."""
        if self._is_used:
            self.files.forget_what_setup_made()
            self.files.dependencies = ()
            self.files.tidy()
        # The clone's .git borrows its objects from this folder, so the sandbox must show it.
        needs = self._needs._replace(guarded=[*self._needs.guarded, self._folder])
        storage = Path(tempfile.mkdtemp(prefix="dependencies-", dir=self._folder))
        self._surroundings = Surroundings(needs, self.clone.work_tree, storage)
        self.files.dependencies = self._surroundings.paths
        self._supervisor.launch = self._surroundings.launch
        self._supervisor.folder = self.root
        return storage

    def _has_copied_the_project(self, storage: Path) -> bool:
        if installed_copy.installs_a_local_package(self._settings.setup):
            return True
        tracked = [self.clone.work_tree / path for path in self.clone.tracked()]
        return installed_copy.holds_a_copy([storage, self._made_by_setup], tracked)

    def _install(self, logs: Path, before_agent: bool) -> None:
        with self._surroundings.installing(before_agent):
            setup.run_all(self._settings, self._supervisor, logs / "setup.log")
        self.files.dependencies = self._surroundings.paths
        self.files.save_what_setup_made()

    def _require_programs(self, commands: Sequence[str]) -> None:
        """What setup installed in an overlay shows only inside the sandbox, so a shell there is asked."""
        nowhere = Path(os.devnull)
        for command in commands:
            lookup = ["/bin/sh", "-c", 'command -v "$0"', verify.split(command)[0]]
            if self._settings.setup:
                ended = self._supervisor.run(lookup, self._settings.verify_timeout_seconds, nowhere, nowhere)
                if ended.status == 0:
                    continue
            search_path = self._surroundings.launch(lookup, user_environment()).variables.get("PATH")
            verify.require_programs([command], self.root, search_path)
