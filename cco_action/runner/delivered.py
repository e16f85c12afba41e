"""The commits that isolated runs have delivered. A run in place must not take their branches for its agent's."""

import contextlib
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.text import encode

_NOTE = "delivered"


def note(run_dir: Path, commit: str) -> None:
    write_atomic(run_dir / _NOTE, encode(commit))


def during(attempt_folder: Path) -> set[str]:
    """The commits that were delivered for the same work tree after this attempt began."""
    commits = set()
    for file in attempt_folder.parents[1].glob(f"run-*/{_NOTE}"):
        with contextlib.suppress(OSError):  # an old run may be cleared at any moment
            if file.stat().st_mtime_ns >= (attempt_folder / "prompt.md").stat().st_mtime_ns:
                commits.add(file.read_text())
    return commits
