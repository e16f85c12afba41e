"""Colour, on a terminal only."""

import os
from collections.abc import Callable
from typing import TextIO

Paint = Callable[[str, str], str]
_CODES = {"red": "1;31", "green": "1;32", "yellow": "1;33", "bold": "1", "dim": "2"}


def plain(text: str, colour: str) -> str:
    return text


def coloured(text: str, colour: str) -> str:
    return f"\x1b[{_CODES[colour]}m{text}\x1b[0m"


def painter(stream: TextIO) -> Paint:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return plain
    return coloured if stream.isatty() else plain
