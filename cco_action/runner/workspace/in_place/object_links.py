"""Keep git's object files through a run. They never change, so a hard link to one is as good as a copy."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from cco_action.runner.workspace.in_place.inventory import SIZE, Stat
from cco_action.runner.workspace.in_place.layout import WatchedFolders

OBJECT_FILE = re.compile(r"/objects/([0-9a-f]{2}/|pack/pack-)|/annex/objects/")


def fallback_folder(layout: WatchedFolders) -> Path:
    return Path(layout.top.own, "cco", "objects")


def preserve(
    objects: dict[str, Stat], folder: Path, layout: WatchedFolders, budget_bytes: float
) -> dict[str, str]:
    """Link each object file into `folder`. Returns where each is kept, by its path.

    A link cannot cross file systems. Then objects are copied while the budget lasts, and the rest are
    linked inside the git directory, where they outlive a `git gc --prune` but not the loss of .git.
    """
    kept = {}
    for path in sorted(objects, key=lambda path: objects[path][SIZE]):
        size = objects[path][SIZE]
        name = os.urandom(8).hex()
        in_snapshot = folder / name
        in_git_dir = fallback_folder(layout) / name
        if _try_link(path, in_snapshot):
            kept[path] = str(in_snapshot)
        elif size > budget_bytes and _try_link(path, in_git_dir):
            kept[path] = str(in_git_dir)
        else:
            with contextlib.suppress(FileNotFoundError):  # git has just packed it
                shutil.copy2(path, in_snapshot)
                kept[path] = str(in_snapshot)
                budget_bytes -= size
    return kept


def _try_link(path: str, link: Path) -> bool:
    try:
        link.parent.mkdir(parents=True, exist_ok=True)
        os.link(path, link)
    except OSError:
        return False
    return True
