"""How much a run changed, in the form of `git diff --stat`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.git.patches import FileStat, file_stats
from cco_action.runner.store import KEPT_PATCH, PATCH
from cco_action.text import counted

_WIDEST_BAR = 30
_WIDEST_PATH = 60


def saved_patch(run_dir: Path) -> Path | None:
    """The run's work, kept or rejected. None if it saved none."""
    for name in (PATCH, KEPT_PATCH):  # both are there if keeping the work failed half way
        patch = run_dir / name
        if patch.is_file() and patch.stat().st_size > 0:
            return patch
    return None


def of_run(run_dir: Path) -> list[FileStat]:
    """The lines added and removed in each file of a run.

    Empty if the patch cannot be read: that must not keep a run from saying how it ended.
    """
    with contextlib.suppress(OSError, CcoError):
        if patch := saved_patch(run_dir):
            return file_stats(patch.read_bytes())
    return []


def rows(stats: Sequence[FileStat], changed_files: Sequence[str]) -> list[str]:
    """One row for each changed file. A file that no patch holds, such as an ignored one, has only its name."""
    by_path = {stat.path: stat for stat in stats}
    width = min(max(map(len, by_path), default=0), _WIDEST_PATH)
    largest = max((stat.added + stat.removed for stat in stats), default=0)
    lines = []
    for path in sorted({*by_path, *changed_files}):
        if path in by_path:
            lines.append(f"{path:<{width}} | {_amount(by_path[path], largest)}")
        else:
            lines.append(path)
    return lines


def total(stats: Sequence[FileStat]) -> str:
    added = counted(sum(stat.added for stat in stats), "insertion")
    removed = counted(sum(stat.removed for stat in stats), "deletion")
    return f"{counted(len(stats), 'file')} changed, {added}(+), {removed}(-)"


def _amount(stat: FileStat, largest: int) -> str:
    if stat.is_binary:
        return "binary"
    bar = "+" * _scaled(stat.added, largest) + "-" * _scaled(stat.removed, largest)
    return f"{stat.added + stat.removed:>{len(str(largest))}} {bar}".rstrip()


def _scaled(count: int, largest: int) -> int:
    if count == 0 or largest <= _WIDEST_BAR:
        return count
    return max(1, count * _WIDEST_BAR // largest)
