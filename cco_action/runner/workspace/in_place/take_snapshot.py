"""Take a snapshot: list every file, and copy those that a rollback must be able to bring back."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cco_action.git.process import GitFailed
from cco_action.git.shadow import GitDir, read_index, read_refs, shadow_of
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.in_place import budget, linked_files, object_links, remainder
from cco_action.runner.workspace.in_place.copies import Copies
from cco_action.runner.workspace.in_place.installed import dependency_folders
from cco_action.runner.workspace.in_place.inventory import (
    CTIME,
    Inventory,
    Stat,
    is_file,
    is_folder,
    look_up,
    stat_of,
)
from cco_action.runner.workspace.in_place.layout import WatchedFolders, Zone, is_inside
from cco_action.runner.workspace.in_place.linked_files import LinkedFile
from cco_action.runner.workspace.in_place.scan import scan
from cco_action.runner.workspace.in_place.snapshot import COPIES, GitState, Snapshot

# The coarsest clock of the file systems in use. A second write within that time may leave a file's stamps as they are.
_COARSEST_CLOCK_NS = 2 * 10**9


class GitSetup(NamedTuple):
    """What preflight learns from git under the user's own config, before an agent could change that."""

    layout: WatchedFolders
    excludes: str
    policy_refs: list[str]
    config_includes: list[str]


def take_snapshot(folder: Path, setup: GitSetup, limits: Limits) -> Snapshot:
    """Take a snapshot and save it in `folder`. Raises CcoError if some of the user's own files would have no copy."""
    folder.mkdir(parents=True)
    recent_since = time.time_ns() - _COARSEST_CLOCK_NS
    snapshot, unreadable = _without_copies(folder, setup, limits)
    layout, inventory = snapshot.layout, snapshot.inventory
    budget_bytes = limits.policy.runner.snapshot_budget_mb * budget.MEBIBYTE

    git_files, object_files = _git_files(inventory, layout)
    tree_files = _work_tree_files(snapshot, limits.contract.file, budget_bytes)
    to_copy = tree_files | git_files
    own = {path: info for path, info in to_copy.items() if not snapshot.nested_tree_of(path)}
    included = _included_from_outside(setup)
    linked = linked_files.find(own, inventory, layout, folder)
    snapshot.linked = included + [file for file in linked if file.path not in setup.config_includes]
    outside = linked_files.within_budget(linked, budget_bytes)
    outside |= {file.path: file.old for file in included if file.old}
    snapshot.copies = copies = Copies.make(folder / COPIES, to_copy | outside)
    unreadable += [path for path, info in tree_files.items() if is_file(info) and path not in copies]
    _require_replaceable(snapshot, unreadable)

    snapshot.recent = [
        path for path, info in to_copy.items() if info[CTIME] >= recent_since and path in copies
    ]
    snapshot.objects = object_links.preserve(object_files, folder, layout, budget_bytes)
    remainder.set_space_aside(folder)
    snapshot.save()
    return snapshot


def _without_copies(folder: Path, setup: GitSetup, limits: Limits) -> tuple[Snapshot, list[str]]:
    """A snapshot that only lists what is there, and the folders that could not be read."""
    layout = setup.layout
    git_states = [_read_git_state(git_dir) for git_dir in layout.git_dirs]
    other_trees = layout.other_work_trees()
    nested = layout.nested(other_trees).values()
    not_scanned = [
        tree for tree in other_trees.values() if tree not in nested and not is_inside(layout.work_tree, tree)
    ]
    inventory, unreadable = scan(layout.roots, skip=not_scanned)
    snapshot = Snapshot(
        folder=folder,
        layout=layout,
        inventory=inventory,
        skipped=not_scanned + unreadable,
        recent=[],
        git_states=git_states,
        other_work_trees=other_trees,
        other_branches=layout.branches_of_other_work_trees(),
        excludes=setup.excludes,
        scratch_patterns=list(limits.policy.runner.scratch),
        copies=Copies(folder / COPIES, {}),
        objects={},
        policy_refs=setup.policy_refs,
        config_includes=setup.config_includes,
    )
    return snapshot, unreadable


