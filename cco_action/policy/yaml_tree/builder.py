"""Build the tree from the parser's events. PyYAML's composer recurses, and expands aliases with no bound."""

from typing import Any, NamedTuple

import yaml

from cco_action.errors import InvalidFile
from cco_action.policy import names
from cco_action.policy.yaml_tree.characters import CURLY_QUOTE, invisible_in, never_in_a_name
from cco_action.policy.yaml_tree.node import MAX_DEPTH, Node

MAX_NODES = 50_000
MAX_TASK_NODES = 500_000
MAX_KEY_LENGTH = 1024
QUOTE_IT = 'Put the value in quotes, as in "*.pem" or "!docs/".'

_PLAIN_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "int", "float", "bool"))
_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE_KEY = "<<"


class _Size(NamedTuple):
    """With aliases expanded."""

    nodes: int
    characters: int


class _OpenCollection(NamedTuple):
    line: int
    anchor: str | None
    size_before: _Size
    items: list[Node]  # of a mapping: key, value, key, value


class TreeBuilder:
    def __init__(self, file: str) -> None:
        self.root = Node(None, 1)
        self._file = file
        self._open: list[_OpenCollection] = []
        self._anchors: dict[str, tuple[Node, _Size]] = {}
        self._nodes = 0
        self._characters = 0
        self._max_nodes = MAX_TASK_NODES if file == names.TASKS else MAX_NODES

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        tag = getattr(event, "tag", None)
        if tag and tag not in _PLAIN_TAGS:
            raise InvalidFile(self._file, line, f"YAML reads the unquoted {tag[:80]} as a tag.", QUOTE_IT)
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
        node = Node(self._mapping(items) if is_mapping else items, line)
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
        elif self.root.value is None:
            self.root = node
        elif node.value is not None:
            problem = "A second document starts here."
            raise InvalidFile(self._file, node.line, problem, "Remove the --- above it.")

    def _mapping(self, items: list[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            name = self._checked_key(key)
            if name in own:
                problem = f"The key '{name}' is a duplicate of line {own[name].line}."
                raise InvalidFile(self._file, key.line, problem, "Join the two into one.")
            if name == _MERGE_KEY:
                self._merge(value, merged, key.line)
            elif value.line == key.line:
                own[name] = value
            else:
                own[name] = value._replace(line=key.line)
        return merged | own

    def _checked_key(self, key: Node) -> str:
        if not isinstance(key.value, str):
            raise InvalidFile(self._file, key.line, "This key is not a word.", "Put it in quotes.")
        if len(key.value) > MAX_KEY_LENGTH:
            problem = f"This key is longer than {MAX_KEY_LENGTH:,} characters."
            raise InvalidFile(self._file, key.line, problem, "Shorten it.")
        if invisible := never_in_a_name(key.value) or _invisible_indentation(key):
            fix = "Remove it, and indent with plain spaces."
            raise InvalidFile(self._file, key.line, f"This key has {invisible}.", fix)
        if not CURLY_QUOTE.match(key.value):
            return key.value
        name = CURLY_QUOTE.sub("", key.value)
        if not name or name[0].isspace():
            fix = "Use straight quotes, or none."
            raise InvalidFile(self._file, key.line, "This key starts with a curly quote.", fix)
        return name

    def _merge(self, sources: Node, merged: dict[str, Node], line: int) -> None:
        """Of two sources with the same key, the first wins."""
        for source in sources.as_list():
            if not isinstance(source.value, dict):
                raise InvalidFile(self._file, line, "<< can only merge mappings.", "Give it an alias of one.")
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
    return Node(value, line, span, event.style in ("'", '"'), line_breaks > 0)


def _invisible_indentation(key: Node) -> str | None:
    """Such a character ends the indentation, which moves the key to another level."""
    if key.is_quoted:
        return None
    return invisible_in(str(key.value)[:1])
