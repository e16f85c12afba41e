"""Commits and diffs, in batches."""

from collections.abc import Generator, Iterable, Sequence

from cco_action.git import batch, parse
from cco_action.git.repo import DIFF_OPTIONS, Repo
from cco_action.model.commit import Commit
from cco_action.model.diff import Diff
from cco_action.text import decode

_COMMITS = ("--no-commit-header", "--encoding=UTF-8", parse.COMMIT_FORMAT)
_PARENTS_FIRST = ("--topo-order", "--reverse")

# A commit and the parents to compare it with, or an old and a new tree.
DiffRequest = tuple[str, ...]


def new_commits(repo: Repo, heads: Iterable[str], known: Iterable[str]) -> list[Commit]:
    """What `heads` reach and `known` do not, parents first."""
    options = (*_PARENTS_FIRST, *_COMMITS)
    output = repo.git.run("rev-list", *options, "--stdin", stdin=batch.revisions(heads, known))
    return parse.commits(output)


def parents_by_commit(repo: Repo, heads: Iterable[str], known: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The same commits without their messages."""
    output = repo.git.text(
        "rev-list", *_PARENTS_FIRST, "--parents", "--stdin", stdin=batch.revisions(heads, known)
    )
    return {oid: tuple(parents) for oid, *parents in map(str.split, output.splitlines())}


def first_parents(repo: Repo, tip: str, limit: int | None) -> list[Commit]:
    """Newest first."""
    output = repo.git.run("rev-list", "--first-parent", f"--max-count={limit or -1}", *_COMMITS, tip, "--")
    return parse.commits(output)


def count(repo: Repo, heads: Iterable[str], known: Iterable[str]) -> int:
    return int(repo.git.run("rev-list", "--count", "--stdin", stdin=batch.revisions(heads, known)))


def merge_bases(repo: Repo, tip: str, others: Iterable[str]) -> list[str]:
    """Between `tip` and a commit that has all of `others` as parents."""
    return repo.git.text("merge-base", "--all", tip, *others, ok=(0, 1)).split()


def common_ancestor(repo: Repo, commits: Iterable[str]) -> list[str]:
    """One that all of these commits have, or none."""
    return repo.git.text("merge-base", "--octopus", *commits, ok=(0, 1)).split()


def shallow_commits(repo: Repo) -> set[str]:
    """Those whose parents this clone lacks."""
    if not repo.is_shallow:
        return set()
    with open(repo.path("shallow"), "rb") as file:
        return set(decode(file.read()).split())


def stream_diffs(repo: Repo, requests: Sequence[DiffRequest]) -> Generator[Diff, None, None]:
    """One diff for each request, while git works on the next. With several parents, what differs from all.

    diff-tree keeps the parents that a request gives a commit. So ask about a root commit before giving it any.
    """
    if not requests:
        return
    options = ("--stdin", "--always", "--root", "-r", "-c", *DIFF_OPTIONS)
    output = repo.git.stream(
        "diff-tree", *options, stdin=batch.lines(" ".join(request) for request in requests)
    )
    try:
        yield from parse.diffs(output, len(requests))
    finally:
        output.close()
