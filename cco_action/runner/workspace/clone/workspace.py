"""The workspace interface, for a private clone."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from cco_action.engine.neighbours import push_command
from cco_action.engine.trust import HEADS, Trust
from cco_action.errors import CcoError
from cco_action.execution import clone_folders
from cco_action.execution.prepared_clone import PreparedClone
from cco_action.execution.processes import Supervisor
from cco_action.files import write_atomic
from cco_action.git import delivery, patches
from cco_action.git.process import GitFailed
from cco_action.git.repo import Repo
from cco_action.report.warning import print_warning
from cco_action.runner import delivered
from cco_action.runner.agents.base import Leftovers
from cco_action.runner.contract import Limits
from cco_action.runner.store import KEPT_PATCH, RunStore
from cco_action.runner.workspace.clone import naming, support
from cco_action.runner.workspace.clone.attempt import AttemptInClone
from cco_action.runner.workspace.clone.saving import WorkSaver
from cco_action.runner.workspace.interface import CommitRequest, Delivery, WorkArea


class Isolated:
    """The `Workspace` of an isolated run. One clone serves all its attempts."""

    first_stage = "clone"
    _folder: Path  # from `reserved`
    _trust: Trust  # these two from `enter`
    clone: PreparedClone
    _supervisor: Supervisor  # from `prepare`
    _limits: Limits  # of the latest attempt

    def __init__(self, store: RunStore, start_from: Path | None, branch: str | None) -> None:
        """`branch` is an earlier run's, which this one adds a commit to."""
        self._store = store
        self._start_from = start_from
        self._branch = branch
        self._has_attempts = False
        self._cleanup = contextlib.ExitStack()
        self.warnings: list[str] = []

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        self._store.make_folder()
        with clone_folders.new_folder(self._store.folder) as self._folder, self._cleanup:
            yield

    def enter(self, trust: Trust) -> Trust:
        self._trust = trust
        start = support.start_commit(trust.repo)
        if self._branch:
            start = trust.repo.resolve(HEADS + self._branch, "The run's branch")
        self.clone = PreparedClone(trust.repo, start, self._folder, trust.policy.runner)
        self._cleanup.callback(self.clone.files.close)
        return trust._replace(repo=self.clone.repo)

    def check_ready(self, repo: Repo, limits: Limits) -> None:
        self.clone.provide_for(limits.commands)
        branch = self._branch or naming.branch_for(limits.contract.goal)
        warnings = (
            support.uncommitted_work_warning(
                repo, limits, self._branch or "HEAD", self.clone.files.dependencies
            ),
            support.refused_history_warning(self._trust, limits, branch, self.clone.git.start),
            support.missing_submodules_warning(self.clone.files.missing_submodules),
        )
        self.warnings += filter(None, warnings)
        if self._store.is_unfinished:
            self.warnings.append("A run in place has not finished here, so HEAD may be its agent's.")
        for warning in self.warnings:
            print_warning(warning)

    def prepare(self, supervisor: Supervisor, run_dir: Path) -> None:
        self._supervisor = supervisor
        clone_folders.record_mark(self._folder, supervisor.mark)
        if (self._folder / clone_folders.HOLDS_WORK).exists():
            raise CcoError("io_error", "The clone holds work that could not be saved.", "Free some space.")
        if self._has_attempts:
            self.clone.files.check_out(self.clone.git.start)
        self._has_attempts = True
        self.clone.make_ready(supervisor, run_dir / "setup.log")

    def begin(self, folder: Path, limits: Limits, leftovers: Leftovers, run_mark: str) -> WorkArea:
        self._limits = limits
        if self._start_from:
            self._lay_over(self._start_from)
        saver = WorkSaver(self.clone.files, folder)
        saver.expect_work(limits.policy.runner.scratch)
        return AttemptInClone(self.clone, saver, limits, self._supervisor)

    @contextlib.contextmanager
    def at_the_start(self, folder: Path, limits: Limits, supervisor: Supervisor) -> Iterator[None]:
        self.prepare(supervisor, folder.parent)
        yield

    def _lay_over(self, patch: Path) -> None:
        at_start = self.clone.repo.files(self.clone.git.start)
        for stat in patches.file_stats(patch.read_bytes()):
            made_by_setup = self.clone.git.work_tree / stat.path
            if not at_start.entry(stat.path) and made_by_setup.is_file():
                made_by_setup.unlink()
        try:
            self.clone.git.apply(patch)
        except GitFailed as error:
            cause = f"The earlier run's work does not fit {self._branch or 'HEAD'} any more. {error.cause}"
            raise CcoError("retry_conflict", cause, "Start a new run.") from None

    def deliver(self, request: CommitRequest | None, run_dir: Path) -> Delivery | None:
        clone, contract = self.clone.git, self._limits.contract
        if not request:
            description = contract.goal
            if self._branch and contract.further_goals:
                description = contract.further_goals[-1]
            request = CommitRequest(naming.branch_for(contract.goal), description, {}, [])
        clone.add(request.extra_files)
        tree = clone.write_tree()
        if tree == self.clone.repo.tree_of(clone.start) and not self._branch:
            return None
        write_atomic(run_dir / KEPT_PATCH, clone.patch(tree))
        message = naming.message_for(request.description, self._limits.agent, request.trailers)
        with Repo.open(str(self._store.work_tree)) as user:  # anew, for the branches of today
            if self._branch and tree == self.clone.repo.tree_of(clone.start):
                return Delivery(self._branch, clone.start, push_command(user, self._branch))
            commit = delivery.commit(user, clone, tree, message)
            delivered.note(run_dir, commit)
            branch = self._put_on_a_branch(user, commit, request.branch)
            with contextlib.suppress(OSError):
                delivered.note(run_dir, commit)  # again, for a run in place that has begun meanwhile
            return Delivery(branch, commit, push_command(user, branch))

    def _put_on_a_branch(self, user: Repo, commit: str, new_name: str) -> str:
        if not self._branch:
            return delivery.create_branch(user, self.clone.git, new_name, commit)
        if delivery.advance_branch(user, self.clone.git, self._branch, commit):
            return self._branch
        print_warning(f"{self._branch} has moved, or has edits in the way, so the commit is on a new branch.")
        return delivery.create_branch(user, self.clone.git, self._branch, commit)

    def undelivered_patch(self) -> bytes:
        return self.clone.git.patch(self.clone.git.write_tree())
