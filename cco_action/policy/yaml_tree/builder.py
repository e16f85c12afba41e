"""Build the tree from the parser's events. PyYAML's composer recurses, and expands aliases with no bound."""

from typing import Any, NamedTuple

import yaml

from cco_action.errors import InvalidFile
from cco_action.policy import names
from cco_action.policy.yaml_tree.node import MAX_DEPTH, Node

MAX_NODES = 500_000
QUOTE_IT = 'Put the value in quotes, as in "*.pem" or "!docs/".'

_NULLS = ("", "~", "null", "Null", "NULL")
MERGE_KEY = "<<"


class _Size(NamedTuple):
    """The size of a tree, with its aliases expanded."""

    nodes: int
    characters: int


class _OpenCollection(NamedTuple):
    """A list or a mapping whose end has not been read yet."""

    line: int
    anchor: str | None
    size_before: _Size
    items: list[Node]  # of a mapping: key, value, key, value


class TreeBuilder:
    """Builds the tree of any YAML file. It ignores tags, and keys that are not words. Of a repeated key, the last counts."""

    def __init__(self, file: str) -> None:
        self.documents: list[Node] = []  # without the empty ones
        self._file = file
        self._open: list[_OpenCollection] = []
        self._anchors: dict[str, tuple[Node, _Size]] = {}
        self._nodes = 0
        self._characters = 0
        self._max_nodes = MAX_NODES

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            self._take_scalar(event, line)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._open_collection(event.anchor, line)
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close_collection(is_mapping=isinstance(event, yaml.MappingEndEvent))
        elif isinstance(event, yaml.AliasEvent):
            self._take_alias(str(event.anchor), line)
        elif isinstance(event, yaml.DocumentStartEvent):
            self._count(1, 0, line)

    def _take_scalar(self, event: Any, line: int) -> None:
        node = _scalar(event, line)
        self._count(1, len(event.value), line)
        if event.anchor:
            self._anchors[event.anchor] = (node, _Size(1, len(event.value)))
        self._add(node)

    def _take_alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            problem = f"YAML reads the unquoted *{anchor[:80]} as an alias."
            raise InvalidFile(self._file, line, problem, QUOTE_IT)
        node, size = self._anchors[anchor]
        self._count(size.nodes, size.characters, line)
        self._add(node)

    def _open_collection(self, anchor: str | None, line: int) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise InvalidFile(self._file, line, f"The nesting is deeper than {MAX_DEPTH}.", "Flatten it.")
        self._open.append(_OpenCollection(line, anchor, _Size(self._nodes, self._characters), []))
        self._count(1, 0, line)

    def _close_collection(self, is_mapping: bool) -> None:
        line, anchor, before, items = self._open.pop()
        node = Node(items, line)
        if is_mapping:
            node = Node(self._mapping(list(zip(items[::2], items[1::2], strict=True))), line)
        if anchor:
            size = _Size(self._nodes - before.nodes, self._characters - before.characters)
            self._anchors[anchor] = (node, size)
        self._add(node)

    def _count(self, nodes: int, characters: int, line: int) -> None:
        self._nodes += nodes
        self._characters += characters
        if self._nodes > self._max_nodes or self._characters > names.MAX_FILE_BYTES:
            limits = f"{self._max_nodes:,} values or 8 MiB of text"
            problem = f"With its aliases expanded, the file has over {limits}."
            raise InvalidFile(self._file, line, problem, "Use fewer aliases, or remove old entries.")

    def _add(self, node: Node) -> None:
        if self._open:
            self._open[-1].items.append(node)
        elif node.value is not None:
            self._add_document(node)

    def _add_document(self, root: Node) -> None:
        self.documents.append(root)

    def _mapping(self, pairs: list[tuple[Node, Node]]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in pairs:
            if key.value == MERGE_KEY:
                _merge(value, merged)
            elif isinstance(key.value, str):
                own[key.value] = value if value.line == key.line else value._replace(line=key.line)
        return merged | own


def _merge(sources: Node, merged: dict[str, Node]) -> None:
    """Of two sources with the same key, the first wins."""
    for source in sources.as_list():
        if isinstance(source.value, dict):
            for name, node in source.value.items():
                merged.setdefault(name, node)


def _scalar(event: Any, line: int) -> Node:
    value = event.value
    is_bare = not event.style and not event.tag
    if is_bare and value in _NULLS:
        value = None
    line_breaks = event.end_mark.line - event.start_mark.line
    if event.style in ("|", ">"):
        line_breaks -= 2  # those after the header and after the last line
    span = (event.start_mark.index, event.end_mark.index)
    return Node(value, line, span, event.style or "", line_breaks > 0)
