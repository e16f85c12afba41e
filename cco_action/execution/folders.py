"""Folders that an agent may have made read-only or unreadable."""

import os
import shutil
import stat
from pathlib import Path


def unlock(folder: str) -> bool:
    """Give the owner full access to a folder. True if that changed anything. A link is not followed."""
    try:
        mode = os.lstat(folder).st_mode
        has_full_access = mode & stat.S_IRWXU == stat.S_IRWXU
        if has_full_access or not stat.S_ISDIR(mode):
            return False
        os.chmod(folder, stat.S_IMODE(mode) | stat.S_IRWXU)
    except OSError:
        return False
    return True


def is_real_folder(path: Path) -> bool:
    """Whether this is a folder, and not a link to one."""
    return path.is_dir() and not path.is_symlink()


def remove_tree(folder: Path) -> None:
    """Remove as much of it as can go, read-only folders included."""
    shutil.rmtree(folder, ignore_errors=True)
    if not is_real_folder(folder):
        return
    unlock(str(folder))
    for parent, subfolders, _ in os.walk(folder):
        for name in subfolders:
            unlock(os.path.join(parent, name))
    shutil.rmtree(folder, ignore_errors=True)
