"""Keep compiled Python files from standing in for the sources that verify is meant to test."""

import glob
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from cco_action.execution.folders import unlock
from cco_action.model.finding import Finding
from cco_action.runner.workspace.in_place.inventory import DiskChange, exists_in_place
from cco_action.runner.workspace.in_place.snapshot import Snapshot

_CACHE = "__pycache__"
_HIDES = "Python could run this in place of the source file of the same name"


def remove_untrusted(snapshot: Snapshot, edits: Sequence[DiskChange]) -> None:
    """Remove the scratch bytecode that the attempt wrote, and the older bytecode of each changed source.

    Python would take the older one if the source kept its size and its second, or if it is marked as unchecked.
    """
    root = snapshot.layout.work_tree
    prefix = os.environ.get("PYTHONPYCACHEPREFIX")
    for name, edit in snapshot.own_files(edits).items():
        if name.endswith(".pyc") and snapshot.is_scratch(name):
            _remove(edit.path)
        elif name.endswith(".py"):
            folder, file = os.path.split(edit.path)
            cached = glob.escape(file.removesuffix("py")) + "*.pyc"
            caches = [f"{folder}/{_CACHE}"]
            if prefix:
                caches.append(os.path.join(root, prefix) + folder)
            for cache in map(os.path.realpath, caches):
                for path in glob.glob(f"{glob.escape(cache)}/{cached}"):
                    if path.removeprefix(f"{root}/") not in snapshot.tracked:
                        _remove(path)


def _remove(path: str) -> None:
    if exists_in_place(path) and (os.path.islink(path) or not os.path.isdir(path)):
        unlock(os.path.dirname(path))
        os.unlink(path)


def hiding_a_source(
    snapshot: Snapshot, changed: Mapping[str, DiskChange], named: Collection[str]
) -> Iterator[Finding]:
    """A finding for each .pyc in the work that Python could run in place of a source file.

    Bytecode that is part of the work cannot be removed. It passes if the contract has `named` it exactly.
    """
    written = [
        name for name, edit in changed.items() if edit.new and name.endswith(".pyc") and name not in named
    ]
    if not written:
        return
    modules = {_module(name) for name in (*snapshot.tracked, *changed) if name.endswith(".py")}
    for name in written:
        if _module(name) in modules:
            yield Finding("outside_allowed", name, message=_HIDES)


def _module(name: str) -> str:
    """The last part of the name under which Python imports a file."""
    path = PurePosixPath(name)
    folder, stem = path.parent, path.stem
    if folder.name == _CACHE:
        folder, stem = folder.parent, stem.partition(".")[0]
    return folder.name if stem == "__init__" else stem
