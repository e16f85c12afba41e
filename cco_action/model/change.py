"""The facts that the gate judges."""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from cco_action.model.commit import Commit
from cco_action.model.diff import NO_EDITS, SUBMODULE, Diff, SummedDiff, TreeEntry
from cco_action.model.paths import PathSet
from cco_action.model.tree import FileTree


class Role(Enum):
    """Which two states of the files a step compares."""

    COMMIT = "one new commit with its parents"
    NET = "the merge base with the head"
    MERGED = "the base's tip with what the merge would write"
    PENDING = "HEAD with the index, the work tree or a planned write"


class Step(NamedTuple):
    """One comparison of two states of the files."""

    role: Role
    diff: Diff
    parents: tuple[FileTree, ...]
    after: FileTree

    @property
    def final(self) -> bool:
        """It shows where the change ends, and not a commit on the way there."""
        return self.role is not Role.COMMIT

    def old(self, path: str) -> TreeEntry | None:
        return self.diff[path].old

    def new(self, path: str) -> TreeEntry | None:
        return self.diff[path].new


def _takes_a_side(merge: Step, path: str) -> bool:
    return any(parent.entry(path) != merge.after.entry(path) for parent in merge.parents)


class _Fields(NamedTuple):
    """The fields of a Change."""

    base: FileTree  # the tip of the branch that the change would be merged into
    fork: FileTree  # the merge base
    head: FileTree
    steps: Sequence[Step]  # commits from the oldest, then the final steps
    commits: Sequence[Commit] = ()
    trusted: Sequence[FileTree] = ()  # states whose files may be staged as they are
    on_disk: FileTree | None = None  # the files just before a run or a planned write
    can_squash: bool = False  # there is exactly one merge base
    conflicted: bool = False  # the merge with the base has conflicts


class Change(_Fields):
    """What a branch, a commit or a planned write does to the files.

    A collector builds it whole, and nothing alters it. It is a subclass only to cache what it derives.
    """

    @classmethod
    def between(cls, before: FileTree, after: FileTree, diff: Diff = NO_EDITS) -> "Change":
        """One step from `before` to `after`, with no history."""
        return cls(before, before, after, [Step(Role.NET, diff, (before,), after)])

    def step(self, role: Role) -> Step | None:
        """The final step with this role."""
        for step in reversed(self.steps):
            if step.role is role:
                return step
            if not step.final:
                break
        return None

    @property
    def result(self) -> Step:
        """The step that ends at the head."""
        found = self.step(Role.PENDING) or self.step(Role.NET)
        assert found
        return found

    @property
    def merge_result(self) -> Step:
        """The step that ends at what the base would hold after the merge."""
        return self.step(Role.MERGED) or self.result

    @property
    def merged(self) -> FileTree:
        return self.merge_result.after

    @cached_property
    def is_empty(self) -> bool:
        return not self.commits and not self.paths.paths

    @cached_property
    def paths(self) -> PathSet:
        """Every path that any step changes."""
        # A sum has no path that its parts lack.
        diffs = [step.diff for step in self.steps if type(step.diff) is not SummedDiff]
        return PathSet.of(diffs)

    def touching(self, path: str) -> list[Step]:
        return self._steps_by_path.get(path, [])

    @cached_property
    def _steps_by_path(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            for path in step.diff:
                found.setdefault(path, []).append(step)
        return found

    def already_on_base(self, path: str) -> bool:
        """The base has since taken this very content, as it does when the branch is squash-merged."""
        entry = self.head.entry(path)
        return entry is not None and entry == self.base.entry(path) and entry != self.fork.entry(path)

    def is_as_trusted(self, path: str) -> bool:
        """The path is just as a trusted commit has it, so its content is not this change's work."""
        return any(self.head.entry(path) == files.entry(path) for files in self.trusted)

    def expect_versions(self, paths: Iterable[str]) -> None:
        """Announce that every version of these files will be read."""
        edits = (step.diff[path] for path in paths for step in self.touching(path))
        entries = (entry for edit in edits for entry in edit if entry)
        self.head.objects.expect(entry.oid for entry in entries if entry.mode != SUBMODULE)

    def only(self, commits: Sequence[Commit]) -> "Change":
        """The part of this change that these commits made."""
        ids = {commit.id for commit in commits}
        own_steps = [step for step in self.steps if not step.final and step.after.root in ids]
        own_paths = {path for step in own_steps for path in step.diff}
        own_paths.update(self._dropped_by_merges(own_steps))
        net, merge = self.result.diff, self.merge_result.diff
        # If the base has moved one of their files, the merge writes their edit to a path that no commit has.
        if any(path in net and path not in merge for path in own_paths):
            own_paths.update(path for path in merge if path not in net)
        final_steps = [
            step._replace(diff=step.diff.only(path for path in step.diff if path in own_paths))
            for step in self.steps
            if step.final
        ]
        return self._replace(steps=[*own_steps, *final_steps])

    def _dropped_by_merges(self, steps: Sequence[Step]) -> list[str]:
        """A merge that keeps its own side of a file undoes the base's edit, yet no commit's diff has that path."""
        merges = [step for step in steps if len(step.parents) > 1]
        if not merges:
            return []
        committed = {path for step in self.steps if not step.final for path in step.diff}
        unexplained = [path for path in self.result.diff if path not in committed]
        return [path for path in unexplained if any(_takes_a_side(merge, path) for merge in merges)]

    def with_history(self, commits: Sequence[Commit]) -> "Change":
        """The same net change, with only these of its commits."""
        ids = {commit.id for commit in commits}
        steps = [step for step in self.steps if not step.final and step.after.root in ids]
        return self._replace(steps=[*steps, *self.without_commit_steps().steps], commits=commits)

    def without_commit_steps(self) -> "Change":
        if self.steps[0].final:
            return self
        # `only` works a summed diff out, since it cannot count on the commits for its paths any more.
        final_steps = [step for step in self.steps if step.final]
        return self._replace(steps=[step._replace(diff=step.diff.only(step.diff)) for step in final_steps])
