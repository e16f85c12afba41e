"""What a file will hold after an agent's edit."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 64 * 1024 * 1024


class Edit(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


def as_written(text: str) -> bytes:
    """JSON can carry a lone surrogate, which UTF-8 cannot."""
    return text.encode(errors="replace")


def current_content(path: str) -> bytes:
    """With LF line ends, as agents compare text. A file that is missing or too large counts as empty."""
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        return b""
    return Path(path).read_bytes().replace(b"\r\n", b"\n")


def edited(content: bytes, edits: Iterable[Edit]) -> bytes:
    for edit in edits:
        old = as_written(edit.old.replace("\r\n", "\n"))
        new = as_written(edit.new.replace("\r\n", "\n"))
        if not old or old not in content:
            # Agents also match text loosely, so the edit may land anywhere. Assume that it replaces everything.
            content = new
        elif edit.everywhere:
            content = content.replace(old, new)
        else:
            content = content.replace(old, new, 1)
    return content
