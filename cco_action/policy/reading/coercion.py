"""Turn a tree of strings into the JSON values that a schema expects.

A value that cannot be turned stays as it is, for validation to refuse.
"""

import math
from typing import Any

from cco_action.errors import InvalidFile
from cco_action.policy.document import Keys, pointer
from cco_action.policy.reading.entries import EntryChecker
from cco_action.policy.reading.schemas import Shape
from cco_action.policy.yaml_tree import MAX_DEPTH, Node
from cco_action.policy.yaml_tree.characters import (
    invisible_in,
    plain_command,
    plain_word,
    without_stray_marks,
)

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CLEANERS = {
    "cco-pattern": without_stray_marks,
    "cco-login": without_stray_marks,
    "cco-mark": without_stray_marks,
    "cco-command": plain_command,
}
_KEYS_OF_NAMES = frozenset(
    (
        "id",
        "type",
        "status",
        "eval_profile",
        "human_gate",
        "active_spec",
        "routes",
        "ssh",
        "command_allowlist",
    )
)


def duplicate_key(file: str, key: str, node: Node) -> InvalidFile:
    return InvalidFile(file, node.line, f"The key '{key}' is a duplicate.", "Join the two into one.")


class Coercion:
    """Gives one file's values their types, and notes their lines."""

    def __init__(self, file: str) -> None:
        self.lines: dict[Keys, int] = {}  # of every value, for errors
        self.cited_lines: dict[str, int] = {}  # of those that a finding can cite, by pointer
        self._file = file
        self._entries = EntryChecker(file)

    def value(self, node: Node, shape: Shape, at: Keys, is_lone: bool = False) -> Any:
        """None for an empty value. A lone value stands where a list belongs."""
        if len(at) > MAX_DEPTH:
            raise InvalidFile(
                self._file, node.line, f"Aliases nest deeper than {MAX_DEPTH}.", "Flatten them."
            )
        self.lines[at] = node.line
        if shape.can_be_cited:
            self.cited_lines[pointer(at)] = node.line
        if node.value is None:
            return None
        if isinstance(node.value, dict):
            return self._mapping(node.value, shape, at)
        if node.value == "" and shape.types[0] != "string":
            return None
        if isinstance(node.value, list) or "array" in shape.types:
            return self._list(node, shape.items, at)
        is_name = shape.is_word or _holds_a_name(at)
        if is_name or shape.format:
            self._check_start(node)
        text = node.value
        if shape.format in _CLEANERS:
            text = _CLEANERS[shape.format](text)
        self._entries.check(node._replace(value=text), shape.format, is_lone)
        if is_name:
            text = plain_word(text)
        return _scalar(text, shape)

    def _check_start(self, node: Node) -> None:
        """After an invisible character, YAML takes a quote or a bracket for part of the text."""
        text = str(node.value)
        invisible = invisible_in(text[:1])
        if invisible and not node.is_quoted and plain_word(text).startswith(("'", '"', "[", "{", "#")):
            fix = "Remove it, or type a plain space in its place."
            raise InvalidFile(self._file, node.line, f"This value starts with {invisible}.", fix)

    def _list(self, node: Node, item_shape: Shape, at: Keys) -> list[Any]:
        self._entries.start_list()
        values: list[Any] = []
        for item in node.as_list():
            value = self.value(item, item_shape, (*at, len(values)), is_lone=item is node)
            if value is not None:
                values.append(value)
        return values

    def _mapping(self, nodes: dict[str, Node], shape: Shape, at: Keys) -> dict[str, Any]:
        self._entries.start_list()
        values = {}
        seen = set()
        for written, node in nodes.items():
            key = shape.key_meant_by(without_stray_marks(written))
            if key in seen:
                raise duplicate_key(self._file, written, node)
            seen.add(key)
            if shape.keys_are_patterns:
                self._entries.check(Node(key, node.line, style='"'), "cco-pattern", is_lone=False)
                self.cited_lines[pointer((*at, key))] = node.line
            value = self.value(node, shape.known.get(key, shape.other_keys), (*at, key))
            if value is not None:
                values[key] = value
            elif key in shape.known and shape.known[key].needs_keys:
                values[key] = {}  # so that validation says which
            elif key not in shape.known and shape.is_closed:
                values[key] = None  # a misspelt key is an error even when it is empty
            elif key not in shape.known and "object" in shape.other_keys.types:
                values[key] = {}  # a route or profile with no settings still exists
        return values


def _holds_a_name(at: Keys) -> bool:
    """A name is compared with another, so a character that nobody sees would make it match nothing."""
    return not _KEYS_OF_NAMES.isdisjoint(at[-2:])


def _scalar(text: str, shape: Shape) -> Any:
    word = text.strip()
    if "boolean" in shape.types:
        return _BOOLEANS.get(word.lower(), text)
    if "integer" in shape.types or "number" in shape.types:
        return _number(text)
    if shape.format == "cco-verbatim":
        return text
    if shape.is_word:
        return word.lower()
    return word


def _number(text: str) -> int | float | str:
    try:
        number = float(text.strip())
    except ValueError:
        return text
    if not math.isfinite(number):
        return text
    if number.is_integer():
        return int(number)
    return number
