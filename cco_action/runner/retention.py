"""Which finished runs go to make room. Each list of runs is newest first."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

KEPT_RUNS_IN_PLACE = 20
KEPT_ISOLATED_BYTES = 2 * 1024**3
_BLOCK_BYTES = 512


def disk_usage(folder: Path) -> int:
    total = 0
    for parent, subfolders, files in os.walk(folder):
        for name in (*subfolders, *files):
            with contextlib.suppress(OSError):  # another command may be clearing it
                info = os.lstat(os.path.join(parent, name))
                total += max(info.st_size, info.st_blocks * _BLOCK_BYTES)
    return total


def past_the_size_limit(runs: Sequence[Path], size: Callable[[Path], int] = disk_usage) -> Sequence[Path]:
    """The oldest isolated runs, as many as must go for the rest to fit. The latest always stays."""
    total = 0
    for position, run in enumerate(runs):
        total += size(run)
        if total > KEPT_ISOLATED_BYTES:
            return runs[max(position, 1) :]
    return []
