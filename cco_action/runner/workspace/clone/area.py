"""One attempt in a clone."""

from pathlib import Path

import psutil

from cco_action.errors import as_cco_error
from cco_action.files import write_atomic
from cco_action.git.clone import PrivateClone
from cco_action.runner.contract import Limits
from cco_action.runner.store import PATCH
from cco_action.runner.workspace.clone import scope
from cco_action.runner.workspace.clone.files import Work
from cco_action.runner.workspace.clone.site import Site
from cco_action.runner.workspace.interface import Rejection, ScopeResult

_UNSAVED = "files"  # the folder, in the attempt's, for what a patch cannot hold


class CloneArea:
    """A `WorkArea`."""

    def __init__(self, site: Site, folder: Path, limits: Limits) -> None:
        self.root = site.root
        self.files = str(site.clone.work_tree)
        self._site = site
        self._folder = folder
        self._limits = limits
        self._work: Work | None = None
        self._checked = ScopeResult([], [])

    def process_started(self, process: psutil.Process) -> None:
        """Nothing to note: a later command finds the processes by the run's mark."""

    def agent_ended(self) -> None:
        """Nothing to drop yet: `before_verify` does that, if the work gets so far."""

    def check_scope(self) -> ScopeResult:
        work = self._site.files.collect()
        if work != self._work:  # verify commands seldom change it
            self._work = work
            self._checked = scope.judge(work, self._site.clone, self._site.repo, self._limits)
        return self._checked

    def before_verify(self) -> None:
        self._site.drop_all_but_the_work()
        if self._limits.contract.verify_commands:
            self._site.set_up_again_for(self._checked.changed_files, self._folder)

    def keep(self) -> None:
        """The work stays in cco's index, from which `Workspace.deliver` commits it."""
        if self._limits.contract.scope.task:  # its completion reads the files, and may run a hook among them
            self._site.files.tidy()
            self._site.files.remove_unignored_leftovers()

    def reject(self) -> Rejection:
        clone = self._site.clone
        try:
            work = self._work or self._site.files.collect()
            save_patch(clone, work.tree, self._folder)
            notes = [self._move_out(path) for path in work.nested_repositories]
            return Rejection(sorted(scope.changes(self._site.repo, clone.start, work.tree)), notes)
        except Exception as error:
            cause = as_cco_error(error).cause
            return Rejection([], [f"The work could not be saved as a patch: {cause}", self._move_out(".")])

    def _move_out(self, path: str) -> str:
        """Keep files that no patch holds. Returns a sentence that says where."""
        source = self._site.clone.work_tree / path
        target = self._folder / _UNSAVED / path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
        except OSError as error:
            return f"The files for {target} are lost: {error.strerror}."
        return f"What no patch holds is in {target}."


def save_patch(clone: PrivateClone, tree: str, attempt_folder: Path) -> None:
    patch = clone.patch(tree)
    for folder in (attempt_folder, attempt_folder.parent):
        write_atomic(folder / PATCH, patch)
