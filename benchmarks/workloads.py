"""The changes that the hooks judge. A new workload is one more entry in `workloads`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.repository import Commit, Repository

# Half the patterns are anchored at a folder and half can match anywhere, which is the costly kind.
FOLDERS = [f"locked{n}" for n in range(100)]
SUFFIXES = [f"secret{n}" for n in range(100)]
# Only the last pattern matches it, so a tool that refuses it has read the whole list.
VIOLATION = f"app/token.{SUFFIXES[-1]}"
BASE_FILES = 5_000


@dataclass(frozen=True)
class Case:
    """A change that is ready to be judged."""

    repository: Repository
    hook: str  # the git hook in which cco would judge it
    tips: Mapping[str, str]  # the pushed refs; none for a commit
    work_tree: Repository | None  # where the change is checked out, if one checkout can hold it

    @property
    def stdin(self) -> str:
        return "".join(f"{'0' * len(oid)} {oid} {ref}\n" for ref, oid in self.tips.items())

    def spoil(self) -> "Case":
        """Add one protected file to the change."""
        if self.hook == "pre-commit":
            self.repository.stage([(VIOLATION, "x\n")])
            return self
        ref, tip = max(self.tips.items())
        last = Commit(ref.removeprefix("refs/heads/"), [(VIOLATION, "x\n")], starts_at=tip)
        spoiled = self.repository.receive([last])
        if self.work_tree:
            self.work_tree.git("read-tree", "-m", "-u", "HEAD", spoiled[ref])
            self.work_tree.git("update-ref", "HEAD", spoiled[ref])
        return replace(self, tips={**self.tips, **spoiled})


@dataclass(frozen=True)
class Workload:
    title: str
    build: Callable[[Path, Mapping[str, str]], Case]  # takes an empty folder and the tools' config files


def modules(folder: str, count: int, first: int = 0, salt: str = "") -> Iterator[tuple[str, str]]:
    for n in range(first, first + count):
        yield f"{folder}/pkg{n // 100}/mod{n}.py", f"NAME = '{folder}{salt}-{n}'\n"


def start(root: Path, config: Mapping[str, str], *, bare: bool, files: int = BASE_FILES) -> Repository:
    repository = Repository(root, bare=bare)
    repository.add([Commit("main", [*config.items(), *modules("core", files)])])
    return repository


def commit(root: Path, config: Mapping[str, str], *, files: int, base_files: int) -> Case:
    repository = start(root, config, bare=False, files=base_files)
    repository.git("checkout", "--force", "-b", "agent/work", "main")
    repository.stage(modules("app", files))
    return Case(repository, "pre-commit", {}, repository)


def pushed(root: Path, repository: Repository, commits: Iterable[Commit]) -> Case:
    tips = repository.receive(commits)
    work_tree = repository.clone(root / "clone", *tips.values()) if len(tips) == 1 else None
    return Case(repository, "pre-receive", tips, work_tree)


def push(root: Path, config: Mapping[str, str], *, branches: int, commits: int, files: int) -> Case:
    """Each of `branches` has `commits` commits, and each commit adds `files` files."""
    history = (
        Commit(f"agent/work-{branch}", modules("app", files, first=n * files, salt=str(branch)))
        for branch in range(branches)
        for n in range(commits)
    )
    return pushed(root, start(root, config, bare=True), history)


def wide_push(root: Path, config: Mapping[str, str], *, folders: int, files: int) -> Case:
    """One commit. No tool reads the files, and empty ones keep the checkout quick and small.

    With several folders there is no checkout, and so no other tool: to write and remove a million files takes too long.
    """
    added = ((path, "") for n in range(folders) for path, _ in modules(f"app{n}", files, first=n * files))
    repository, commits = start(root, config, bare=True), [Commit("agent/work", added)]
    if folders > 1:
        return Case(repository, "pre-receive", repository.receive(commits), None)
    return pushed(root, repository, commits)


def workloads(scale: int) -> dict[str, Workload]:
    files, base, commits, branches = 5 * scale, BASE_FILES * scale, 1_000 * scale, 200 * scale
    return {
        "small": Workload(f"Commit of {files} files", partial(commit, files=files, base_files=base)),
        "deep": Workload(
            f"Push of {commits:,} commits", partial(push, branches=1, commits=commits, files=10)
        ),
        "wide": Workload(
            f"Push of {100_000 * scale:,} files", partial(wide_push, folders=scale, files=100_000)
        ),
        "refs": Workload(
            f"Push of {branches:,} branches", partial(push, branches=branches, commits=3, files=5)
        ),
    }
