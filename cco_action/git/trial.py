"""Commits and trees that no ref points to, made to ask about work that is not committed yet."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence

from cco_action.git import batch
from cco_action.git.process import Git
from cco_action.git.repo import Repo
from cco_action.model.diff import TreeEntry
from cco_action.text import decode, encode

# git refuses to commit without an identity, and the user may have none.
_IDENTITY = {
    "GIT_AUTHOR_NAME": "cco",
    "GIT_AUTHOR_EMAIL": "cco",
    "GIT_COMMITTER_NAME": "cco",
    "GIT_COMMITTER_EMAIL": "cco",
}
_PLAIN_ENTRY = "H"  # how `ls-files -v` tags a file that has no flag


def commit(repo: Repo, tree: str, parents: Sequence[str]) -> str:
    options = []
    for parent in parents:
        options += ["-p", parent]
    git = Git(repo.git.folder, {**repo.git.env, **_IDENTITY})
    return git.text("commit-tree", "--no-gpg-sign", *options, "-m", "Trial", tree)


def tree_of_work_tree(repo: Repo, is_scratch: Callable[[str], bool]) -> str:
    """What `git add --all` would stage, except untracked scratch files. The real index is left alone."""
    with _on_a_copy_of_the_index(repo) as git:
        _clear_flags(git, repo.work_tree)
        git.run("add", "--update", "--sparse")
        untracked = _list_files(git, "--others", "--exclude-standard")
        # A nested repository is listed with a slash at its end.
        new_paths = [path.rstrip("/") for path in untracked if not is_scratch(path)]
        _update_index(git, new_paths, "--add", "--replace")
        return git.text("write-tree")


def tree_of_index(repo: Repo) -> str:
    with _on_a_copy_of_the_index(repo) as git:
        return git.text("write-tree")


def edited_tree(repo: Repo, tree: str, edits: Mapping[str, TreeEntry | None]) -> str:
    """None removes a path."""
    removals = [f"0 {'0' * len(tree)}\t{path}\0" for path, entry in edits.items() if not entry]
    additions = [f"{entry.mode} {entry.oid}\t{path}\0" for path, entry in edits.items() if entry]
    with _on_a_copy_of_the_index(repo) as git:
        git.run("read-tree", tree)
        git.run("update-index", "-z", "--index-info", stdin=encode("".join([*removals, *additions])))
        return git.text("write-tree")


def paths_in(repo: Repo, tree: str) -> list[str]:
    return decode(repo.git.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", tree)).split("\0")[:-1]


@contextlib.contextmanager
def _on_a_copy_of_the_index(repo: Repo) -> Iterator[Git]:
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:
        index = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(repo.path("index"), index)
        yield Git(repo.work_tree, {**repo.git.env, "GIT_INDEX_FILE": index})


def _clear_flags(git: Git, work_tree: str) -> None:
    """These flags would hide an edit. A file that is not on disk keeps them, as in a sparse checkout."""
    flagged = []
    for row in _list_files(git, "-v"):
        tag, _, path = row.partition(" ")
        if tag != _PLAIN_ENTRY and os.path.lexists(os.path.join(work_tree, path)):
            flagged.append(path)
    # git clears only one kind of flag in each call.
    _update_index(git, flagged, "--no-assume-unchanged")
    _update_index(git, flagged, "--no-skip-worktree")


def _list_files(git: Git, *options: str) -> list[str]:
    return decode(git.run("ls-files", *options, "-z")).split("\0")[:-1]


def _update_index(git: Git, paths: Sequence[str], *options: str) -> None:
    if paths:
        git.run("update-index", *options, "-z", "--stdin", stdin=batch.paths(paths))
