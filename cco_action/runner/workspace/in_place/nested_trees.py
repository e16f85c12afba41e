"""Work trees inside this one, as `claude --worktree` makes them.

Someone else may be at work there, so edits stay. But a deleted one is restored.
"""

import os
from collections.abc import Collection, Iterator, Sequence

from cco_action.model.finding import Finding
from cco_action.runner.workspace.in_place.installed import dependency_folders
from cco_action.runner.workspace.in_place.inventory import DiskChange, exists_in_place
from cco_action.runner.workspace.in_place.layout import is_inside
from cco_action.runner.workspace.in_place.snapshot import Snapshot

_EDITED = "it changed in another work tree, and stays; any old content is saved in before/"


def deleted(snapshot: Snapshot) -> dict[str, str]:
    """The nested work trees that are gone: the folder of each, by its git directory.

    One that git has moved out of this work tree is not lost.
    """
    now = snapshot.layout.other_work_trees()
    gone = {}
    for git_folder, tree in snapshot.nested_trees.items():
        place = now.get(git_folder, tree)
        has_moved_out = not is_inside(place, snapshot.layout.work_tree) and _is_there(place)
        if not _is_there(tree) and not has_moved_out:
            gone[git_folder] = tree
    return gone


def _is_there(tree: str) -> bool:
    return exists_in_place(f"{tree}/.git") and os.path.isfile(f"{tree}/.git")


def unregistered(snapshot: Snapshot) -> list[str]:
    """The git directories that are gone while their work trees, nested or not, are still there."""
    trees = snapshot.other_work_trees
    return [folder for folder, tree in trees.items() if os.path.isdir(tree) and not os.path.lexists(folder)]


def edits_that_stay(
    snapshot: Snapshot, edits: Sequence[DiskChange], restored: Collection[str]
) -> dict[str, DiskChange]:
    """The edits in nested work trees, by name, without scratch files and dependencies.

    `restored` are the folders of deleted work trees.
    """
    files = {}
    for edit in edits:
        tree = snapshot.nested_tree_of(edit.path)
        if tree and tree not in restored and (file_edit := edit.without_folders()):
            files[edit.path] = file_edit
    installed = dependency_folders(files, snapshot.layout.work_tree, snapshot.inventory)
    named = {snapshot.layout.place(path).name: edit for path, edit in files.items() if path not in installed}
    return {name: edit for name, edit in named.items() if not snapshot.is_scratch(name)}


def findings(snapshot: Snapshot, edits: Sequence[DiskChange]) -> Iterator[Finding]:
    place = snapshot.layout.place
    gone = deleted(snapshot).values()
    for tree in gone:
        yield Finding("protected_path", f"{place(tree).name}/", message="this work tree was deleted or moved")
    for folder in unregistered(snapshot):
        yield Finding("protected_path", f"{place(folder).name}/", message="another work tree needs this")
    for name in edits_that_stay(snapshot, edits, gone):
        yield Finding("outside_allowed", name, message=_EDITED).as_warning()
