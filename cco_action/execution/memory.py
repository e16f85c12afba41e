"""How much memory the programs that cco has started take together."""

import contextlib
from collections.abc import Iterable

import psutil

from cco_action.execution import descendants


def bytes_used_by(processes: Iterable[psutil.Process]) -> int:
    used = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            used += process.memory_info().rss
    return used


class MemoryWatch:
    """Measures the memory of the processes that start after it is made."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.peak_bytes = 0
        self._bystanders = descendants.current()

    def is_exceeded(self) -> bool:
        used = bytes_used_by(descendants.current() - self._bystanders)
        self.peak_bytes = max(self.peak_bytes, used)
        return used > self.max_bytes
