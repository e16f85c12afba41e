"""The test results of a branch's change, or of what is staged."""

from collections.abc import Sequence
from pathlib import Path

from cco_action.content.comparison import Comparison
from cco_action.content.retest.sides import could_matter
from cco_action.errors import CcoError
from cco_action.execution.processes import Supervisor
from cco_action.git import trial
from cco_action.git.clone import lacks_files
from cco_action.git.repo import Repo
from cco_action.model.change import Change
from cco_action.model.results import Results
from cco_action.policy.model import Policy
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.report.progress import Progress
from cco_action.retest.commands import SuiteCommand
from cco_action.retest.running import Retest


class BranchRetest:
    """Retests changes in a private clone, and keeps the latest results."""

    def __init__(
        self,
        repo: Repo,
        policy: Policy,
        commands: Sequence[SuiteCommand],
        settings: RunnerSettings,
        records: Path,
    ) -> None:
        self._repo = repo
        self._policy = policy
        self._commands = commands
        self._settings = settings
        self._records = records
        self.results: Results | None = None  # the latest

    def results_of(self, change: Change, is_staged: bool) -> Results:
        for command in self._commands:
            command.require_runner(change.fork, change.head)
        self.results = Results(change.fork.root, change.head.root, has_setup=bool(self._settings.setup))
        if not could_matter(Comparison(change.fork, change.head, change.result.diff), self._policy):
            return self.results
        repo, fork = self._repo, change.fork.root
        head = self._commit_of_the_index() if is_staged else change.head.root
        assert head
        self._require_files(change, [head, *filter(None, [fork])])
        old_tree = repo.tree_of(fork) if fork else repo.empty_tree
        retest = Retest(self._commands, self._policy, old_tree, repo.tree_of(head))
        with Supervisor(repo.work_tree, Progress()) as supervisor:
            suites = retest.in_new_clone(repo, head, self._records, self._settings, supervisor)
        self.results = self.results._replace(suites=suites)
        return self.results

    def _commit_of_the_index(self) -> str:
        parents = [self._repo.head] if self._repo.head else []
        return trial.commit(self._repo, trial.tree_of_index(self._repo), parents)

    def _require_files(self, change: Change, commits: Sequence[str]) -> None:
        """Make a partial clone fetch the changed files now, since the private clone has no remote."""
        if not any(lacks_files(self._repo, commit) for commit in commits):
            return
        changed = [
            entry.oid for edit in change.result.diff.values() for entry in edit if entry and entry.is_file
        ]
        self._repo.objects.expect(changed)
        for oid in changed:
            self._repo.objects.blob(oid, 1)
        if any(lacks_files(self._repo, commit) for commit in commits):
            raise CcoError(
                "missing_history",
                "This partial clone lacks some files of the change, as it does with a sparse checkout.",
                "Check the branch out whole: switch to it, and run `git sparse-checkout disable`.",
            )
