"""The workspace interface, for the user's own work tree."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil

from cco_action.engine.cache import cache_folder
from cco_action.engine.trust import Trust
from cco_action.errors import CcoError, RecoveryNeeded, as_cco_error
from cco_action.execution.commands import require_programs
from cco_action.execution.other_copies import require_own_files_in_place
from cco_action.execution.processes import Supervisor
from cco_action.git import trial, worktree
from cco_action.git.repo import Repo
from cco_action.git.shadow import GitDir, config_includes
from cco_action.retest.running import Retest
from cco_action.runner import retesting
from cco_action.runner.agents.base import Leftovers
from cco_action.runner.contract import Limits
from cco_action.runner.patching import DoesNotFit, lay_over
from cco_action.runner.store import PATCH, Journal, RunStore
from cco_action.runner.workspace.in_place import bookkeeping, bytecode, nested_trees, policy_refs, unfinished
from cco_action.runner.workspace.in_place.clean_tree import require_clean
from cco_action.runner.workspace.in_place.inventory import DiskChange
from cco_action.runner.workspace.in_place.layout import WatchedFolders
from cco_action.runner.workspace.in_place.rescue import save_kept_work
from cco_action.runner.workspace.in_place.rollback import RollbackReport, roll_back
from cco_action.runner.workspace.in_place.scope import ScopeCheck
from cco_action.runner.workspace.in_place.snapshot import SNAPSHOT, Snapshot
from cco_action.runner.workspace.in_place.take_snapshot import GitSetup, take_snapshot
from cco_action.runner.workspace.interface import Rejection, ScopeResult, WorkArea
from cco_action.text import listed

_SHOWN_NOTES = 10
_SHOWN_ERRORS = 5
_SHOWN_PATHS = 10
_NO_ATTEMPT = "no-attempt"  # a file that marks the folder of a check of the run's start


class InPlace:
    """The `Workspace` of a run in place. Only one run at a time can have the work tree, which must be clean."""

    first_stage = "snapshot"
    _policy_refs: list[str]  # these two from `enter`
    _start: str | None
    _setup: GitSetup  # from `check_ready`

    def __init__(self, store: RunStore, start_from: Path | None = None) -> None:
        self._store = store
        self._start_from = start_from

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        with self._store.locked():
            if self._store.is_unfinished:
                raise unfinished.refusal(self._store)
            yield

    def enter(self, trust: Trust) -> Trust:
        self._policy_refs = policy_refs.find(trust)
        self._start = trust.repo.head
        return trust

    def prepare(self, supervisor: Supervisor, run_dir: Path) -> None:
        """The work tree is ready as it is."""

    def check_ready(self, repo: Repo, limits: Limits) -> None:
        require_programs(limits.commands, str(self._store.work_tree))
        require_own_files_in_place(repo, limits.contract.verify_commands)
        git_dirs = []
        includes = set()
        about_kept_run = unfinished.settle_kept_run(self._store)
        for prefix, repository in worktree.with_submodules(repo):
            try:
                require_clean(repository, prefix, limits)
            except CcoError as error:
                raise CcoError(error.kind, f"{error.cause} {about_kept_run}".strip(), error.fix) from None
            git_dirs.append(GitDir.of(repository, prefix))
            includes |= config_includes(repository)
        layout = WatchedFolders(str(self._store.work_tree), git_dirs)
        self._setup = GitSetup(layout, worktree.excludes(repo), self._policy_refs, sorted(includes))

    def begin(self, folder: Path, limits: Limits, leftovers: Leftovers, run_mark: str) -> WorkArea:
        journal = Journal(str(folder), run_mark)
        snapshot = self._take_snapshot(journal, limits)
        area = _SnapshottedTree(snapshot, self._store, journal, limits, leftovers, self._start)
        if self._start_from:
            self._lay_over(self._start_from, snapshot, folder)
        return area

    @contextlib.contextmanager
    def at_the_start(self, folder: Path, limits: Limits, supervisor: Supervisor) -> Iterator[None]:
        """Let the supervisor run programs on the files as the run found them, and undo what they change.

        The last attempt must be rolled back in full. Raises RecoveryNeeded if this rollback fails.
        """
        journal = Journal(str(folder), supervisor.mark)
        with supervisor.undisturbed():
            folder.mkdir(exist_ok=True)
            (folder / _NO_ATTEMPT).touch()
            snapshot = self._take_snapshot(journal, limits)
        area = _SnapshottedTree(snapshot, self._store, journal, limits, Leftovers(), self._start)
        supervisor.folder = area.root
        supervisor.on_start = area.process_started
        try:
            yield
        finally:
            supervisor.on_start = None
            with supervisor.undisturbed():
                rejection = area.reject()
            if rejection.next_command:
                cause = " ".join(["The check of the run's start could not be undone.", *rejection.notes])
                raise RecoveryNeeded(cause, f"Run `{rejection.next_command}`.", rejection.next_command)

    def _take_snapshot(self, journal: Journal, limits: Limits) -> Snapshot:
        """Take the snapshot and write the journal. From here on, `cco recover` can undo whatever happens."""
        folder = Path(journal.attempt, SNAPSHOT)
        try:
            snapshot = take_snapshot(folder, self._setup, limits)
            self._store.remove_kept_journal()
            self._store.write_journal(journal)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return snapshot

    def _lay_over(self, patch: Path, snapshot: Snapshot, folder: Path) -> None:
        """Apply an earlier run's work. This follows the snapshot, so it is judged and rolled back as the agent's."""
        try:
            lay_over(self._store.work_tree, patch.read_bytes(), copies_in=folder)
        except DoesNotFit as error:
            close_attempt(snapshot, self._store)
            cause = f"The earlier run's work does not fit HEAD any more. {error}"
            raise CcoError("retry_conflict", cause, "Start a new run.") from None


class _SnapshottedTree:
    """A `WorkArea`: the work tree, and the snapshot that can put it back."""

    def __init__(
        self,
        snapshot: Snapshot,
        store: RunStore,
        journal: Journal,
        limits: Limits,
        leftovers: Leftovers,
        start: str | None,
    ) -> None:
        self.root = self.files = snapshot.layout.work_tree
        self._snapshot = snapshot
        self._store = store
        self._journal = journal
        self._folder = Path(journal.attempt)
        self._leftovers = leftovers
        self._limits = limits
        self._start = start
        self._verify_commands = limits.contract.verify_commands
        self._scope = ScopeCheck(snapshot, limits)
        self._checked_edits: list[DiskChange] = []

    def process_started(self, process: psutil.Process) -> None:
        self._store.write_journal(self._journal._replace(process=(process.pid, process.create_time())))

    def agent_ended(self) -> None:
        # The hooks trust this cache, and the agent could have written to it.
        shutil.rmtree(cache_folder(self._snapshot.layout.top.own), ignore_errors=True)

    def check_scope(self) -> ScopeResult:
        self._checked_edits = self._snapshot.edits()
        return self._scope.check(self._checked_edits)

    def before_verify(self) -> None:
        bytecode.remove_untrusted(self._snapshot, self._checked_edits)
        # The agent may have installed a copy of the project. Git's config is the user's, as the scope check showed.
        if any(edit.path.endswith("/direct_url.json") for edit in self._checked_edits):
            with Repo.open(self.root) as repo:
                require_own_files_in_place(repo, self._verify_commands)

    def retest(self, supervisor: Supervisor) -> retesting.RetestFindings | None:
        """Retest in a private clone, with no sandbox, like verify.

        Git's config is the user's, as the scope check showed.
        """
        assert self._start
        policy, tests = self._limits.policy, self._limits.tests
        settings = policy.runner._replace(sandbox="off")
        with Repo.open(self.root) as repo:
            tree = trial.tree_of_work_tree(repo, lambda path: bool(settings.scratch_patterns.match(path)))
            retest = Retest(tests.commands, policy, repo.tree_of(self._start), tree)
            if not retest.is_needed(repo):
                return None
            suites = retest.in_new_clone(
                repo, self._start, self._store.folder, settings, supervisor, self._folder
            )
            return retesting.judge(repo, self._start, tree, suites, policy, tests)

    def keep(self) -> None:
        self._save_what_git_lacks()
        save_kept_work(self._snapshot, self._checked_edits, self._folder.parent)
        self._unstage()
        self._remove_leftover_folders()
        for edit in self._scope.to_put_back:
            bookkeeping.put_back(self._snapshot, edit, self._folder)
        self._store.mark_journal_as_kept()
        self._snapshot.discard()

    def reject(self) -> Rejection:
        report = roll_back(self._snapshot, self._folder)
        return conclude_rollback(report, self._snapshot, self._store)

    def _save_what_git_lacks(self) -> None:
        """Save the old content of changed files such as .env, which would be gone with the snapshot."""
        changed = self._snapshot.changed_files(self._checked_edits)
        edits = [edit for name, edit in changed.items() if not self._snapshot.git_has_content(name)]
        edits += nested_trees.edits_that_stay(self._snapshot, self._checked_edits, restored=()).values()
        self._snapshot.export_old(edits, self._folder / "before")
        self._snapshot.export_old_linked(self._snapshot.changed_linked_files(), self._folder / "before")

    def _unstage(self) -> None:
        """Put each index back as it was, since kept work is left unstaged."""
        git_dirs = self._snapshot.layout.git_dirs
        indexes = {f"{git_dir.own}/index" for git_dir in git_dirs}
        shared_indexes = tuple(f"{git_dir.own}/sharedindex." for git_dir in git_dirs)
        for path, old, _ in self._checked_edits:
            if old and (path in indexes or path.startswith(shared_indexes)):
                self._snapshot.restore(path, old, to=path)
            elif path in indexes:
                os.unlink(path)

    def _remove_leftover_folders(self) -> None:
        leftovers = {f"{self.root}/{name}" for name in self._leftovers.empty_folders}
        for edit in self._checked_edits:
            if edit.path in leftovers and not edit.old:
                with contextlib.suppress(OSError):  # one that is not empty stays
                    os.rmdir(edit.path)


def close_attempt(snapshot: Snapshot, store: RunStore) -> None:
    """Remove the journal and the snapshot. After this there is no way back, and another run may start."""
    store.remove_journal()
    snapshot.discard()


def conclude_rollback(report: RollbackReport, snapshot: Snapshot, store: RunStore) -> Rejection:
    """Close the attempt if the rollback was complete, and else say what the user must do.

    The journal stays until everything is back, so that no new run starts on a half-restored tree.
    """
    if report.damage:
        note = f"Nothing was rolled back, because the snapshot cannot be used: {report.damage}."
        return Rejection(
            [], [note, f"Undo the work by hand, then run {unfinished.ABANDON}."], unfinished.ABANDON
        )
    attempt_folder = snapshot.folder.parent
    if not (attempt_folder / _NO_ATTEMPT).exists():
        with contextlib.suppress(OSError):
            shutil.copyfile(attempt_folder / PATCH, attempt_folder.parent / PATCH)
    if not report.errors and not report.unrestored:
        try:
            close_attempt(snapshot, store)
        except OSError as error:
            report.errors.append(as_cco_error(error).cause)

    notes = report.notes[:_SHOWN_NOTES]
    if report.errors:
        notes += ["The rollback failed:", *report.errors[:_SHOWN_ERRORS]]
        notes.append("Put that right, then run cco recover.")
        return Rejection(report.changed_files, notes, unfinished.RECOVER)
    if report.unrestored:
        notes.append(_unrestored_note(report))
        return Rejection(report.changed_files, notes, unfinished.ABANDON)
    return Rejection(report.changed_files, notes)


def _unrestored_note(report: RollbackReport) -> str:
    return (
        f"These could not be restored: {listed(report.unrestored, _SHOWN_PATHS)}. They are in a dependency folder "
        "or a linked folder, or are scratch files past runner.snapshot_budget_mb. All else is back, and what was saved is in "
        f"{report.folder}. Reinstall or restore them by hand, then run {unfinished.ABANDON}."
    )
