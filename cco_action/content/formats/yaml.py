"""YAML. Tags are never acted on, and a key is always text, so `on:` stays "on"."""

import re
from typing import Any

import yaml

from cco_action.content.formats.document import Document, Key, Lines, Unreadable

_EVENTS = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "~": None, "": None}


def read(text: str) -> Document:
    """Of several documents in one file, the last: GitLab puts a header before the settings."""
    try:
        _check_limits(text)
        roots = list(yaml.compose_all(text, Loader=_EVENTS))
    except (yaml.YAMLError, UnicodeError) as error:
        raise Unreadable("it is not valid YAML") from error
    lines = Lines()
    data = _value(roots[-1], (), lines) if roots else None
    return Document(data, lines.by_key, text)


def _check_limits(text: str) -> None:
    """Before composing, which recurses in C and would crash on deep nesting."""
    limits = Lines()
    depth = 0
    for event in yaml.parse(text, Loader=_EVENTS):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        limits.count(depth)


def _value(node: yaml.Node, key: Key, lines: Lines) -> Any:
    lines.note(key, node.start_mark.line + 1)
    if isinstance(node, yaml.MappingNode):
        return _table(node, key, lines, merges=0)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, (*key, index), lines) for index, item in enumerate(node.value)]
    if getattr(node, "style", None):  # quoted, or a block
        return node.value
    if re.fullmatch(r"-?\d{1,15}", node.value):
        return int(node.value)
    return _WORDS.get(node.value.lower(), node.value)  # 3.10 stays text, since it may be a version


def _table(node: yaml.Node, key: Key, lines: Lines, merges: int) -> dict[str, Any]:
    lines.count(len(key) + merges)
    table: dict[str, Any] = {}
    if not isinstance(node, yaml.MappingNode):
        return table
    for name, value in node.value:
        if name.value == "<<":
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                table = _table(source, key, lines, merges + 1) | table
        elif isinstance(name, yaml.ScalarNode):
            lines.note((*key, name.value), name.start_mark.line + 1)
            table[name.value] = _value(value, (*key, name.value), lines)
    return table
