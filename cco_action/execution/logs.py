"""Read the files that a program's output goes to."""

import re
from collections.abc import Callable
from pathlib import Path

from cco_action.text import decode

_MAX_READ_BYTES = 4 * 1024 * 1024
_MAX_LINES_AT_ONCE = 200  # more than that is a flood, which stays in the log
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def _as_text(output: bytes) -> str:
    """Decode output, and replace bytes that are not UTF-8: readers of prompts and of JSON refuse them."""
    return _UNDECODED_BYTE.sub("\N{REPLACEMENT CHARACTER}", decode(output))


def tail(log: Path, size: int) -> str:
    """The last `size` bytes."""
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return _as_text(file.read())


class LogFollower:
    """Passes on each line of a log that is still being written. Call `close` after the last write."""

    def __init__(self, log: Path, on_line: Callable[[Path, str], None]) -> None:
        self._log = log
        self._file = log.open("rb")
        self._on_line = on_line
        self._unfinished_line = b""

    def poll(self) -> None:
        data = self._unfinished_line[-_MAX_READ_BYTES:] + self._file.read(_MAX_READ_BYTES)
        *lines, self._unfinished_line = data.split(b"\n")
        for line in lines[-_MAX_LINES_AT_ONCE:]:
            self._pass_on(line)

    def close(self) -> None:
        with self._file:
            self.poll()
            self._pass_on(self._unfinished_line)

    def _pass_on(self, line: bytes) -> None:
        if line:
            self._on_line(self._log, _as_text(line).rstrip())
