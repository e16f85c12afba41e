"""Syntax trees, from tree-sitter. A grammar is imported when its first file is read."""

import warnings
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from cco_action.text import decode, encode

__all__ = [
    "COMMENTS",
    "Node",
    "descendants",
    "grammar",
    "line_of",
    "parse",
    "parse_tree",
    "parts_of",
    "text_of",
]

COMMENTS = frozenset({"comment", "line_comment", "block_comment", "line_continuation"})

# Recovery from some errors takes quadratic time: minutes for 30 kB of `/*`. Sound code needs a thirtieth of this.
_MICROSECONDS = 3_000_000
_MICROSECONDS_PER_BYTE = 10


@cache
def grammar(language: str) -> Grammar:
    if language in ("typescript", "tsx"):
        return Grammar(getattr(import_module("tree_sitter_typescript"), f"language_{language}")())
    return Grammar(import_module(f"tree_sitter_{language}").language())


def parse(language: str, text: str) -> Node:
    """The root of the text's syntax tree."""
    return parse_tree(language, encode(text)).root_node


def parse_tree(language: str, source: bytes, to_reuse: Tree | None = None) -> Tree:
    """What the grammar cannot read becomes ERROR nodes, and a file that it has to give up on is one error."""
    with warnings.catch_warnings(), suppress(ValueError):
        # The callback that is meant to replace the limit is not called for a source that is given as bytes.
        warnings.simplefilter("ignore", DeprecationWarning)
        parser = Parser(
            grammar(language), timeout_micros=_MICROSECONDS + _MICROSECONDS_PER_BYTE * len(source)
        )
        return parser.parse(source, to_reuse) if to_reuse else parser.parse(source)
    return Parser(grammar(language)).parse(b")")


def text_of(node: Node | None) -> str:
    return decode(node.text or b"") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts_of(node: Node | None) -> list[Node]:
    """A node's named children, such as the arguments of a call, without the comments between them."""
    if node is None:
        return []
    return [child for child in node.named_children if child.type not in COMMENTS]


def descendants(node: Node, not_into: Container[str] = ()) -> Iterator[Node]:
    """All the nodes below this one, in source order, but not the insides of the types `not_into`. It does not
    recurse, since a file can nest without limit."""
    todo = node.children[::-1]
    while todo:
        current = todo.pop()
        yield current
        if current.type not in not_into:
            todo += current.children[::-1]
