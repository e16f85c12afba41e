"""Run the old tests on the new code, in a private clone that holds both."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from cco_action.content.comparison import Comparison
from cco_action.content.retest.identity import ChangedTests
from cco_action.content.retest.sides import could_matter
from cco_action.errors import CcoError
from cco_action.execution import clone_folders
from cco_action.execution.prepared_clone import PreparedClone
from cco_action.execution.processes import Supervisor
from cco_action.git.repo import Repo
from cco_action.model.results import Report, Suite, SuiteRun
from cco_action.model.tree import diff_between
from cco_action.policy.model import Policy
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.retest.combinations import Combinations
from cco_action.retest.commands import SuiteCommand
from cco_action.retest.launches import SuiteLauncher, TreeToTest, widest_bounds
from cco_action.retest.plan import RetestPlan
from cco_action.retest.trees import MixedTrees


class Retest:
    """Retests one change, given as two trees, with each test command."""

    def __init__(
        self, commands: Sequence[SuiteCommand], policy: Policy, old_tree: str, new_tree: str
    ) -> None:
        self._commands = commands
        self._policy = policy
        self._old_tree = old_tree
        self._new_tree = new_tree

    def is_needed(self, repo: Repo) -> bool:
        return could_matter(self._comparison(repo), self._policy)

    def _comparison(self, repo: Repo) -> Comparison:
        before, after = repo.files(self._old_tree), repo.files(self._new_tree)
        return Comparison(before, after, diff_between(before, after))

    def in_clone(self, clone: PreparedClone, supervisor: Supervisor, logs: Path) -> list[Suite]:
        """Retest in a clone that provides for the commands. Afterwards its files are those of any of the runs."""
        comparison = self._comparison(clone.repo)
        clone.leave_out_builds_of(list(comparison.diff))
        launchers = [SuiteLauncher(command, clone, supervisor, logs) for command in self._commands]
        return [self._suite(launcher, clone.repo, comparison) for launcher in launchers]

    def _suite(self, launcher: SuiteLauncher, repo: Repo, comparison: Comparison) -> Suite:
        widest = widest_bounds(self._policy.runner.verify_timeout_seconds)
        named = launcher.command.named_files(comparison.before)
        changed = ChangedTests(comparison, self._policy, named)
        if candidates := changed.files_that_look_like_tests():
            # The runner's settings may give test files other names, or have it run doctests. It alone can tell.
            target = TreeToTest(self._old_tree, self._old_tree, "the old tests on the old code")
            named |= changed.test_files_among(launcher.launch(target, candidates, widest).report.cases)
            changed = ChangedTests(comparison, self._policy, named)
        combinations = Combinations(launcher, MixedTrees(repo, comparison, changed, self._policy), widest)
        return RetestPlan(combinations, comparison, changed).carry_out(launcher.command.text)

    def in_new_clone(
        self,
        user: Repo,
        start: str,
        records: Path,
        settings: RunnerSettings,
        supervisor: Supervisor,
        logs: Path | None = None,
    ) -> list[Suite]:
        """Retest in a new clone at the commit `start`. `records` is the work tree's own folder of cco's state."""
        with _new_clone(user, start, records, settings, supervisor) as clone:
            try:
                clone.provide_for([command.text for command in self._commands])
            except CcoError as error:
                if error.kind != "setup_needed":
                    raise
                return self._without_results(error)
            return self.in_clone(clone, supervisor, logs or clone.folder)

    def _without_results(self, error: CcoError) -> list[Suite]:
        """The suites for when the tests could run on neither side."""
        runs = [
            SuiteRun("old", code, None, Report(), 0, f"{error.cause} {error.fix}") for code in ("new", "old")
        ]
        return [Suite(command.text, runs) for command in self._commands]


@contextlib.contextmanager
def _new_clone(
    user: Repo, start: str, records: Path, settings: RunnerSettings, supervisor: Supervisor
) -> Iterator[PreparedClone]:
    """A private clone for the length of the block. Afterwards the supervisor's programs run where they did before."""
    launch, folder_before = supervisor.launch, supervisor.folder
    with clone_folders.new_folder(records) as folder:
        clone_folders.record_mark(folder, supervisor.mark)
        clone = PreparedClone(user, start, folder, settings)
        try:
            yield clone
        finally:
            clone.files.close()
            supervisor.launch, supervisor.folder = launch, folder_before
