"""Which changes to the shared refs may have been made in another work tree.

Git does not record where a ref was changed. The clues are what each tree has checked out, its HEAD's reflog,
and the branch that a stash's message names.
"""

import re
from pathlib import Path
from typing import NamedTuple

from cco_action.engine.trust import HEADS
from cco_action.git.process import Git
from cco_action.git.shadow import RefState, Stash
from cco_action.runner.workspace.in_place.inventory import SIZE, look_up
from cco_action.runner.workspace.in_place.layout import is_inside
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import decode

_DETACHED = HEADS + "(no branch)"  # as a stash's message has it
_CHECKOUT = re.compile(r"\tcheckout: moving from (\S+) to (\S+)$", re.MULTILINE)
_LOGGED_COMMITS = re.compile(r"^([0-9a-f]+) ([0-9a-f]+) ", re.MULTILINE)
_STASHED_ON = re.compile(r"(?:WIP on|On) ([^:]+):")


class _Visits(NamedTuple):
    """Where the HEAD of one or more work trees has been during the attempt."""

    branches: set[str]
    commits: set[str]


class OtherTrees:
    """Tells whether another work tree may have changed a branch, a tag or the stash."""

    def __init__(self, snapshot: Snapshot, now: RefState) -> None:
        layout = snapshot.layout
        old = snapshot.top.refs
        git_folders = [
            git_folder
            for git_folder, tree in (snapshot.other_work_trees | layout.other_work_trees()).items()
            if git_folder in snapshot.other_work_trees or not is_inside(tree, layout.work_tree)
        ]
        self.exist = bool(git_folders)

        self._ours = _visits(snapshot, [layout.top.own])
        self._ours.branches.add(old.branch or _DETACHED)
        self._ours.commits.add(old.head or "")

        self._theirs = _visits(snapshot, git_folders)
        self._reached_by_them = self._theirs.commits - self._ours.commits
        self._theirs.branches.update(snapshot.other_branches, layout.branches_of_other_work_trees())
        self._theirs.branches.discard(old.branch or "")
        for refs in (old.refs, now.refs):
            self._theirs.commits.update(refs[name] for name in self._theirs.branches & refs.keys())

    def had_checked_out(self, branch: str) -> bool:
        return branch in self._theirs.branches

    def may_have_made(self, name: str, commit: str) -> bool:
        """Whether a new branch or tag may be theirs. It is not if only this tree was on it, or at its commit."""
        if not self.exist or name in self._ours.branches:
            return False
        return commit in self._theirs.commits or commit not in self._ours.commits

    def moved_to(self, commit: str) -> bool:
        """Whether their HEAD, and not this tree's, came to a commit during the attempt."""
        return commit in self._reached_by_them

    def may_have_pushed(self, stash: Stash) -> bool:
        return self.exist and (self.is_on_their_branch(stash) or not _was_made_on(stash, self._ours.branches))

    def is_on_their_branch(self, stash: Stash) -> bool:
        return _was_made_on(stash, self._theirs.branches)


def tagged_commits(git: Git) -> dict[str, str]:
    """What each annotated tag points to."""
    listing = git.text("for-each-ref", "--format=%(refname) %(*objectname)", "refs/tags/")
    rows = [line.split() for line in listing.split("\n")]
    return {row[0]: row[1] for row in rows if row[1:]}


def _was_made_on(stash: Stash, branches: set[str]) -> bool:
    match = _STASHED_ON.match(stash.message)
    # An older git names only the last part of the branch.
    return bool(match and any(branch.endswith(f"/{match[1]}") for branch in branches))


def _visits(snapshot: Snapshot, git_folders: list[str]) -> _Visits:
    visits = _Visits(set(), set())
    for git_folder in git_folders:
        log = f"{git_folder}/logs/HEAD"
        old_log = look_up(snapshot.inventory, log)
        new_entries = _read(log, start=old_log[SIZE] if old_log else 0)
        for names in _CHECKOUT.findall(new_entries):
            visits.branches.update(HEADS + name for name in names)
        for commits in _LOGGED_COMMITS.findall(new_entries):
            visits.commits.update(commits)
        head = _read(f"{git_folder}/HEAD").strip()
        if head.isalnum():
            visits.branches.add(_DETACHED)
            visits.commits.add(head)
    return visits


def _read(path: str, start: int = 0) -> str:
    file = Path(path)
    if not file.is_file():
        return ""
    return decode(file.read_bytes()[start:])
