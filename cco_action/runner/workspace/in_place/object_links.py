"""Keep git's object files through a run. They never change, so a second name for one is as good as a copy."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from cco_action.runner.workspace.in_place.inventory import SIZE, Stat
from cco_action.runner.workspace.in_place.layout import Layout

OBJECT = re.compile(r"/objects/([0-9a-f]{2}/|pack/pack-)|/annex/objects/")


def fallback_folder(layout: Layout) -> Path:
    return Path(layout.top.own, "cco", "objects")


def second_names(objects: dict[str, Stat], folder: Path, layout: Layout, room: float) -> dict[str, str]:
    """A link cannot cross file systems. Then objects are copied while there is room, and the rest are
    linked inside the git directory, where they outlive a `git gc --prune` but not the loss of .git.
    """
    names = {}
    for path, found in sorted(objects.items(), key=lambda item: item[1][SIZE]):
        name = os.urandom(8).hex()
        outside, inside = folder / name, fallback_folder(layout) / name
        with contextlib.suppress(FileNotFoundError):  # git has just packed it
            if _link(path, outside):
                names[path] = str(outside)
            elif found[SIZE] > room and _link(path, inside):
                names[path] = str(inside)
            else:
                names[path] = str(shutil.copy2(path, outside))
                room -= found[SIZE]
    return names


def _link(path: str, name: Path) -> bool:
    try:
        name.parent.mkdir(parents=True, exist_ok=True)
        os.link(path, name)
    except OSError:
        return False
    return True
