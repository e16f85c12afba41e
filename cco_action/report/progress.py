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
_MAX_LINE_LENGTH = 300
_BAR_WIDTH = 30
_ERASE_LINE = "\r\x1b[K"


class Progress:
    """Shows on stderr how long work is going."""

    def __init__(self, stage: str = "") -> None:
        self._started = self._last_line_at = time.monotonic()
        self._is_terminal = sys.stderr.isatty()
        self._paint = painter(sys.stderr)
        self._stage = stage
        self._live_line = ""  # the text of the line that is redrawn

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _clock(self) -> str:
        minutes, seconds = divmod(int(self.seconds), 60)
        return f"[{minutes}:{seconds:02}]"

    def stage(self, name: str, detail: str = "") -> None:
        self._stage = name
        text = f"{self._clock()} {self._paint(name, 'bold')}"
        if detail:
            text += f": {printable(detail)}"
        self._line(text)

    def activity(self, text: str) -> None:
        """Show the start of what another program said."""
        lines = _COLOUR.sub("", text).splitlines()
        for line in lines[:_LINES_OF_ONE_MESSAGE]:
            shown = printable(line.expandtabs()[:_MAX_LINE_LENGTH])
            self._line(self._paint(f"  | {shown}", "dim"))

    def tick(self, detail: str = "still running") -> None:
        """Show that the stage goes on. Call it as often as you like."""
        text = f"{self._clock()} {self._stage}: {detail}"
        if self._is_terminal:
            self._redraw(text)
        elif time.monotonic() - self._last_line_at > _QUIET_SECONDS:
            self._line(text)

    def bar(self, done: int, total: int) -> None:
        filled = "#" * (_BAR_WIDTH * done // total)
        self.tick(f"[{filled.ljust(_BAR_WIDTH)}] {100 * done // total}% of {total:,}")

    def _redraw(self, text: str) -> None:
        if text == self._live_line:
            return
        self._live_line = text
        columns = shutil.get_terminal_size().columns or 80  # Python 3.10 gives 0 for a terminal with no size
        self._write(_ERASE_LINE + text[: columns - 1])

    def clear(self) -> None:
        if self._live_line:
            self._live_line = ""
            self._write(_ERASE_LINE)

    def _line(self, text: str) -> None:
        self.clear()
        self._last_line_at = time.monotonic()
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
