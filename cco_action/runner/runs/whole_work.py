"""A run's work as one patch. A retry on a branch saved only its own step, and the user may lack the earlier ones."""

from collections.abc import Iterable
from pathlib import Path

from cco_action.git import history, patches
from cco_action.git.repo import Repo
from cco_action.git.scratch import borrowing
from cco_action.runner.runs.catalog import StoredRun


def whole_work(run: StoredRun, own_patch: bytes, work_tree: Path | None) -> tuple[bytes, str | None]:
    """The patch, and the commit that it starts from.

    That is the newest commit of the run's branch whose files `work_tree` has, or else where the branch left HEAD.
    """
    start = run.record.start_commit if run.record else None
    if not start or not run.asked.get("branch"):
        return own_patch, start
    with Repo.open(str(work_tree or run.store.work_tree)) as repo:
        earlier = history.new_commits(repo, [start], [repo.head]) if repo.head and repo.commit(start) else []
        if not earlier or not earlier[0].parents:
            return own_patch, start
        base = earlier[0].parents[0]
        if work_tree:
            diffs = history.stream_diffs(repo, [(commit.id, *commit.parents) for commit in earlier])
            paths = {path for diff in diffs for path in diff}
            taken = (commit.id for commit in reversed(earlier) if _has(work_tree, repo, commit.id, paths))
            base = next(taken, base)
        with borrowing(repo) as scratch:
            scratch.run("read-tree", start)
            if own_patch:
                scratch.run("apply", "--cached", "--whitespace=nowarn", stdin=own_patch)
            return patches.between(scratch, base, scratch.text("write-tree")), base


def _has(work_tree: Path, repo: Repo, commit: str, paths: Iterable[str]) -> bool:
    files = repo.files(commit)
    return all(files.read(path) == _content(work_tree / path) for path in paths)


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None
