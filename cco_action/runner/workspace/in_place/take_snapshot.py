"""Take a snapshot: list every file, and copy those that a rollback must be able to bring back."""

import time
from collections.abc import Iterator
from pathlib import Path

from cco_action.git.shadow import GitDir, read_index, read_refs, shadow_of
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.in_place import budget, linked_files, object_links, remainder
from cco_action.runner.workspace.in_place.copies import Copies
from cco_action.runner.workspace.in_place.inventory import CTIME, Inventory, Stat, is_folder, look_up
from cco_action.runner.workspace.in_place.layout import Layout, Zone, is_inside
from cco_action.runner.workspace.in_place.scan import scan
from cco_action.runner.workspace.in_place.snapshot import COPIES, GitState, Snapshot

# The coarsest clock of the file systems in use. A second write within that time may leave a file's stamps as they are.
_COARSEST_CLOCK_NS = 2 * 10**9
_MEBIBYTE = 2**20


def take_snapshot(folder: Path, layout: Layout, excludes: str, limits: Limits) -> Snapshot:
    settings = limits.policy.runner
    budget_bytes = settings.snapshot_budget_mb * _MEBIBYTE
    folder.mkdir(parents=True)
    recent_since = time.time_ns() - _COARSEST_CLOCK_NS
    git_states = [_read_git_state(git_dir) for git_dir in layout.git_dirs]
    other_trees = layout.other_work_trees()
    not_scanned = [tree for tree in other_trees.values() if not is_inside(layout.work_tree, tree)]
    inventory, unreadable = scan(layout.roots, skip=not_scanned)

    git_files, object_files = _git_files(inventory, layout)
    to_copy = _work_tree_files(inventory, layout, git_states, limits.contract.file, budget_bytes) | git_files
    linked = linked_files.find(to_copy, inventory, layout, folder)
    copies = Copies.make(folder / COPIES, to_copy | linked_files.within_budget(linked, budget_bytes))
    snapshot = Snapshot(
        folder=folder,
        layout=layout,
        inventory=inventory,
        skipped=not_scanned + unreadable,
        recent=[path for path, info in to_copy.items() if info[CTIME] >= recent_since and path in copies],
        git_states=git_states,
        other_work_trees=other_trees,
        other_branches=layout.branches_of_other_work_trees(),
        excludes=excludes,
        scratch_patterns=list(settings.scratch),
        copies=copies,
        objects=object_links.preserve(object_files, folder, layout, budget_bytes),
        linked=linked,
    )
    remainder.set_space_aside(folder)
    snapshot.save()
    return snapshot


def _read_git_state(git_dir: GitDir) -> GitState:
    with shadow_of(git_dir) as git:
        return GitState(git_dir, read_refs(git), read_index(git))


def _work_tree_files(
    inventory: Inventory,
    layout: Layout,
    git_states: list[GitState],
    contract: str | None,
    budget_bytes: float,
) -> dict[str, Stat]:
    """Those that get a copy: all tracked files, the contract, and of the rest what fits."""
    root = layout.work_tree
    tracked = set()
    for state in git_states:
        # In a submodule or a linked work tree, .git is a file, which must come back like a tracked one.
        for name in (*state.index_entries, ".git"):
            tracked.add(f"{root}/{state.git_dir.prefix}{name}")

    files = {}
    for path in [*tracked, contract]:
        if path and (info := look_up(inventory, path)):
            files[path] = info
    submodules = {path for path, info in files.items() if is_folder(info)}
    outside_the_budget = (tracked - submodules) | {f"{root}/.git"}
    return files | budget.within_budget(inventory, root, outside_the_budget, layout.git_folders, budget_bytes)


def _git_files(inventory: Inventory, layout: Layout) -> tuple[dict[str, Stat], dict[str, Stat]]:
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
