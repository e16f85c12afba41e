"""The rollback of refs and reflogs that other work trees share, whose files cannot simply be copied back."""

import re
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.git.rewind import rewind_refs
from cco_action.git.shadow import read_refs, shadow_of
from cco_action.runner.workspace.in_place import policy_refs
from cco_action.runner.workspace.in_place.inventory import MODE, DiskChange, exists_in_place
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import listed

_SHOWN_REFS = 20
# Not the stash's: its entries are the stashes, which git itself puts back.
_REFLOG = re.compile(r"/(worktrees/[^/]+/)?logs/(HEAD|refs/(?!stash$).+)")


def rewind(snapshot: Snapshot) -> list[str]:
    """Put back the refs that are this work tree's, and expired reflog entries. Returns notes for the user."""
    old = snapshot.top.refs
    with shadow_of(snapshot.layout.top) as git:
        moved_policy_refs = policy_refs.moved_by_hand(snapshot, git, read_refs(git))
    still_moved = rewind_refs(snapshot.layout.top, old, moved_policy_refs)
    for edit in snapshot.edits():
        if _REFLOG.fullmatch(edit.path.removeprefix(snapshot.layout.top.common)):
            _restore_expired_entries(snapshot, edit)
    if not still_moved:
        return []
    names = [f"{name} (was {old.refs[name]})" if name in old.refs else name for name in still_moved]
    return [
        f"Other work trees or runs share the refs, so these stay as they are now: {listed(names, _SHOWN_REFS)}."
    ]


def _restore_expired_entries(snapshot: Snapshot, edit: DiskChange) -> None:
    if not edit.old or not edit.keeps_mode or edit.path not in snapshot.copies:
        return
    if not exists_in_place(edit.path):
        return
    before = snapshot.copies.read(edit.path).splitlines(keepends=True)
    now = Path(edit.path).read_bytes().splitlines(keepends=True)
    known = set(before)
    if not known.issubset(now):
        added = [entry for entry in now if entry not in known]
        write_atomic(edit.path, b"".join(before + added), mode=edit.old[MODE] & 0o777)
