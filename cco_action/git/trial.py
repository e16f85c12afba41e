"""Commits that no ref points to, made to ask the gate about work that is not committed yet."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence

from cco_action.git.process import Git
from cco_action.git.repo import Repo
from cco_action.text import decode, encode

_ANYONE = {f"GIT_{role}_{key}": "cco" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def commit(repo: Repo, tree: str, parents: Sequence[str]) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return Git(repo.git.folder, {**repo.git.env, **_ANYONE}).text(
        "commit-tree", "--no-gpg-sign", *options, "-m", "Trial", tree
    )


def tree_of_work_tree(repo: Repo, is_scratch: Callable[[str], bool]) -> str:
    """What `git add --all` would stage, but for untracked scratch files. The real index is left alone."""
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:
        index = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(repo.path("index"), index)
        git = Git(repo.work_tree, {**repo.git.env, "GIT_INDEX_FILE": index})
        flagged = [
            row[2:]
            for row in _rows(git.run("ls-files", "-v", "-z"))
            if row[0] != "H" and os.path.lexists(f"{repo.work_tree}/{row[2:]}")
        ]
        for flag in (
            ("--no-assume-unchanged", "--no-skip-worktree") if flagged else ()
        ):  # they would hide an edit
            git.run("update-index", flag, "-z", "--stdin", stdin=_joined(flagged))
        git.run("add", "--update", "--sparse")
        new = [
            path.rstrip("/")
            for path in _rows(git.run("ls-files", "--others", "--exclude-standard", "-z"))
            if not is_scratch(path)
        ]
        git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=_joined(new))
        return git.text("write-tree")


def _rows(output: bytes) -> list[str]:
    return decode(output).split("\0")[:-1]


def _joined(paths: Sequence[str]) -> bytes:
    return encode("".join(f"{path}\0" for path in paths))
