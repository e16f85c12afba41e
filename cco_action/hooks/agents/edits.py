"""What a file will hold after an agent's edit."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cco_action.text import decode, encode

MAX_BYTES = 64 * 1024 * 1024

_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014", "''\"\"----")


class TextReplacement(NamedTuple):
    """An agent's request to replace one text in a file with another."""

    old: str
    new: str
    everywhere: bool = False


def as_written(text: str) -> bytes:
    """The bytes that a text becomes on disk. JSON can carry a lone surrogate, which UTF-8 cannot."""
    return text.encode(errors="replace")


def current_content(path: str) -> bytes:
    """A file's content with LF line ends, as agents compare it. One that is missing or too large is empty."""
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        return b""
    return Path(path).read_bytes().replace(b"\r\n", b"\n")


def edited(content: bytes, edit: TextReplacement) -> bytes | None:
    """The content after the edit, or None if there is no telling where the edit lands."""
    old = as_written(edit.old.replace("\r\n", "\n"))
    new = as_written(edit.new.replace("\r\n", "\n"))
    if not old:
        return new
    found = old if old in content else _loosely_found(content, old)
    if found is None:
        return None
    if edit.everywhere:
        return content.replace(found, new)
    return content.replace(found, new, 1)


def inserted(content: bytes, after_line: int, text: str) -> bytes:
    lines = content.split(b"\n")
    lines.insert(after_line, as_written(text).removesuffix(b"\n"))
    return b"\n".join(lines)


def find_lines(lines: list[bytes], wanted: list[bytes], start: int = 0) -> int | None:
    """Where these whole lines first stand. As in the agents, an exact match comes before a looser one."""
    forms: tuple[Callable[[bytes], bytes], ...] = (bytes, bytes.rstrip, bytes.strip, _plain)
    for form in forms:
        text = b"\n".join([b"", *map(form, lines[start:]), b""])
        position = text.find(b"\n".join([b"", *map(form, wanted), b""]))
        if position >= 0:
            return start + text.count(b"\n", 0, position)
    return None


def _loosely_found(content: bytes, old: bytes) -> bytes | None:
    """The file's own spelling of lines that the agent gave with other spacing or quotes."""
    lines, wanted = content.split(b"\n"), old.removesuffix(b"\n").split(b"\n")
    first = find_lines(lines, wanted)
    if first is None or not old.strip():
        return None
    found = b"\n".join(lines[first : first + len(wanted)])
    if old.endswith(b"\n") and first + len(wanted) < len(lines):
        return found + b"\n"
    return found


def _plain(line: bytes) -> bytes:
    return encode(" ".join(decode(line).translate(_PLAIN_PUNCTUATION).split()))
