"""The folders that hold private clones. Each is locked while its run lives, and any later command clears the rest."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from cco_action.runner import descendants
from cco_action.runner.folders import remove_tree
from cco_action.runner.store import Store

_CLONES = "clones"
_LOCK = "lock"
_MARK = "mark"


@contextlib.contextmanager
def new_folder(store: Store) -> Iterator[Path]:
    store.make_folder()
    parent = store.folder / _CLONES
    parent.mkdir(exist_ok=True)
    with FileLock(parent / _LOCK):  # else the folder could be cleared before it is locked
        folder = Path(tempfile.mkdtemp(prefix="clone-", dir=parent))
        lock = FileLock(folder / _LOCK)
        lock.acquire()
    try:
        yield folder
    finally:
        remove_tree(folder)
        lock.release()


def record_mark(folder: Path, run_mark: str) -> None:
    """The mark is in the environment of the run's processes, which may outlive a killed cco."""
    (folder / _MARK).write_text(run_mark)


def clear_abandoned(store: Store) -> None:
    """End the processes of killed runs, and remove their clones."""
    parent = store.folder / _CLONES
    if not parent.is_dir():
        return
    with FileLock(parent / _LOCK):
        folders = list(parent.glob("clone-*"))
    for folder in folders:
        with contextlib.suppress(Timeout, OSError), FileLock(folder / _LOCK, timeout=0):
            _end_processes(folder)
            remove_tree(folder)


def _end_processes(folder: Path) -> None:
    if (folder / _MARK).exists():
        mark = (folder / _MARK).read_text()
        descendants.end_all(lambda: descendants.marked(mark))
