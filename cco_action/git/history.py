"""Commits and diffs, in batches."""

from collections.abc import Iterable, Sequence

from cco_action.git import parse
from cco_action.git.repo import DIFF_OPTIONS, Repo
from cco_action.model.change import Commit
from cco_action.model.tree import Diff
from cco_action.text import encode

_COMMITS = ("--no-commit-header", "--encoding=UTF-8", parse.COMMIT_FORMAT)

# A commit and the parents to compare it with, or an old and a new tree.
DiffRequest = tuple[str, ...]


def _revisions(heads: Iterable[str], known: Iterable[str]) -> bytes:
    return encode("".join([*(f"{head}\n" for head in heads), *(f"^{tip}\n" for tip in known)]))


def new_commits(repo: Repo, heads: Iterable[str], known: Iterable[str]) -> list[Commit]:
    """What `heads` reach and `known` do not, parents first."""
    options = ("--topo-order", "--reverse", *_COMMITS, "--stdin")
    return parse.commits(repo.git.run("rev-list", *options, stdin=_revisions(heads, known)))


def first_parents(repo: Repo, tip: str, limit: int | None) -> list[Commit]:
    """Newest first."""
    return parse.commits(
        repo.git.run("rev-list", "--first-parent", f"--max-count={limit or -1}", *_COMMITS, tip, "--")
    )


def count(repo: Repo, heads: Iterable[str], known: Iterable[str]) -> int:
    return int(repo.git.run("rev-list", "--count", "--stdin", stdin=_revisions(heads, known)))


def merge_bases(repo: Repo, tip: str, others: Iterable[str]) -> list[str]:
    """Between `tip` and a commit that has all of `others` as parents."""
    return repo.git.text("merge-base", "--all", tip, *others, ok=(0, 1)).split()


def shallow_commits(repo: Repo) -> set[str]:
    """Those whose parents this clone lacks."""
    if not repo.is_shallow:
        return set()
    with open(repo.path("shallow"), encoding="ascii") as file:
        return set(file.read().split())


def diffs(repo: Repo, requests: Sequence[DiffRequest]) -> dict[DiffRequest, Diff]:
    """With several parents, what differs from all of them. Moves show as a deletion and an addition."""
    # diff-tree keeps the parents that a line gives a commit, so lines that give none go first.
    unique = sorted(dict.fromkeys(requests), key=lambda request: len(request) > 1)
    if not unique:
        return {}
    lines = encode("".join(" ".join(request) + "\n" for request in unique))
    output = repo.git.run(
        "diff-tree", "--stdin", "--always", "--root", "-r", "-c", *DIFF_OPTIONS, stdin=lines
    )
    return dict(zip(unique, parse.diffs(output, len(unique)), strict=True))
