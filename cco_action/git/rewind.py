"""Put refs back one by one. Where other work trees share them, their files cannot simply be copied back."""

import os
from collections.abc import Collection

from cco_action.git.process import Git, environment, with_config, without_user_config
from cco_action.git.shadow import STASH, SYMBOLIC, GitDir, RefState, Stash, read_refs, read_stashes

_REFLOG_MESSAGE = "cco: roll back"
_REPLACEMENTS = "refs/replace/"  # such a ref makes git show other content than a commit has
_SETTINGS = [
    ("core.hooksPath", os.devnull),
    ("hook.reference-transaction.enabled", "false"),
    ("core.fsmonitor", "false"),
    ("user.name", "cco"),
    ("user.email", "cco"),
]


def rewind_refs(git_dir: GitDir, old: RefState, also: Collection[str]) -> list[str]:
    """Rewind HEAD, its branch and the refs in `also`, and recreate what is gone. Returns the refs that it left changed.

    The repository's config must be the snapshot's again before this is called.
    """
    git = _git_without_hooks(git_dir)
    now = read_refs(git)
    _restore_head(git, old, now)
    for name, value in old.refs.items():
        is_deleted = name not in now.refs
        must_go_back = (name == old.branch or name in also) and now.refs.get(name) != value
        if name != STASH and (is_deleted or must_go_back):
            _set_ref(git, name, value)
    for name in now.refs.keys() - old.refs.keys():
        if name.startswith(_REPLACEMENTS) or name in also:
            git.run("update-ref", "--no-deref", "-d", name)
    _restore_stashes(git, old.stashes, now.stashes)
    return sorted(name for name, value in read_refs(git).refs.items() if old.refs.get(name) != value)


def _git_without_hooks(git_dir: GitDir) -> Git:
    """Since git 2.54 the config can define hooks, which core.hooksPath does not stop.

    Not every such git can switch off a whole event, so each hook is also switched off by its name.
    """
    env = without_user_config(environment(inherit_repository=False)) | {"GIT_DIR": git_dir.own}
    query = ("config", "--name-only", "-z", "--get-regexp", r"^hook\..*\.event$")
    keys = Git(git_dir.own, env).text(*query, ok=(0, 1)).split("\0")
    switches = [(key.removesuffix(".event") + ".enabled", "false") for key in keys if key]
    return Git(git_dir.own, with_config(env, _SETTINGS + switches))


def _restore_head(git: Git, old: RefState, now: RefState) -> None:
    if old.branch:
        had_no_commit = old.head is None
        if had_no_commit and old.branch in now.refs:
            git.run("update-ref", "--no-deref", "-d", old.branch)
        if now.branch != old.branch:
            git.run("symbolic-ref", "HEAD", old.branch)
    elif old.head and (now.branch or now.head != old.head):
        _set_ref(git, "HEAD", old.head)


def _set_ref(git: Git, name: str, value: str) -> None:
    if value.startswith(SYMBOLIC):
        git.run("symbolic-ref", name, value.removeprefix(SYMBOLIC))
    else:
        git.run("update-ref", "-m", _REFLOG_MESSAGE, "--no-deref", name, value)


def _restore_stashes(git: Git, old: list[Stash], now: list[Stash]) -> None:
    """The old stashes come back in their order, below any new ones.

    A reflog only grows at the top. So the whole list is pushed again, and what was there is then deleted.
    """
    if all(stash in now for stash in old):
        return
    wanted = [stash for stash in now if stash not in old] + old
    # Git logs no update to the value that a ref already has, as it may after its reflog has expired.
    git.run("update-ref", "--create-reflog", "-m", _REFLOG_MESSAGE, STASH, f"{wanted[-1].oid}^")
    for stash in reversed(wanted):
        git.run("update-ref", "--create-reflog", "-m", stash.message or "stash", STASH, stash.oid)
    surplus = len(read_stashes(git)) - len(wanted)
    for _ in range(surplus):
        git.run("reflog", "delete", "--rewrite", f"{STASH}@{{{len(wanted)}}}")
