"""Saves what an agent left only in its clone's .git: a stash, or commits on a branch that it then left."""

from pathlib import Path

from cco_action.errors import CcoError
from cco_action.execution.folders import is_real_folder
from cco_action.git import export
from cco_action.git.shadow import GitDir, objects_of, read_refs, shadow_of


def save_side_commits(fresh: GitDir, dot_git: Path, bundle: Path) -> list[str]:
    """Bundle the new commits that the agent's HEAD does not reach. `fresh` is what `dot_git` was copied from.

    Returns notes for the user.
    """
    # Its git borrows all older objects, so most runs need no further look.
    if not is_real_folder(dot_git) or not any(dot_git.glob("objects/*/[0-9a-fp][0-9a-f]*")):
        return []
    if any(each.is_fifo() for each in dot_git.rglob("*")):
        return ["The agent's .git holds a pipe, so any stash or other branch there is not saved."]
    try:
        is_saved = _bundle(fresh, fresh._replace(own=str(dot_git), common=str(dot_git)), bundle)
    except CcoError as error:
        return [
            f"The agent's .git cannot be read, so any stash or other branch there is not saved: {error.cause}"
        ]
    return [f"The agent left a stash or another branch, which is saved as {bundle}."] if is_saved else []


def _bundle(fresh: GitDir, agents: GitDir, bundle: Path) -> bool:
    with shadow_of(agents) as git:
        now = read_refs(git)
    with shadow_of(fresh) as git:
        old = read_refs(git)
    tips = now.tips_since(old)
    with objects_of(agents) as git:
        if not export.has_commits(git, tips.values(), [*old.commits, *filter(None, [now.head])]):
            return False
        export.bundle(git, str(bundle), tips, old.commits)  # the user has none of the agent's commits
    return True