def _included_from_outside(setup: GitSetup) -> list[LinkedFile]:
    roots = setup.layout.roots
    paths = [path for path in setup.config_includes if not any(is_inside(path, root) for root in roots)]
    return [LinkedFile(path, path, stat_of(path), False) for path in paths if not os.path.islink(path)]


def _require_replaceable(snapshot: Snapshot, unreadable: list[str]) -> None:
    """Refuse if an unreadable path, which has no copy, is neither scratch nor a dependency."""
    root = snapshot.layout.work_tree
    lost = []
    for path in filter(os.path.lexists, unreadable):
        inside = f"{path}/any" if os.path.isdir(path) else path  # a folder counts as what it holds
        zone, name = snapshot.layout.place(inside)
        is_replaceable = snapshot.is_scratch(name) or dependency_folders([inside], root, snapshot.inventory)
        if zone is Zone.TREE and not is_replaceable:
            lost.append(path)
    if lost:
        raise budget.unreadable(lost, root)


def _read_git_state(git_dir: GitDir) -> GitState:
    with shadow_of(git_dir) as git:
        return GitState(git_dir, read_refs(git), read_index(git))


def _work_tree_files(snapshot: Snapshot, contract: str | None, budget_bytes: float) -> dict[str, Stat]:
    """The work tree's files that get a copy. Tracked files, the contract and git's config are free of the budget."""
    layout, inventory = snapshot.layout, snapshot.inventory
    root = layout.work_tree
    tracked = set(_tracked_paths(snapshot))
    files = {}
    for path in [*tracked, contract, *snapshot.config_includes]:
        if path and (info := look_up(inventory, path)):
            files[path] = info
    submodules = {path for path, info in files.items() if is_folder(info)}
    outside_the_budget = (tracked - submodules) | {f"{root}/.git"}

    def is_scratch(path: str) -> bool:
        return snapshot.is_scratch(path.removeprefix(f"{root}/"))

    return files | budget.within_budget(
        inventory, root, outside_the_budget, layout.git_folders, is_scratch, budget_bytes
    )


def _tracked_paths(snapshot: Snapshot) -> Iterator[str]:
    """The paths that git tracks, in submodules and nested work trees too.

    In a submodule or a linked work tree, .git is a file, which must come back like a tracked one.
    """
    layout = snapshot.layout
    for state in snapshot.git_states:
        for name in (*state.index_entries, ".git"):
            yield f"{layout.work_tree}/{state.git_dir.prefix}{name}"
    for git_folder, tree in snapshot.nested_trees.items():
        # If git cannot read its index, its files count as untracked ones.
        with contextlib.suppress(GitFailed), shadow_of(layout.top._replace(own=git_folder)) as git:
            yield from [f"{tree}/{name}" for name in (*read_index(git), ".git")]


def _git_files(inventory: Inventory, layout: WatchedFolders) -> tuple[dict[str, Stat], dict[str, Stat]]:
    """The files of the git directories that get a copy, and the object files, which get a link."""
    to_copy = {}
    objects = {}
    for path, info in _files_in(inventory, layout.git_folders):
        place = layout.place(path)
        if place.zone is not Zone.OBJECTS:
            to_copy[path] = info
        elif object_links.OBJECT_FILE.search(place.name):
            objects[path] = info
    return to_copy, objects


def _files_in(inventory: Inventory, folders: set[str]) -> Iterator[tuple[str, Stat]]:
    prefixes = tuple(f"{folder}/" for folder in folders)
    for folder, listing in inventory.items():
        if not f"{folder}/".startswith(prefixes):
            continue
        for name, info in listing.items():
            if not is_folder(info):
                yield f"{folder}/{name}", info
