"""One attempt in a private clone."""

import psutil

from cco_action.execution.files import CollectedWork
from cco_action.execution.prepared_clone import PreparedClone
from cco_action.execution.processes import Supervisor
from cco_action.model.finding import Finding
from cco_action.retest.running import Retest
from cco_action.runner import retesting
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.clone import scope
from cco_action.runner.workspace.clone.saving import WorkSaver
from cco_action.runner.workspace.interface import Rejection, ScopeResult


class AttemptInClone:
    """The `WorkArea` of an isolated run: it checks, retests and saves the clone's files."""

    def __init__(
        self, clone: PreparedClone, saver: WorkSaver, limits: Limits, supervisor: Supervisor
    ) -> None:
        self.root = str(clone.root)
        self.files = str(clone.git.work_tree)
        self._clone = clone
        self._saver = saver
        self._limits = limits
        self._supervisor = supervisor
        self._work: CollectedWork | None = None
        self._checked = ScopeResult([], [])
        self._ignored_files: list[Finding] = []

    def process_started(self, process: psutil.Process) -> None:
        """Nothing to note: a later command finds the processes by the run's mark."""

    def agent_ended(self) -> None:
        """Nothing to drop yet: `before_verify` does that, if the work gets so far."""

    def check_scope(self) -> ScopeResult:
        work = self._clone.files.collect()
        if work == self._work:  # verify commands seldom change it
            return self._checked
        if not self._work:  # what verify makes later is no work
            self._saver.save_side_commits()
            self._ignored_files = self._saver.save_ignored_files(self._limits.contract.scope)
        self._saver.save_patch(work)  # from here on, a kill loses nothing
        self._work = work
        checked = scope.judge(work, self._clone.git, self._clone.repo, self._limits)
        self._checked = checked._replace(
            warnings=[*checked.warnings, *self._ignored_files],
            content=work,
            notes=self._saver.notes_on_commits,
        )
        return self._checked

    def before_verify(self) -> None:
        contract = self._limits.contract
        if contract.verify_commands or contract.scope.task:
            self._clone.leave_out_builds_of(self._checked.changed_files)
            self._clone.make_ready(self._supervisor, self._saver.attempt_folder / "setup.log")

    def retest(self, supervisor: Supervisor) -> retesting.RetestFindings | None:
        assert self._work
        clone, limits, tree = self._clone, self._limits, self._work.tree
        retest = Retest(limits.tests.commands, limits.policy, clone.repo.tree_of(clone.git.start), tree)
        if not retest.is_needed(clone.repo):
            return None
        try:
            suites = retest.in_clone(clone, supervisor, self._saver.attempt_folder)
        finally:
            with supervisor.undisturbed():
                clone.files.check_out(tree)
                clone.files.tidy()
        if limits.contract.scope.task:  # its completion may run a hook, which needs this side's setup
            self.before_verify()
        return retesting.judge(clone.repo, clone.git.start, tree, suites, limits.policy, limits.tests)

    def keep(self) -> None:
        """The work stays in cco's index, from which `Isolated.deliver` commits it."""
        if self._limits.contract.scope.task:  # its completion reads the files, and may run a hook among them
            self._clone.files.tidy()
            self._clone.files.remove_unignored_leftovers()

    def reject(self) -> Rejection:
        return self._saver.save_rejected(self._work, self._limits.contract.scope)
