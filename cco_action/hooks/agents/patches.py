"""The patch format of the apply_patch tool, which codex and opencode use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.hooks.agents.edits import as_written, find_lines

START = "*** Begin Patch"
_END = "*** End Patch"
_END_OF_FILE = "*** End of File"
_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)\n?", re.MULTILINE)
_HUNK_HEADER = re.compile(r"^@@ ?(.*)\n", re.MULTILINE)


class PatchSection(NamedTuple):
    """One header of a patch, and the lines below it."""

    verb: str
    path: str
    body: str


class _Hunk(NamedTuple):
    """One run of changed lines in a section, with the unchanged lines around it."""

    anchor: bytes  # a line above it, such as its function's first
    old: list[bytes]
    new: list[bytes]
    is_at_the_end: bool


def sections(patch: str) -> Iterator[PatchSection]:
    parts = _HEADER.split(patch)[1:]  # a verb, a path and a body for each header
    for start in range(0, len(parts), 3):
        verb, path, body = parts[start : start + 3]
        yield PatchSection(verb, path.strip(), body)


def patched(content: bytes, body: str) -> bytes | None:
    """The content after a section's hunks, each sought after the one before. None if one cannot be placed."""
    lines = content.removesuffix(b"\n").split(b"\n") if content else []
    position = 0
    for hunk in _hunks(body):
        if hunk.anchor and (anchor := find_lines(lines, [hunk.anchor], position)) is not None:
            position = anchor
        if not hunk.old:
            lines += hunk.new  # a hunk with no old lines goes at the end
            continue
        first = _place(hunk, lines, position)
        if first is None:
            return None
        lines[first : first + len(hunk.old)] = hunk.new
        position = first + len(hunk.new)
    return b"".join(line + b"\n" for line in lines)


def _place(hunk: _Hunk, lines: list[bytes], position: int) -> int | None:
    starts = [position, 0]
    if hunk.is_at_the_end:
        starts.insert(0, max(len(lines) - len(hunk.old), 0))
    for start in starts:
        if (first := find_lines(lines, hunk.old, start)) is not None:
            return first
    return None


def _hunks(body: str) -> Iterator[_Hunk]:
    parts = ["", *_HUNK_HEADER.split(body.partition(_END)[0])]
    for anchor, text in zip(parts[::2], parts[1::2], strict=True):
        lines = []
        if text.strip():
            # An empty line is an unchanged one.
            lines = [line or " " for line in text.rstrip("\n").split("\n")]
        old, new = _signed(lines, signs=" -"), _signed(lines, signs=" +")
        yield _Hunk(as_written(anchor), old, new, _END_OF_FILE in lines)


def _signed(lines: list[str], signs: str) -> list[bytes]:
    return [as_written(line[1:]) for line in lines if line[0] in signs]
