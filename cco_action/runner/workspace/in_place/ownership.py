"""Which edits a rollback undoes. Other work trees and other programs write to a git directory too."""

import hashlib
import os
import re

from cco_action.runner import delivered
from cco_action.runner.workspace.in_place.bookkeeping import is_background_config
from cco_action.runner.workspace.in_place.inventory import Edit, is_folder
from cco_action.runner.workspace.in_place.layout import Zone, is_inside
from cco_action.runner.workspace.in_place.snapshot import Snapshot

_NAMED_BY_HASH = re.compile(r"/objects/(?:pack/pack-)?(?P<hash>[0-9a-f]{2}/?[0-9a-f]{38,62})(\.\w+)?$")


class Ownership:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._layout = snapshot.layout
        common = self._layout.top.common
        other_trees = self._layout.other_work_trees()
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
        self._wiped_by_agent = self._find_wiped_folders()

    def is_ours(self, edit: Edit) -> bool:
        zone = self._layout.place(edit.path).zone
        if zone is Zone.OBJECTS:
            return self._is_our_object(edit)
        if zone is Zone.FOREIGN:
            return self._is_our_foreign_edit(edit)
        if self.has_shared_refs and self._layout.owner(edit.path) == self._layout.top:
            # Shared refs are rewound one by one afterwards, and another work tree's push may set config keys.
            return zone is not Zone.REFS and not is_background_config(self._snapshot, edit)
        return True

    def _find_wiped_folders(self) -> list[str]:
        """A program, or a work tree that is still there, does not delete its own whole folder. So the agent did."""
        common = self._layout.top.common
        known_trees = self._snapshot.other_work_trees
        folders = [git_folder for git_folder, tree in known_trees.items() if os.path.isdir(tree)]
        folders += [
            f"{common}/{name}" for name in self._snapshot.inventory.get(common, {}) if name != "worktrees"
        ]
        return [folder for folder in folders if not os.path.lexists(folder)]

    def _is_our_foreign_edit(self, edit: Edit) -> bool:
        if not edit.old:
            return edit.path in self._made_by_agent
        if edit.new:
            return False
        return any(is_inside(edit.path, folder) for folder in self._wiped_by_agent)

    def _is_our_object(self, edit: Edit) -> bool:
        """Old objects come back. New ones stay, unless a fresh `git init` made them with another hash."""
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
