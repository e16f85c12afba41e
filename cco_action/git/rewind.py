"""Put refs back one by one, where other work trees share them."""

import os

from cco_action.git.process import Git, environment, with_config, without_user_config
from cco_action.git.shadow import GitDir, RefState, read_refs

_REASON = ("-m", "cco: roll back")
_STASH = "refs/stash"


def rewind_refs(at: GitDir, old: RefState) -> list[str]:
    """Rewind HEAD and its branch, and recreate what is gone. Returns the refs that it left changed.

    The repository's config must be the snapshot's again before this is called.
    """
    env = without_user_config(environment(inherit_repository=False)) | {"GIT_DIR": at.own}
    quiet = [
        ("core.hooksPath", os.devnull),
        ("core.fsmonitor", "false"),
        ("user.name", "cco"),
        ("user.email", "cco"),
    ]
    git = Git(at.own, with_config(env, quiet))
    now = read_refs(git)
    if old.branch and not old.head and old.branch in now.refs:
        git.run("update-ref", "--no-deref", "-d", old.branch)
    if old.branch and now.branch != old.branch:
        git.run("symbolic-ref", "HEAD", old.branch)
    elif not old.branch and old.head and now[:2] != old[:2]:
        git.run("update-ref", *_REASON, "--no-deref", "HEAD", old.head)
    for name, value in old.refs.items():
        if name != _STASH and (name not in now.refs or (name == old.branch and now.refs[name] != value)):
            if value.startswith("ref: "):
                git.run("symbolic-ref", name, value.removeprefix("ref: "))
            else:
                git.run("update-ref", *_REASON, "--no-deref", name, value)
    _restore_stashes(git, old.stashes, now.stashes)
    return sorted(name for name, value in read_refs(git).refs.items() if old.refs.get(name) != value)


def _restore_stashes(git: Git, old: list[list[str]], now: list[list[str]]) -> None:
    """In their old order, under any new ones. A reflog only grows at the top, so all are added again first."""
    if all(entry in now for entry in old):
        return
    wanted = [*(entry for entry in now if entry not in old), *old]
    for oid, message in reversed(wanted):
        git.run("update-ref", "--create-reflog", "-m", message or "stash", _STASH, oid)
    for _ in read_refs(git).stashes[len(wanted) :]:
        git.run("reflog", "delete", "--rewrite", f"{_STASH}@{{{len(wanted)}}}")
