"""Parses one version of a file with the help of another, since a change leaves most of a file as it was."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Tree

from cco_action.content.syntax import parse_tree

_BLANK_LINE = b"\n\n"


class ParsedVersion(NamedTuple):
    """One version of a file, and its syntax tree."""

    source: bytes
    tree: Tree


class _Replacement(NamedTuple):
    """Text that differs between two versions, and the common text that leads up to it."""

    common: bytes
    old: bytes
    new: bytes


def parse_version(language: str, source: bytes, other: ParsedVersion | None) -> ParsedVersion:
    """The same tree as a parse from scratch gives. How the parser recovers from an error depends on what it
    reuses, so it reuses nothing where either version has one."""
    if other and not other.tree.root_node.has_error:
        tree = parse_tree(language, source, _with_edits(other, source))
        if not tree.root_node.has_error:
            return ParsedVersion(source, tree)
    return ParsedVersion(source, parse_tree(language, source))


def _with_edits(other: ParsedVersion, source: bytes) -> Tree:
    """A copy of the other version's tree, marked where the source differs."""
    tree = other.tree.copy()
    byte, point = 0, (0, 0)
    for common, old, new in _replacements(other.source, source):
        start, start_point = byte + len(common), _after(point, common)
        byte, point = start + len(new), _after(start_point, new)
        if old != new:
            tree.edit(start, start + len(old), byte, start_point, _after(start_point, old), point)
    return tree


def _after(point: tuple[int, int], text: bytes) -> tuple[int, int]:
    """The row and column at which a text ends, if it starts at this point."""
    row, column = point
    if b"\n" not in text:
        return row, column + len(text)
    return row + text.count(b"\n"), len(text.rpartition(b"\n")[2])


def _replacements(old_source: bytes, new_source: bytes) -> Iterator[_Replacement]:
    """What lies between the paragraphs that both versions have once, in the same order. Unlike a full diff,
    this takes linear time."""
    old, new = _paragraphs(old_source), _paragraphs(new_source)
    old_counts, new_counts = Counter(old), Counter(new)
    places = {each: index for index, each in enumerate(old) if old_counts[each] == new_counts[each] == 1}
    common, old_start, new_start = b"", 0, 0
    for new_index, paragraph in enumerate(new):
        old_index = places.get(paragraph, -1)
        if old_index >= old_start:
            yield _Replacement(common, b"".join(old[old_start:old_index]), b"".join(new[new_start:new_index]))
            common, old_start, new_start = paragraph, old_index + 1, new_index + 1
    yield _Replacement(common, b"".join(old[old_start:]), b"".join(new[new_start:]))


def _paragraphs(source: bytes) -> list[bytes]:
    *ended, last = source.split(_BLANK_LINE)
    return [*(each + _BLANK_LINE for each in ended), last]
