"""What surrounds the programs of an isolated run: the user's dependencies, and the sandbox if there is one.

needs = find_needs(work_tree, settings, verify_commands)    # in preflight
surroundings = Surroundings(needs, clone, storage)          # once the clone is checked out
supervisor.launch = surroundings.launch
with surroundings.installing():                             # only if there is a runner.setup
    ...run the setup commands...
...run the agent...
surroundings.drop_changes()
...remove the ignored files that are not in surroundings.paths, then verify...
"""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.git.process import Git, environment, user_environment
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner.processes import Launch
from cco_action.runner.sandbox.bubblewrap import Bubblewrap, decide, writable
from cco_action.runner.sandbox.view import View, writable_paths
from cco_action.runner.store import Store
from cco_action.runner.workspace.clone import dependencies, unsandboxed
from cco_action.runner.workspace.clone.carried import Carried, Copied, Overlaid, Relinked


class Needs(NamedTuple):
    work_tree: Path
    verify_commands: Sequence[str]
    bubblewrap: Bubblewrap | None
    sandbox_reason: str  # why there is a sandbox or none, without a full stop
    paths: Sequence[str]  # the user's ignored paths that the run gets
    left_out: Sequence[str] = ()  # virtual environments, without a sandbox
    opened: Sequence[Path] = ()  # runner.writable
    guarded: Sequence[Path] = ()  # the user's repository, and the records of all runs
    has_setup: bool = False

    @property
    def is_sandboxed(self) -> bool:
        return self.bubblewrap is not None


def find_needs(work_tree: Path, settings: RunnerSettings, verify_commands: Sequence[str]) -> Needs:
    """Writes nothing. Raises CcoError if the settings are wrong, or verify would test the user's files."""
    paths = dependencies.find_dependencies(work_tree, settings.carry)
    git = Git(str(work_tree), environment(inherit_repository=False))
    git_dir = (work_tree / git.text("rev-parse", "--git-common-dir")).resolve()
    guarded = [work_tree, Store(work_tree).folder.parent]
    if not git_dir.is_relative_to(work_tree):  # else the clone's own is mounted there
        guarded.append(git_dir)
    opened = writable_paths(settings.writable, guarded)
    bubblewrap, reason = decide(settings.sandbox)
    if bubblewrap:
        return Needs(
            work_tree,
            verify_commands,
            bubblewrap,
            reason,
            paths,
            opened=opened,
            guarded=guarded,
            has_setup=bool(settings.setup),
        )
    left_out = [path for path in paths if dependencies.is_virtual_environment(work_tree / path)]
    if not settings.setup:
        unsandboxed.refuse_left_out(verify_commands, left_out, work_tree)
        outside = [each for each in os.get_exec_path() if not Path(each).is_relative_to(work_tree)]
        unsandboxed.refuse_editable_installs(verify_commands, os.pathsep.join(outside), work_tree, work_tree)
    copied = [path for path in paths if path not in left_out]
    return Needs(work_tree, verify_commands, None, reason, copied, left_out)


class Surroundings:
    """`storage` is a new folder beside the clone, which the caller removes with it, by `remove_tree`."""

    def __init__(self, needs: Needs, clone: Path, storage: Path) -> None:
        self._needs = needs
        self._clone = clone
        self._storage = storage
        self._remember_writes = False
        self._carried: list[Carried] = []
        storage.mkdir(parents=True, exist_ok=True)
        if needs.bubblewrap:
            self._view = View(needs.bubblewrap, storage / "private", needs.opened, needs.guarded)
        for path in needs.paths:
            self._add(path, needs.work_tree / path).provide()

    @property
    def root(self) -> Path:
        """Where the run's programs see the project. To cco itself, it is always in the clone."""
        return self._needs.work_tree if self._needs.is_sandboxed else self._clone

    @property
    def paths(self) -> list[str]:
        """What the run was given and what setup installed, from the root. None of it is the run's work."""
        return [carried.path for carried in self._carried]

    def launch(self, argv: Sequence[str], variables: Mapping[str, str]) -> Launch:
        """How to start a program of the run."""
        work_tree = self._needs.work_tree
        if not self._needs.bubblewrap:
            words = [unsandboxed.redirect(word, work_tree, self._clone) for word in argv]
            return Launch(words, self._redirected(variables))
        mounts = [*self._view.mounts(argv), writable(self._clone, work_tree)]
        for carried in self._carried:
            mounts += carried.mounts(self._remember_writes)
        wrapped = self._needs.bubblewrap.wrap(argv, mounts, work_tree)
        return Launch(wrapped, {**variables, "PWD": str(work_tree), **self._view.variables()})

    @contextlib.contextmanager
    def installing(self, before_agent: bool = True) -> Iterator[None]:
        """What the commands in this block install lasts for the run. Raises CcoError as `find_needs` does."""
        remembered_before = self._remember_writes
        self._remember_writes = True
        yield
        self._remember_writes = remembered_before
        for carried in self._carried:
            carried.keep_changes()
        if before_agent:
            self._adopt_what_setup_made()
        if not self._needs.is_sandboxed:
            path = self._redirected(user_environment()).get("PATH", "")
            commands = self._needs.verify_commands
            unsandboxed.refuse_editable_installs(commands, path, self._clone, self._needs.work_tree)

    def drop_changes(self) -> None:
        """Undo what the agent did to the dependencies and to the sandbox's private files."""
        for carried in self._carried:
            carried.drop_changes()
        if self._needs.is_sandboxed:
            self._view.forget_writes()
        # One verify command may build what the next one needs. Writes that no one reads stay in memory.
        self._remember_writes = len(self._needs.verify_commands) > 1

    def _adopt_what_setup_made(self) -> None:
        known = self.paths
        for path in dependencies.ignored_in_clone(self._clone):
            overlaps = any(
                Path(other).is_relative_to(path) or Path(path).is_relative_to(other) for other in known
            )
            if not overlaps:
                self._add(path, self._clone / path).adopt()

    def _add(self, path: str, source: Path) -> Carried:
        kind = self._way_to_carry(source)
        carried = kind(path, self._needs.work_tree, self._clone, self._storage / str(len(self._carried)))
        self._carried.append(carried)
        return carried

    def _way_to_carry(self, source: Path) -> type[Carried]:
        bubblewrap = self._needs.bubblewrap
        if not bubblewrap:
            return Relinked
        if source.is_dir() and self._can_overlay(bubblewrap, source.resolve()):
            return Overlaid
        return Copied

    def _can_overlay(self, bubblewrap: Bubblewrap, folder: Path) -> bool:
        """Writes that must last go to the storage, whose file system may not allow that."""
        if self._needs.has_setup or len(self._needs.verify_commands) > 1:
            return bubblewrap.can_overlay([folder], changes=self._storage / "trial")
        return bubblewrap.can_overlay([folder])

    def _redirected(self, variables: Mapping[str, str]) -> dict[str, str]:
        work_tree = self._needs.work_tree
        variables = unsandboxed.replace_active_environment(variables, work_tree)
        return unsandboxed.redirect_variables(variables, work_tree, self._clone)
