"""The patch format of the apply_patch tool, which codex and opencode use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.hooks.agents.edits import Edit, as_written, edited

START = "*** Begin Patch"
_END = "*** End Patch"
_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)\n?", re.MULTILINE)
_HUNK_HEADER = re.compile(r"^@@.*\n", re.MULTILINE)


class Section(NamedTuple):
    """One header of a patch, and the lines below it."""

    verb: str
    path: str
    body: str


def sections(patch: str) -> Iterator[Section]:
    parts = _HEADER.split(patch)[1:]  # a verb, a path and a body for each header
    for start in range(0, len(parts), 3):
        verb, path, body = parts[start : start + 3]
        yield Section(verb, path.strip(), body)


def patched(content: bytes, body: str) -> bytes:
    if content and not content.endswith(b"\n"):
        content += b"\n"
    # With a newline before the content and before each hunk, a hunk matches whole lines only.
    content = b"\n" + content
    for hunk in _hunks(body):
        if hunk.old:
            content = edited(content, [Edit(f"\n{hunk.old}", f"\n{hunk.new}")])
        else:
            content += as_written(hunk.new)  # a hunk with no old lines goes at the end
    return content[1:]


def _hunks(body: str) -> Iterator[Edit]:
    for hunk in _HUNK_HEADER.split(body.partition(_END)[0]):
        if not hunk.strip():
            continue
        lines = [line or " " for line in hunk.rstrip("\n").split("\n")]  # an empty line is an unchanged one
        yield Edit(old=_text_of(lines, signs=" -"), new=_text_of(lines, signs=" +"))


def _text_of(lines: list[str], signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in lines if line[0] in signs)
