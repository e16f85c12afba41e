"""Dependency folders, such as node_modules. They can be installed again, so they get no copy."""

import os
from collections.abc import Collection, Iterable
from functools import cache

from cco_action.content.dependencies.files import is_manifest
from cco_action.execution.dependencies import DEPENDENCY_FOLDERS, ENVIRONMENT_MARKS
from cco_action.runner.workspace.in_place.inventory import Inventory, look_up

# In these files at the top of node_modules, npm, pnpm and Yarn list what they have installed.
INSTALLERS_LISTS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_WRITTEN_BY_AN_INSTALL = (*INSTALLERS_LISTS, "package.json", "RECORD")
# These decide what gets installed too, though the gate reads no dependencies from them.
_OTHER_MANIFESTS = (
    "setup.py", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "bun.lockb",
    "composer.json", "environment.yml",
)  # fmt: skip
_MARKS_IN_VENDOR = ("autoload.php", "modules.txt")  # Composer's and Go's; other such folders are made by hand


def holds_dependencies(folder: str, entries: Collection[str]) -> bool:
    name = os.path.basename(folder)
    marks = ENVIRONMENT_MARKS + (_MARKS_IN_VENDOR if name == "vendor" else ())
    return name in DEPENDENCY_FOLDERS or any(mark in entries for mark in marks)


def dependency_folders(paths: Iterable[str], root: str, inventory: Inventory) -> dict[str, str]:
    """For each path that is in one, its outermost dependency folder. An old folder counts as what it was."""

    @cache
    def outermost(folder: str) -> str | None:
        if len(folder) <= len(root):
            return None
        if found := outermost(os.path.dirname(folder)):
            return found
        is_new = not look_up(inventory, folder) and os.access(folder, os.R_OK) and os.path.isdir(folder)
        entries = os.listdir(folder) if is_new else inventory.get(folder, {})
        return folder if holds_dependencies(folder, entries) else None

    return {path: folder for path in paths if (folder := outermost(os.path.dirname(path)))}


def decides_an_install(path: str) -> bool:
    return is_manifest(path) or path.endswith(".lock") or os.path.basename(path) in _OTHER_MANIFESTS


def shows_an_install(paths: Iterable[str]) -> bool:
    """Whether an installer made these changes in dependency folders, as opposed to an edit by hand."""
    return any(os.path.basename(path) in _WRITTEN_BY_AN_INSTALL for path in paths)
