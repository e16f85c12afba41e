"""The remote-tracking refs that policy is read from. Only a fetch from their remote, or a push to it, may move them."""

import re
from pathlib import Path

from cco_action.engine.trust import Trust, default_candidates
from cco_action.git.process import Git
from cco_action.git.shadow import SYMBOLIC, RefState
from cco_action.runner.workspace.in_place.inventory import look_up, stat_of
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import decode

_REMOTES = "refs/remotes/"
_PUSHED = "update by push"
_FETCHED = re.compile(r"(fetch|pull)(?P<arguments>| .*?): [\w -]+")  # as in "fetch -q origin: fast-forward"


def find(trust: Trust) -> list[str]:
    """The refs that policy is read from, and those that would take over if a ref were made or deleted."""
    names = {*default_candidates(trust.repo, None), trust.ref or ""}
    return sorted(name for name in names if name.startswith(_REMOTES))


def moved_by_hand(snapshot: Snapshot, git: Git, now: RefState) -> list[str]:
    old = snapshot.top.refs
    moved = []
    for name in snapshot.policy_refs:
        value = now.refs.get(name)
        if value == old.refs.get(name):
            continue
        if value and value.startswith(SYMBOLIC):  # since git 2.48, a fetch makes a missing origin/HEAD
            is_fine = name not in old.refs and value.removeprefix(SYMBOLIC) in snapshot.policy_refs
        else:
            is_fine = value is not None and _came_from_its_remote(snapshot, git, name, value)
        if not is_fine:
            moved.append(name)
    return moved


def _came_from_its_remote(snapshot: Snapshot, git: Git, name: str, commit: str) -> bool:
    remote, _, branch = name.removeprefix(_REMOTES).partition("/")
    fetch_heads = _new_fetch_heads(snapshot)
    listed = re.findall(
        rf"^(\w+)\t[^\t]*\tbranch '{re.escape(branch)}' of ", "".join(fetch_heads), re.MULTILINE
    )
    last_entry = git.text(
        "log", "--walk-reflogs", "--max-count=1", "--format=%H %gs", name, "--", ok=(0, 128)
    )
    if not last_entry:  # reflogs are switched off
        return commit in listed
    logged_commit, _, message = last_entry.partition(" ")
    if logged_commit != commit:
        return False
    if message == _PUSHED:
        return True
    fetch = _FETCHED.fullmatch(message)
    return bool(fetch and fetch_heads and _is_plain_fetch(fetch["arguments"].split(), remote))


def _is_plain_fetch(arguments: list[str], remote: str) -> bool:
    """Whether a fetch wrote each remote-tracking ref from the remote's branch of that name.

    A refspec of its own could bring any commit there, as `git fetch . HEAD:refs/remotes/origin/main` does.
    """
    for word in arguments:
        source, _, target = word.partition(":")
        if "remotes/" not in target:
            continue
        source = source.lstrip("+").removeprefix("refs/heads/")
        if remote not in arguments or target != f"{_REMOTES}{remote}/{source}":
            return False
    return True


def _new_fetch_heads(snapshot: Snapshot) -> list[str]:
    """The text of each FETCH_HEAD that was written during the attempt. Every work tree has its own."""
    layout = snapshot.layout
    files = [Path(folder, "FETCH_HEAD") for folder in (layout.top.own, *layout.other_work_trees())]
    written = [file for file in files if stat_of(str(file)) != look_up(snapshot.inventory, str(file))]
    return [decode(file.read_bytes()) for file in written if file.is_file()]
