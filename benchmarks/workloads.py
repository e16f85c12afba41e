"""What gets timed. A new workload is one more entry in WORKLOADS."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.repository import Commit, Repository

# Half are anchored at a folder and half can match anywhere, which is the costly kind.
PATTERNS = [pattern for n in range(100) for pattern in (f"locked{n}/**", f"**/*.secret{n}")]
# Only the last pattern matches it, so a tool that refuses it has read the whole list.
VIOLATION = ("app/token.secret99", "x\n")
BASE_FILES = 5_000


@dataclass(frozen=True)
class Case:
    """A change that is ready to be judged."""

    repository: Repository
    hook: str  # the git hook that would judge it
    tips: Mapping[str, str]  # the pushed refs; none for a commit

    @property
    def stdin(self) -> str:
        return "".join(f"{'0' * len(oid)} {oid} {ref}\n" for ref, oid in self.tips.items())

    def spoil(self) -> "Case":
        """Add one protected file to the change."""
        if self.hook == "pre-commit":
            self.repository.stage([VIOLATION])
            return self
        spoiled = self.repository.receive([Commit("agent/violation", [VIOLATION])])
        return Case(self.repository, self.hook, {**self.tips, **spoiled})


@dataclass(frozen=True)
class Workload:
    title: str
    build: Callable[[Path, Mapping[str, str]], Case]  # takes an empty folder and the tools' config files


def modules(folder: str, count: int, first: int = 0, salt: str = "") -> Iterator[tuple[str, str]]:
    for n in range(first, first + count):
        yield f"{folder}/pkg{n // 100}/mod{n}.py", f"NAME = '{folder}{salt}-{n}'\n"


def start(root: Path, config: Mapping[str, str], *, bare: bool) -> Repository:
    repository = Repository(root, bare=bare)
    repository.add([Commit("main", [*config.items(), *modules("core", BASE_FILES)])])
    return repository


def commit(root: Path, config: Mapping[str, str], *, files: int) -> Case:
    repository = start(root, config, bare=False)
    repository.git("checkout", "--force", "-b", "agent/work", "main")
    repository.stage(modules("app", files))
    return Case(repository, "pre-commit", {})


def push(root: Path, config: Mapping[str, str], *, branches: int, commits: int, files: int) -> Case:
    """Each of `branches` has `commits` commits, and each commit adds `files` files."""
    repository = start(root, config, bare=True)
    tips = repository.receive(
        Commit(f"agent/work-{branch}", modules("app", files, first=n * files, salt=str(branch)))
        for branch in range(branches)
        for n in range(commits)
    )
    return Case(repository, "pre-receive", tips)


WORKLOADS = {
    "small": Workload("Commit of 5 files", partial(commit, files=5)),
    "deep": Workload("Push of 1,000 commits", partial(push, branches=1, commits=1_000, files=10)),
    "wide": Workload("Push of 100,000 files", partial(push, branches=1, commits=1, files=100_000)),
    "refs": Workload("Push of 200 branches", partial(push, branches=200, commits=3, files=5)),
}
