"""Progress on stderr: lines that stay, and on a terminal one more that is redrawn."""

import os
import re
import shutil
import sys
import time

from cco_action.escape import printable
from cco_action.report.style import painter

_QUIET_SECONDS = 30  # with no terminal, how long to stay silent
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_LINES_OF_ONE_MESSAGE = 10


class Progress:
    def __init__(self, stage: str = "") -> None:
        self._started = self._last_line = time.monotonic()
        self._is_terminal = sys.stderr.isatty()
        self._paint = painter(sys.stderr)
        self._stage = stage
        self._live = ""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _clock(self) -> str:
        return f"[{int(self.seconds) // 60}:{int(self.seconds) % 60:02}]"

    def stage(self, name: str, detail: str = "") -> None:
        self._stage = name
        self._line(f"{self._clock()} {self._paint(name, 'bold')}{': ' + printable(detail) if detail else ''}")

    def activity(self, text: str) -> None:
        for line in _COLOUR.sub("", text).splitlines()[:_LINES_OF_ONE_MESSAGE]:
            self._line(self._paint(f"  | {printable(line.expandtabs()[:300])}", "dim"))

    def tick(self, detail: str = "still running") -> None:
        text = f"{self._clock()} {self._stage}: {detail}"
        if self._is_terminal and text != self._live:
            self._live = text
            columns = (
                shutil.get_terminal_size().columns or 80
            )  # Python 3.10 gives 0 for a terminal with no size
            self._write(f"\r\x1b[K{text[: columns - 1]}")
        elif not self._is_terminal and time.monotonic() - self._last_line > _QUIET_SECONDS:
            self._line(text)

    def bar(self, done: int, total: int) -> None:
        filled = 30 * done // total
        self.tick(f"[{'#' * filled:<30}] {100 * done // total}% of {total:,}")

    def clear(self) -> None:
        if self._live:
            self._live = ""
            self._write("\r\x1b[K")

    def _line(self, text: str) -> None:
        self.clear()
        self._last_line = time.monotonic()
        self._write(text + "\n")

    @staticmethod
    def _write(text: str) -> None:
        try:
            sys.stderr.write(text)
            sys.stderr.flush()
        except OSError:
            # A closed terminal must not stop a rollback, nor spoil the exit code at the last flush.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), sys.stderr.fileno())
