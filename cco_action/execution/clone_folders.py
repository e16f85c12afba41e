"""The folders that hold private clones. Each is locked while its run lives, and any later command clears the rest."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from cco_action.execution import descendants
from cco_action.execution.folders import remove_tree

_CLONES = "clones"
_LOCK = "lock"
_MARK = "mark"
HOLDS_WORK = "holds-work.json"  # while a folder has this file, nothing clears it
_FILES_WORTH_WAITING_FOR = 2000


@contextlib.contextmanager
def new_folder(records: Path) -> Iterator[Path]:
    """A locked folder for a clone, removed afterwards. `records` is the work tree's folder of cco's state."""
    parent = records / _CLONES
    parent.mkdir(exist_ok=True)
    with FileLock(parent / _LOCK):  # else the folder could be cleared before it is locked
        folder = Path(tempfile.mkdtemp(prefix="clone-", dir=parent))
        lock = FileLock(folder / _LOCK)
        lock.acquire()
    try:
        yield folder
    finally:
        if not (folder / HOLDS_WORK).exists():
            _discard(folder)
        lock.release()


def _discard(folder: Path) -> None:
    """Remove a clone. A large one goes in the background, and `clear_abandoned` takes any rest."""
    if _is_large(folder):
        with contextlib.suppress(OSError):
            _start_removal(folder)
            return
    remove_tree(folder)


def _is_large(folder: Path) -> bool:
    count = 0
    for _, _, files in os.walk(folder):
        count += len(files)
        if count > _FILES_WORTH_WAITING_FOR:
            return True
    return False


def _start_removal(folder: Path) -> None:
    """Start `rm` in the background. It gets none of cco's streams, whose readers would wait for it."""
    no_streams = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
    os.posix_spawn("/bin/rm", ["rm", "-rf", "--", str(folder)], {}, file_actions=no_streams, setpgroup=0)


def record_mark(folder: Path, run_mark: str) -> None:
    """Note the mark in the environment of the run's processes, to find them if they outlive a killed cco."""
    (folder / _MARK).write_text(run_mark)


def clear_abandoned(records: Path, save_work: Callable[[Path], None] | None = None) -> None:
    """End the processes of killed commands, and remove their clones. One that holds work must be saved first."""
    parent = records / _CLONES
    if not parent.is_dir():
        return
    with FileLock(parent / _LOCK):
        folders = list(parent.glob("clone-*"))
    for folder in folders:
        with contextlib.suppress(Timeout, OSError), FileLock(folder / _LOCK, timeout=0):
            _end_processes(folder)
            if save_work and (folder / HOLDS_WORK).exists():
                save_work(folder)
            if not (folder / HOLDS_WORK).exists():
                remove_tree(folder)


def _end_processes(folder: Path) -> None:
    if (folder / _MARK).exists():
        mark = (folder / _MARK).read_text()
        descendants.end_all(lambda: descendants.marked(mark))
