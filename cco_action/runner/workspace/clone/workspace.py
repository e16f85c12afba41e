"""The workspace interface, for a private clone."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from cco_action.engine.neighbours import push_command
from cco_action.engine.trust import Trust
from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git import delivery
from cco_action.git.process import GitFailed
from cco_action.git.repo import Repo
from cco_action.report.warning import print_warning
from cco_action.runner import delivered
from cco_action.runner.agents.base import Leftovers
from cco_action.runner.contract import Limits
from cco_action.runner.processes import Supervisor
from cco_action.runner.store import KEPT_PATCH, Store
from cco_action.runner.workspace.clone import folders, naming, setup, support
from cco_action.runner.workspace.clone.area import CloneArea
from cco_action.runner.workspace.clone.site import Site
from cco_action.runner.workspace.clone.surroundings import Needs, find_needs
from cco_action.runner.workspace.interface import CommitRequest, Delivery, WorkArea


class Isolated:
    """A `Workspace`. One clone serves all the attempts of a run."""

    first_stage = "clone"
    _folder: Path  # from `reserved`
    _trust: Trust  # these two from `enter`
    _site: Site
    needs: Needs  # from `check_ready`
    _limits: Limits  # of the latest attempt

    def __init__(self, store: Store, start_from: Path | None) -> None:
        self._store = store
        self._start_from = start_from
        self._cleanup = contextlib.ExitStack()
        self.warnings: list[str] = []

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        with folders.new_folder(self._store) as self._folder, self._cleanup:
            yield

    def enter(self, trust: Trust) -> Trust:
        self._trust = trust
        start = support.start_commit(trust.repo)
        setup.check_commands(trust.policy.runner)
        self._site = Site(trust.repo, start, self._folder, trust.policy.runner)
        self._cleanup.enter_context(self._site.repo)
        support.require_no_lfs(self._site.clone)
        return trust._replace(repo=self._site.repo)

    def check_ready(self, repo: Repo, limits: Limits) -> None:
        self.needs = find_needs(self._store.work_tree, limits.policy.runner, limits.contract.verify_commands)
        branch = naming.branch_for(limits.contract.goal)
        warnings = (
            support.uncommitted_work_warning(repo, limits),
            support.refused_history_warning(self._trust, limits, branch, self._site.clone.start),
        )
        self.warnings += filter(None, warnings)
        if self._store.is_unfinished:
            self.warnings.append("A run in place has not finished here, so HEAD may be its agent's.")
        for warning in self.warnings:
            print_warning(warning)

    def prepare(self, supervisor: Supervisor, run_dir: Path) -> None:
        folders.record_mark(self._folder, supervisor.mark)
        self._site.prepare(self.needs, supervisor, run_dir)

    def begin(self, folder: Path, limits: Limits, leftovers: Leftovers, run_mark: str) -> WorkArea:
        self._limits = limits
        if self._start_from:
            self._lay_over(self._start_from)
        return CloneArea(self._site, folder, limits)

    def _lay_over(self, patch: Path) -> None:
        try:
            self._site.clone.apply(patch)
        except GitFailed as error:
            cause = f"The earlier run's work does not fit HEAD any more. {error.cause}"
            raise CcoError("retry_conflict", cause, "Start a new run.") from None

    def deliver(self, request: CommitRequest | None, run_dir: Path) -> Delivery | None:
        clone = self._site.clone
        goal = self._limits.contract.goal
        request = request or CommitRequest(naming.branch_for(goal), goal, {}, [])
        clone.add(request.extra_files)
        tree = clone.write_tree()
        if tree == self._site.repo.tree_of(clone.start):
            return None
        write_atomic(run_dir / KEPT_PATCH, clone.patch(tree))
        message = naming.message_for(request.description, self._limits.agent, request.trailers)
        with Repo.open(str(self._store.work_tree)) as user:  # anew, for the branches of today
            commit = delivery.commit(user, clone, tree, message)
            delivered.note(run_dir, commit)
            branch = delivery.create_branch(user, clone, request.branch, commit)
            with contextlib.suppress(OSError):
                delivered.note(run_dir, commit)  # again, for a run in place that has begun meanwhile
            return Delivery(branch, commit, push_command(user, branch))

    def undelivered_patch(self) -> bytes:
        clone = self._site.clone
        return clone.patch(clone.write_tree())
