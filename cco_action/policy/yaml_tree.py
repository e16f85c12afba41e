"""YAML text to a tree of strings that knows its lines, within fixed limits.

Scalars stay as typed, so `off` and `007` are words until a schema says otherwise. The tree is
built from parser events, because the composer recurses and expands aliases with no bound.
"""

import json
import re
from typing import NamedTuple

import yaml

from cco_action.errors import InvalidFile
from cco_action.policy.names import MAX_FILE_BYTES, too_large

MAX_DEPTH = 50
MAX_NODES = 250_000
_NULLS = ("", "~", "null", "Null", "NULL")
_QUOTE_IT = 'Put the value in quotes, as in "*.pem" or "!docs/".'


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node] | None"
    line: int
    span: tuple[int, int] = (0, 0)  # where a scalar stands in the text, in characters


def decode_text(file: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise too_large(file)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidFile(file, line, "The text is not UTF-8.", "Save the file as UTF-8.") from None


def parse(file: str, text: str) -> Node:
    builder = _Builder(file)
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file, text, error) from None
    except (yaml.YAMLError, ValueError):
        odd = re.search(r"[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        line = text.count("\n", 0, odd.start()) + 1 if odd else 1
        raise InvalidFile(file, line, "The text has a control character.", "Remove it.") from None
    return builder.root


def _syntax_error(file: str, text: str, error: yaml.MarkedYAMLError) -> InvalidFile:
    lines = text.splitlines() or [""]
    marks = [min(mark.line, len(lines) - 1) for mark in (error.problem_mark, error.context_mark) if mark]
    hints = [
        (r"(?:^\s*-|:|\[|,)\s*[*!]", _QUOTE_IT),
        (r"^ *\t", "Indent with spaces, not tabs."),
        (r'"[^"]*\\', "Separate folders with /, not a backslash."),
        (r"^(?:<{7}|={7}|>{7})", "Resolve the merge conflict."),
        (r": .*: ", "Put a value that holds ': ' in quotes."),
    ]
    fix = "Check the indentation, brackets and quotes there."
    line, fix = next(
        ((at, hint) for at in marks for sign, hint in hints if re.search(sign, lines[at][:1000])),
        (marks[0] if marks else 0, fix),
    )
    return InvalidFile(file, line + 1, f"This is not valid YAML: {error.problem}.", fix)


class _Open(NamedTuple):
    is_map: bool
    line: int
    anchor: str | None
    nodes_before: int
    items: list[Node]


class _Builder:
    def __init__(self, file: str) -> None:
        self.file = file
        self.root = Node(None, 1)
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.nodes = 0
        self.characters = 0
        self.characters_before: list[int] = []

    def take(self, event: yaml.Event) -> None:
        start, end = event.start_mark, event.end_mark
        assert start and end
        line = start.line + 1
        tag = getattr(event, "tag", None)
        if tag and tag.removeprefix("tag:yaml.org,2002:") not in (
            "str",
            "seq",
            "map",
            "int",
            "float",
            "bool",
        ):
            raise InvalidFile(self.file, line, f"YAML reads the unquoted {tag} as a tag.", _QUOTE_IT)
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and not tag and event.value in _NULLS
            node = Node(None if is_null else event.value, line, (start.index, end.index))
            self._count(1, len(event.value), line)
            self._add(node, event.anchor, 1, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InvalidFile(
                    self.file, line, f"YAML reads the unquoted *{event.anchor} as an alias.", _QUOTE_IT
                )
            node, nodes, characters = self.anchors[event.anchor]
            self._count(nodes, characters, line)
            self._add(node, None, nodes, characters)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.stack) >= MAX_DEPTH:
                raise InvalidFile(self.file, line, f"The nesting is deeper than {MAX_DEPTH}.", "Flatten it.")
            self.stack.append(
                _Open(isinstance(event, yaml.MappingStartEvent), line, event.anchor, self.nodes, [])
            )
            self.characters_before.append(self.characters)
            self._count(1, 0, line)
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self.stack.pop()
            node = Node(self._mapping(done.items) if done.is_map else done.items, done.line)
            self._add(
                node,
                done.anchor,
                self.nodes - done.nodes_before,
                self.characters - self.characters_before.pop(),
            )

    def _count(self, nodes: int, characters: int, line: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > MAX_NODES or self.characters > 2 * MAX_FILE_BYTES:
            problem = f"With its aliases expanded, the file has over {MAX_NODES:,} values or 16 MiB of text."
            raise InvalidFile(self.file, line, problem, "Use fewer aliases, or remove old entries.")

    def _add(self, node: Node, anchor: str | None, nodes: int, characters: int) -> None:
        if anchor:
            self.anchors[anchor] = (node, nodes, characters)
        if self.stack:
            self.stack[-1].items.append(node)
        elif self.root.value is None:
            self.root = node
        elif node.value is not None:
            raise InvalidFile(
                self.file, node.line, "A second document starts here.", "Remove the --- above it."
            )

    def _mapping(self, items: list[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key.value, str):
                raise InvalidFile(self.file, key.line, "This key is not a word.", "Put it in quotes.")
            if key.value in own:
                problem = f"The key '{key.value}' is a duplicate of line {own[key.value].line}."
                raise InvalidFile(self.file, key.line, problem, "Join the two into one.")
            if key.value != "<<":
                own[key.value] = value._replace(line=key.line)
                continue
            for source in value.value if isinstance(value.value, list) else [value]:
                if not isinstance(source.value, dict):
                    raise InvalidFile(
                        self.file, key.line, "<< can only merge mappings.", "Give it an alias of one."
                    )
                merged = source.value | merged
        return merged | own if merged else own
