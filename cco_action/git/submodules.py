"""A commit's submodules, and where the user's repository keeps their commits."""

import contextlib
import os
import re
from collections.abc import Iterator

from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.text import decode


def commits_by_path(repo: Repo, tree: str) -> dict[str, str]:
    listing = b"\0" + repo.git.run("ls-tree", "-r", "-d", "-z", "--full-tree", tree)
    return {
        decode(path): decode(oid) for oid, path in re.findall(rb"\x00160000 commit (\w+)\t([^\0]*)", listing)
    }


def open_with(
    opened: contextlib.ExitStack, repo: Repo, work_tree: str, start: str, path: str, commit: str
) -> Repo | None:
    """The user's copy of the submodule that `start` has at `path`, if there is one with this commit."""
    for folder in _folders_of(repo, work_tree, start, path):
        with contextlib.suppress(CcoError):
            submodule = opened.enter_context(Repo.open(folder))
            if submodule.commit(commit):
                return submodule
    return None


def _folders_of(repo: Repo, work_tree: str, commit: str, path: str) -> Iterator[str]:
    """The repositories that may hold the submodule: its checkout, then what git keeps of it for any work tree."""
    checkout = os.path.join(work_tree, path)
    if os.path.exists(os.path.join(checkout, ".git")):
        yield checkout
    query = ("config", "-z", "--blob", f"{commit}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for setting in repo.git.text(*query, ok=(0, 1, 128)).split("\0"):
        key, _, value = setting.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        kept = os.path.join(repo.common_dir, "modules", name)
        if value == path and ".." not in name.split("/") and not os.path.isabs(name) and os.path.isdir(kept):
            yield kept
