"""YAML text to a tree of strings that knows its lines, within fixed limits.

Scalars stay as typed, so `off` and `007` are words until a schema says otherwise. The tree is
built from parser events, because the composer recurses and expands aliases with no bound.
"""

import json
import re
import unicodedata
from typing import Any, NamedTuple

import yaml

from cco_action.errors import InvalidFile
from cco_action.policy.names import MAX_FILE_BYTES, TASKS, too_large

MAX_DEPTH = 50
MAX_NODES = 50_000
MAX_TASK_NODES = 500_000
MAX_KEY_LENGTH = 1024
INVISIBLE = re.compile(r"[\xa0\xad\u2000-\u200b\u202f\u205f\u2060\ufeff]")
LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028\u2029]")
_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "int", "float", "bool"))
_NULLS = ("", "~", "null", "Null", "NULL")
_QUOTE_IT = 'Put the value in quotes, as in "*.pem" or "!docs/".'


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node] | None"
    line: int
    span: tuple[int, int] = (0, 0)  # where a scalar stands in the text, in characters
    is_quoted: bool = False
    is_folded: bool = False  # a scalar that was typed on several lines


def name_of(character: str) -> str:
    name = "byte order mark" if character == "\ufeff" else unicodedata.name(character).lower()
    return f"an invisible character (U+{ord(character):04X}, {name})"


def _line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + text.count("\r", 0, index) - text.count("\r\n", 0, index) + 1


def line_text(text: str, line: int) -> str:
    return "".join(text.splitlines()[line - 1 : line])[:1000]


def decode_text(file: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise too_large(file)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line = _line_at(before, len(before))
        raise InvalidFile(file, line, "The text is not UTF-8.", "Save the file as UTF-8.") from None


def parse(file: str, text: str) -> Node:
    if "\ufeff" in text and (joined := re.search(r"[\n\r]\ufeff", text)):  # the parser takes it for an indent
        problem = "This line starts with an invisible byte order mark, as when two files are joined."
        raise InvalidFile(file, _line_at(text, joined.end()), problem, "Remove it, or type the line again.")
    if text.count("%TAG") > MAX_DEPTH:  # the parser compares each with all before it
        line = _line_at(text, text.index("%TAG"))
        raise InvalidFile(file, line, f"The file has over {MAX_DEPTH} %TAG directives.", "Remove them.")
    builder = _Builder(file)
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file, text, error) from None
    except (yaml.YAMLError, ValueError):
        odd = re.search(r"[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        line = _line_at(text, odd.start()) if odd else 1
        fix = "Remove it, and save the whole file as UTF-8."
        raise InvalidFile(file, line, "The text has a control character.", fix) from None
    return builder.root


def _syntax_error(file: str, text: str, error: yaml.MarkedYAMLError) -> InvalidFile:
    last = _line_at(text, len(text.rstrip("\r\n"))) - 1
    marks = [min(mark.line, last) for mark in (error.problem_mark, error.context_mark) if mark]
    lines = {at: line_text(text, at + 1) for at in marks}
    hints = [
        (r"(?:^\s*-|:|\[|,)\s*[*!]", _QUOTE_IT),
        (r"^ *\t", "Indent with spaces, not tabs."),
        (r'"[^"]*\\', "Separate folders with /, not a backslash."),
        (r"^(?:<{7}|={7}|>{7})", "Resolve the merge conflict."),
        (r"^```", "Remove the Markdown fence."),
        (INVISIBLE.pattern, "Type the line again: it has an invisible character."),
        (r"\[.*\w\[", 'Put a name that holds [ in quotes, as in "robot[bot]".'),
        (r": .*: ", "Put a value that holds ': ' in quotes."),
    ]
    fix = "Check the indentation, brackets and quotes there."
    line, fix = next(
        ((at, hint) for at in marks for sign, hint in hints if re.search(sign, lines[at])),
        (marks[0] if marks else 0, fix),
    )
    return InvalidFile(file, line + 1, f"This is not valid YAML: {error.problem}.", fix)


class _Open(NamedTuple):
    is_map: bool
    line: int
    anchor: str | None
    nodes_before: int
    characters_before: int
    items: list[Node]


class _Builder:
    def __init__(self, file: str) -> None:
        self.file = file
        self.root = Node(None, 1)
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.nodes = 0
        self.characters = 0
        self.max_nodes = MAX_TASK_NODES if file == TASKS else MAX_NODES

    def take(self, event: Any) -> None:
        kind, line = type(event), event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            text, style, end = event.value, event.style, event.end_mark
            if event.tag:
                self._check_tag(event.tag, line)
            value = None if not style and text in _NULLS and not event.tag else text
            is_folded = end.line - line >= (2 if style in ("|", ">") else 0)
            span = (event.start_mark.index, end.index)
            node = tuple.__new__(Node, (value, line, span, style in ("'", '"'), is_folded))  # twice as fast
            self._count(1, len(text), line)
            self._add(node, event.anchor, 1, len(text))
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if event.tag:
                self._check_tag(event.tag, line)
            if len(self.stack) >= MAX_DEPTH:
                raise InvalidFile(self.file, line, f"The nesting is deeper than {MAX_DEPTH}.", "Flatten it.")
            is_map = kind is yaml.MappingStartEvent
            self.stack.append(_Open(is_map, line, event.anchor, self.nodes, self.characters, []))
            self._count(1, 0, line)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            done = self.stack.pop()
            node = Node(self._mapping(done.items) if done.is_map else done.items, done.line)
            self._add(
                node, done.anchor, self.nodes - done.nodes_before, self.characters - done.characters_before
            )
        elif kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                problem = f"YAML reads the unquoted *{event.anchor[:80]} as an alias."
                raise InvalidFile(self.file, line, problem, _QUOTE_IT)
            node, nodes, characters = self.anchors[event.anchor]
            self._count(nodes, characters, line)
            self._add(node, None, nodes, characters)
        elif kind is yaml.DocumentStartEvent:
            self._count(1, 0, line)

    def _check_tag(self, tag: str, line: int) -> None:
        if tag not in _TAGS:
            raise InvalidFile(self.file, line, f"YAML reads the unquoted {tag[:80]} as a tag.", _QUOTE_IT)

    def _count(self, nodes: int, characters: int, line: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > self.max_nodes or self.characters > MAX_FILE_BYTES:
            problem = (
                f"With its aliases expanded, the file has over {self.max_nodes:,} values or 8 MiB of text."
            )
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
            if len(key.value) > MAX_KEY_LENGTH:
                problem = f"This key is longer than {MAX_KEY_LENGTH:,} characters."
                raise InvalidFile(self.file, key.line, problem, "Shorten it.")
            if not key.value.isascii() and (odd := INVISIBLE.search(key.value)):
                fix = "Remove it, and indent with plain spaces."
                raise InvalidFile(self.file, key.line, f"This key has {name_of(odd[0])}.", fix)
            if key.value in own:
                problem = f"The key '{key.value}' is a duplicate of line {own[key.value].line}."
                raise InvalidFile(self.file, key.line, problem, "Join the two into one.")
            if key.value != "<<":
                own[key.value] = value if value.line == key.line else Node(value.value, key.line, *value[2:])
                continue
            for source in value.value if isinstance(value.value, list) else [value]:
                if not isinstance(source.value, dict):
                    raise InvalidFile(
                        self.file, key.line, "<< can only merge mappings.", "Give it an alias of one."
                    )
                merged |= {name: node for name, node in source.value.items() if name not in merged}
        return merged | own if merged else own
