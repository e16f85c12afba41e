"""What a clone has beside its tracked files: the user's dependencies, and what setup adds. None of it is work."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from cco_action.execution import other_copies
from cco_action.execution.carried import CarriedPath, CopiedPath, OverlaidPath, RelinkedPath
from cco_action.execution.python_environment import PythonEnvironment
from cco_action.execution.python_stand_in import write_stand_in
from cco_action.execution.sandbox.bubblewrap import Bubblewrap, Mount, writable
from cco_action.execution.work_trees import Redirection


class CloneDependencies:
    """Gives a clone its dependencies, and undoes what programs write to them."""

    def __init__(self, redirection: Redirection, storage: Path, bubblewrap: Bubblewrap | None) -> None:
        """`storage` is a folder beside the clone, which the caller removes with it."""
        self._redirection = redirection
        self._storage = storage
        self._bubblewrap = bubblewrap
        self._numbers = itertools.count()
        self._from_user: list[CarriedPath] = []
        self._made_by_setup: list[CarriedPath] = []
        self._outside: list[CarriedPath] = []
        self.outside_stand_ins: list[tuple[PythonEnvironment, Path]] = []  # each with where it is

    @property
    def paths(self) -> list[str]:
        """The carried paths, from the root of the project."""
        return [carried.path for carried in (*self._from_user, *self._made_by_setup)]

    def provide(
        self, paths: Sequence[str], environments: Sequence[PythonEnvironment], has_setup: bool
    ) -> None:
        """Give the clone these ignored paths of the user's, and environments that lead to its own files."""
        work_trees = self._redirection.work_trees
        by_prefix = {environment.prefix.resolve(): environment for environment in environments}
        for path in paths:
            source = (work_trees.own / path).resolve()
            environment = by_prefix.get(source)
            if environment and self._needs_a_stand_in(environment, source == work_trees.own / path):
                stand_in = self._stand_in(environment, self._redirection.root / path)
                self._from_user.append(self._carried(CopiedPath, path, stand_in))
            else:
                self._from_user.append(self._carried(self._way_to_carry(source), path, source))
        above = (tree / "node_modules" for tree in work_trees.own.parents if tree in work_trees.others)
        source_above = None if "node_modules" in paths else next(filter(Path.is_dir, above), None)
        if source_above:
            # In a work tree that is nested in another, node takes the packages of that one.
            self._from_user.append(
                self._carried(self._way_to_carry(source_above), "node_modules", source_above)
            )
        carried_prefixes = {(work_trees.own / path).resolve() for path in paths}
        for prefix, environment in by_prefix.items():
            # Setup must not install in the user's own environment.
            if prefix not in carried_prefixes and (has_setup or self._leads_elsewhere(environment)):
                self._stand_in_outside(environment)
        for carried in (*self._from_user, *self._outside):
            carried.provide()

    def _leads_elsewhere(self, environment: PythonEnvironment) -> bool:
        return bool(
            environment.editable_installs(self._redirection.work_trees).keys() - {self._redirection.root}
        )

    def _needs_a_stand_in(self, environment: PythonEnvironment, is_in_the_project: bool) -> bool:
        """Whether an environment must be replaced by a stand-in, since its scripts name its own path.

        In the sandbox, one in the project is at that path, and works as it is.
        """
        if not self._bubblewrap or not is_in_the_project:
            return True
        if self._leads_elsewhere(environment):
            raise other_copies.another_work_tree(environment.prefix)
        return False

    def _stand_in(self, environment: PythonEnvironment, seen_at: Path) -> Path:
        folder = self._new_storage()
        write_stand_in(environment, folder, seen_at, self._redirection)
        return folder

    def _stand_in_outside(self, environment: PythonEnvironment) -> None:
        place = self._new_storage()
        source = self._stand_in(environment, place)
        self._outside.append(
            CopiedPath(place.name, source, place.parent, self._redirection, self._new_storage())
        )
        self.outside_stand_ins.append((environment, place))

    def mounts(self) -> list[Mount]:
        mounts = [mount for carried in (*self._from_user, *self._made_by_setup) for mount in carried.mounts()]
        return mounts + [writable(place, place) for _, place in self.outside_stand_ins]

    def keep_what_setup_made(self, new_paths: Sequence[str]) -> None:
        """Make this the state that `drop_changes` goes back to. `new_paths` are the ignored ones in the clone."""
        for carried in (*self._from_user, *self._outside):
            carried.keep_changes()
        known = [Path(path) for path in self.paths]
        for path in new_paths:
            if not any(other.is_relative_to(path) or Path(path).is_relative_to(other) for other in known):
                source = self._redirection.files / path
                carried = self._carried(self._way_to_carry(source), path, source)
                carried.adopt()
                self._made_by_setup.append(carried)

    def forget_what_setup_made(self) -> None:
        """Go back to the user's dependencies. The caller removes the paths that setup added."""
        self._made_by_setup = []
        for carried in (*self._from_user, *self._outside):
            carried.start_over()

    def leave_out(self, paths: Sequence[str]) -> None:
        self._from_user = [carried for carried in self._from_user if carried.path not in paths]

    def drop_changes(self) -> None:
        for carried in (*self._from_user, *self._made_by_setup, *self._outside):
            carried.drop_changes()

    def _carried(self, kind: type[CarriedPath], path: str, source: Path) -> CarriedPath:
        return kind(path, source, self._redirection.files, self._redirection, self._new_storage())

    def _new_storage(self) -> Path:
        self._storage.mkdir(exist_ok=True)
        return self._storage / str(next(self._numbers))

    def _way_to_carry(self, source: Path) -> type[CarriedPath]:
        if not self._bubblewrap:
            return RelinkedPath
        if source.is_dir() and self._bubblewrap.can_overlay([source.resolve()], changes=self._new_storage()):
            return OverlaidPath
        return CopiedPath
