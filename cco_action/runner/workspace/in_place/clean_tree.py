"""A run in place needs a clean work tree: cco could not tell the user's changes from the agent's."""

import os

from cco_action.engine import pasted_command
from cco_action.errors import CcoError
from cco_action.escape import shell_word
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.runner.contract import Limits
from cco_action.text import listed


def require_clean(repo: Repo, prefix: str, limits: Limits) -> None:
    """Refuse uncommitted changes, and an unfinished git operation.

    `prefix` is empty for the repository itself, and a submodule's path with a "/" for a submodule.
    """
    top = os.path.normpath(repo.work_tree)
    git = f"git -C {shell_word(top)}" if prefix else "git"  # as the user is to type it
    _require_no_operation(repo, prefix, git)

    scratch = limits.policy.runner.scratch_patterns
    dirty = {}
    contract = None  # its path, if it lies untracked in this tree
    for path, code in worktree.status(repo).items():
        is_untracked = code == worktree.UNTRACKED
        if is_untracked and f"{top}/{path}" == limits.contract.file:
            contract = path
        elif not (is_untracked and scratch.match(prefix + path)):
            dirty[path] = code
    if dirty:
        paths = listed([prefix + path for path in dirty])
        fix = _fix(repo, git, dirty, contract)
        raise CcoError("dirty_worktree", f"The work tree has uncommitted changes: {paths}.", fix)


def _require_no_operation(repo: Repo, prefix: str, git: str) -> None:
    operation = worktree.unfinished_operation(repo)
    if not operation:
        return
    where = f" in {prefix}" if prefix else ""
    raise CcoError(
        "dirty_worktree",
        f"A git {operation} is in progress{where}.",
        f"Finish it, or run `{git} {operation} --abort`.",
    )


def _fix(repo: Repo, git: str, dirty: dict[str, str], contract: str | None) -> str:
    if not repo.head:
        return "Make a first commit of them."
    if all(_is_moved_submodule(repo, path, code) for path, code in dirty.items()):
        return f"Commit the submodules' new positions, or run `{git} submodule update`."
    stash = "git stash push --include-untracked"
    if contract:  # the next run needs it
        stash += " -- :/ " + shell_word(f":(top,literal,exclude){contract}")
    go_there = pasted_command.Guard(f"cd {shell_word(repo.work_tree)}", "the work tree is gone")
    return f"Commit them, or stash them: `{pasted_command.command([go_there, *pasted_command.NO_OPERATION], [stash])}`"


def _is_moved_submodule(repo: Repo, path: str, code: str) -> bool:
    return code == worktree.MODIFIED and os.path.exists(os.path.join(repo.work_tree, path, ".git"))
