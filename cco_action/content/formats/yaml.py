"""YAML. Tags are never acted on, and a key is always text, so `on:` stays "on"."""

import re
from typing import Any

from cco_action.content.formats.document import Key, LineCollector, ParsedFile, Unreadable
from cco_action.errors import InvalidFile
from cco_action.policy import yaml_tree

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "~": None, "": None}


def read(text: str) -> ParsedFile:
    """Reads a file. Of several documents it takes the last, since GitLab puts a header before the settings."""
    documents = read_all(text)
    return documents[-1] if documents else ParsedFile(None, {}, text)


def read_all(text: str) -> list[ParsedFile]:
    try:
        roots = yaml_tree.parse_leniently(text)
    except InvalidFile as error:
        raise Unreadable(f"it cannot be read as YAML at line {error.line}") from error
    documents = []
    for root in roots:
        lines = LineCollector()
        documents.append(ParsedFile(_value(root, (), lines), lines.by_key, text))
    return documents


def _value(node: yaml_tree.Node, key: Key, lines: LineCollector) -> Any:
    lines.note(key, node.line)
    if isinstance(node.value, dict):
        return {name: _value(child, (*key, name), lines) for name, child in node.value.items()}
    if isinstance(node.value, list):
        return [_value(item, (*key, index), lines) for index, item in enumerate(node.value)]
    if node.value is None or node.style:
        return node.value
    if re.fullmatch(r"-?\d{1,15}", node.value):
        return int(node.value)
    return _WORDS.get(node.value.lower(), node.value)  # 3.10 stays text, since it may be a version
