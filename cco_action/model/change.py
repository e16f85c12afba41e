"""The facts that the gate judges."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from cco_action.errors import InvalidFile
from cco_action.model.paths import PathSet
from cco_action.model.tree import LINK, SUBMODULE, Diff, Entry, FileTree, sides
from cco_action.policy.tasks import Tasks

_MODES = itemgetter(slice(14))  # of a diff's record


class Role(Enum):
    COMMIT = "one new commit"
    NET = "the merge base to the head"
    MERGED = "the base's tip to what the merge would write"
    PENDING = "HEAD to the index or the work tree"


class Step(NamedTuple):
    """One comparison of two states of the files."""

    role: Role
    diff: Diff
    parents: tuple[FileTree, ...]
    after: FileTree

    @property
    def final(self) -> bool:
        return self.role is not Role.COMMIT

    def old(self, path: str) -> Entry | None:
        return sides(self.diff[path])[0]

    def new(self, path: str) -> Entry | None:
        return sides(self.diff[path])[1]


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author_email: str
    message: str

    def trailers(self, key: str) -> list[str]:
        """Values of `Key: value` lines below the subject. Tools put their own paragraphs after them."""
        prefix = key.lower() + ":"
        if prefix not in self.message.lower():
            return []
        lines = self.message.split("\n")[1:]
        values = (line[len(prefix) :].strip() for line in lines if line.lower().startswith(prefix))
        return [value for value in values if value]


class Change:
    def __init__(
        self,
        *,
        base: FileTree,
        fork: FileTree,
        head: FileTree,
        steps: Sequence[Step],
        commits: Sequence[Commit] = (),
        can_squash: bool = False,
        conflicted: bool = False,
    ) -> None:
        self.base = base  # the base's tip
        self.fork = fork  # the merge base
        self.head = head
        self.steps = steps  # commits from the oldest, then the final ones
        self.commits = commits
        self.can_squash = can_squash  # there is exactly one merge base
        self.conflicted = conflicted
        self.trusted: Sequence[FileTree] = ()  # content that may be staged as it is
        self.default = base  # the tip of the default branch
        # May answer from a cache, for a result that depends only on the objects in its key.
        self.remember: Callable[[str, Callable[[], Any]], Any] = lambda key, compute: compute()
        self.invalid_policy: list[InvalidFile] = []
        self.base_tasks: Tasks | None = None  # when the base is not the default branch

    def step(self, role: Role) -> Step | None:
        return next((step for step in reversed(self.steps) if step.role is role), None)

    @property
    def result(self) -> Step:
        """The step that ends at the head."""
        found = self.step(Role.PENDING) or self.step(Role.NET)
        assert found
        return found

    @property
    def merged(self) -> FileTree:
        return (self.step(Role.MERGED) or self.result).after

    @cached_property
    def paths(self) -> PathSet:
        return paths_of(list({id(step.diff): step.diff for step in self.steps}.values()))

    @cached_property
    def _steps_by_path(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            for path in step.diff:
                found.setdefault(path, []).append(step)
        return found

    def touching(self, path: str) -> list[Step]:
        return self._steps_by_path.get(path, [])

    def already_on_base(self, path: str) -> bool:
        """The base has since taken this very content, as it does when the branch is squash-merged."""
        entry = self.head.entry(path)
        return bool(entry and entry == self.base.entry(path) != self.fork.entry(path))

    def expect_versions(self, paths: Iterable[str]) -> None:
        """Announce that every version of these files will be read."""
        versions = (side for path in paths for step in self.touching(path) for side in sides(step.diff[path]))
        self.head.objects.expect(entry.oid for entry in versions if entry and entry.mode != SUBMODULE)

    def only(self, commits: Sequence[Commit]) -> "Change":
        """The part of this change that these commits made."""
        ids = {commit.id for commit in commits}
        own = [step for step in self.steps if not step.final and step.after.root in ids]
        made = {path for step in own for path in step.diff}
        net = self.result.diff
        # A path that only the merge writes is where the base moved one of the branch's files.
        moved = bool(made & (net.keys() - (self.step(Role.MERGED) or self.result).diff.keys()))
        finals = [
            step._replace(diff={p: c for p, c in step.diff.items() if p in made or (moved and p not in net)})
            for step in self.steps
            if step.final
        ]
        return self.with_steps([*own, *finals])

    def with_steps(self, steps: Sequence[Step]) -> "Change":
        return Change(
            base=self.base, fork=self.fork, head=self.head, steps=steps, commits=self.commits,
            can_squash=self.can_squash, conflicted=self.conflicted,
        )  # fmt: skip


def paths_of(diffs: Sequence[Diff]) -> PathSet:
    links = {
        path
        for diff in diffs
        if any(map(_is_link, set(map(_MODES, diff.values()))))
        for path, change in diff.items()
        if _is_link(_MODES(change))
    }
    return PathSet(diffs[0] if len(diffs) == 1 else dict.fromkeys(chain.from_iterable(diffs)), links)


def _is_link(modes: str) -> bool:
    return LINK in modes or SUBMODULE in modes
