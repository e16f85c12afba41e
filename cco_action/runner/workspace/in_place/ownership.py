"""Which edits a rollback undoes. Other work trees and other programs write to a git directory too."""

import hashlib
import json
import os
import re

from cco_action.files import write_atomic
from cco_action.runner import delivered
from cco_action.runner.workspace.in_place import nested_trees
from cco_action.runner.workspace.in_place.bookkeeping import is_background_config
from cco_action.runner.workspace.in_place.inventory import DiskChange, is_folder
from cco_action.runner.workspace.in_place.layout import Zone, is_inside
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import encode

_NAMED_BY_HASH = re.compile(r"/objects/(?:pack/pack-)?(?P<hash>[0-9a-f]{2}/?[0-9a-f]{38,62})(\.\w+)?$")


class Ownership:
    """Tells the attempt's edits from those of other work trees and programs."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._layout = snapshot.layout
        common = self._layout.top.common
        self._wiped_by_agent = self._wiped_folders()
        nested = snapshot.nested_trees.items()
        self.deleted_trees = {git_folder: tree for git_folder, tree in nested if tree in self._wiped_by_agent}
        other_trees = self._layout.other_work_trees() | self.deleted_trees
        self._made_by_agent = {
            git_folder
            for git_folder, tree in other_trees.items()
            if git_folder not in snapshot.other_work_trees and is_inside(tree, self._layout.work_tree)
        }
        others_remain = bool(other_trees.keys() - self._made_by_agent)
        if not others_remain:
            self._made_by_agent.add(f"{common}/worktrees")
        has_other_writers = others_remain or bool(delivered.during(snapshot.folder.parent))
        self.has_shared_refs = has_other_writers and os.path.isdir(f"{common}/refs")

    def is_ours(self, edit: DiskChange) -> bool:
        if edit.path in self._snapshot.config_includes:
            return True
        if tree := self._snapshot.nested_tree_of(edit.path):
            return tree in self._wiped_by_agent
        zone = self._layout.place(edit.path).zone
        if zone is Zone.OBJECTS:
            return self._is_our_object(edit)
        if zone is Zone.FOREIGN:
            return self._is_our_foreign_edit(edit)
        if self.has_shared_refs and self._layout.owner(edit.path) == self._layout.top:
            # Shared refs are rewound one by one afterwards, and another work tree's push may set config keys.
            return zone is not Zone.REFS and not is_background_config(self._snapshot, edit)
        return True

    def _wiped_folders(self) -> set[str]:
        """The folders of other programs and work trees that the agent deleted, and that a rollback restores.

        A program, or a work tree that is still there, does not delete its own whole folder. So the agent did.
        They are noted on disk, since a half-restored one looks alive.
        """
        snapshot, common = self._snapshot, self._layout.top.common
        record = snapshot.folder / "wiped.json"
        known = set(json.loads(record.read_bytes())) if record.exists() else set()
        of_programs = [
            f"{common}/{name}" for name in snapshot.inventory.get(common, {}) if name != "worktrees"
        ]
        deleted = nested_trees.deleted(snapshot)
        wiped = known | {*deleted, *deleted.values(), *nested_trees.unregistered(snapshot)}
        wiped |= {folder for folder in of_programs if not os.path.lexists(folder)}
        if wiped != known:
            write_atomic(record, encode(json.dumps(sorted(wiped))))
        return wiped

    def _is_our_foreign_edit(self, edit: DiskChange) -> bool:
        if not edit.old:
            return edit.path in self._made_by_agent
        if edit.new:  # of a work tree that was moved, git notes the new place in this file
            return edit.path in (f"{git_folder}/gitdir" for git_folder in self.deleted_trees)
        return any(
            is_inside(edit.path, folder) or is_inside(folder, edit.path) for folder in self._wiped_by_agent
        )

    def _is_our_object(self, edit: DiskChange) -> bool:
        """Whether a rollback undoes an edit among git's objects.

        Old objects come back. New ones stay, unless a fresh `git init` made them with another hash.
        """
        if edit.old:
            return edit.path in self._snapshot.objects or is_folder(edit.old)
        if edit.path.endswith("/objects/info/commit-graph"):
            return True  # its name does not tell its hash, and git can do without it
        git_dir = self._layout.owner(edit.path)
        match = _NAMED_BY_HASH.search(edit.path)
        if not git_dir or not match:
            return False
        hex_digits = 2 * hashlib.new(git_dir.object_format).digest_size
        return len(match["hash"].replace("/", "")) != hex_digits
