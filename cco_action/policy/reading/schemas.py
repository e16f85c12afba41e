"""The shipped JSON schemas. They alone say which keys a file has, and of what type.

Beside the standard keywords, a `format` says how a piece of text is read:

    cco-word      in any letter case
    cco-verbatim  with the spaces around it
    cco-pattern, cco-login, cco-command, cco-mark   checked for slips of typing
    cco-agent     for keys: an agent's short name, or "*"
"""

import json
import re
import unicodedata
from functools import cache, cached_property, lru_cache
from importlib import resources
from typing import Any

from cco_action.policy import agents

Schema = dict[str, Any]

_KEYS_OF_A_FLOOR = ("version", "protected", "human_gated", "write_once", "append_only", "findings", "agents")


@cache
def schema(name: str) -> Schema:
    """A shipped schema, with its local references written out. A floor's is a part of `.cco.yaml`'s."""
    if name == "floor":
        config = schema("cco")
        return config | {"properties": {key: config["properties"][key] for key in _KEYS_OF_A_FLOOR}}
    whole = json.loads(resources.files("cco_action.policy").joinpath(f"schemas/{name}.json").read_bytes())
    inlined: Schema = _inline(whole, whole.pop("$defs", {}))
    return inlined


def _inline(part: Any, definitions: Schema) -> Any:
    if isinstance(part, list):
        return [_inline(item, definitions) for item in part]
    if not isinstance(part, dict):
        return part
    inlined = {key: _inline(value, definitions) for key, value in part.items()}
    if inlined.get("propertyNames") == {"format": "cco-agent"}:
        # The names come from the table of agents.
        inlined["properties"] = dict.fromkeys([*agents.NAMES, "*"], inlined["additionalProperties"])
        inlined["additionalProperties"] = False
    if "$ref" not in inlined:
        return inlined
    name = inlined.pop("$ref").removeprefix("#/$defs/")
    return _inline(definitions[name], definitions) | inlined


def types_of(level: Schema) -> list[str]:
    """The first is the type that the value is meant to have. With none given, a scalar is text."""
    types = level.get("type", "string")
    return [types] if isinstance(types, str) else types


class Shape:
    """What one level of a schema expects, prepared once for all the values at that level."""

    def __init__(self, level: Schema) -> None:
        self._level = level
        self.types = types_of(level)
        self.format: str = level.get("format", "")
        self.is_word = "enum" in level or self.format == "cco-word"
        self.is_closed = level.get("additionalProperties") is False  # an unknown key is an error
        self.needs_keys = "required" in level
        self.keys_are_patterns = level.get("propertyNames", {}).get("format") == "cco-pattern"
        # Only these lines are kept in a Document, which is cached.
        self.can_be_cited = (
            "object" in self.types or self.format in ("cco-pattern", "cco-login") or self.is_word
        )
        self.known = {key: Shape(inner) for key, inner in level.get("properties", {}).items()}
        self._known_by_letters: dict[str, str] = {_letters(key): key for key in self.known}

    @cached_property
    def items(self) -> "Shape":
        return Shape(self._level.get("items", {}))

    @cached_property
    def other_keys(self) -> "Shape":
        return Shape(self._level.get("additionalProperties") or {})

    def key_meant_by(self, written: str) -> str:
        if written in self.known or not self.known:
            return written
        if not self.is_closed:
            # An unknown key is ignored here, and `forbidden-files` or `forbiddenFiles` must not be.
            return self._known_by_letters.get(_letters(written), written)
        if written.lower() in self.known:
            return written.lower()
        return written


@lru_cache(maxsize=256)
def _letters(key: str) -> str:
    """A key without its case, curly quotes and separators. A leading `_` stays: it switches a key off."""
    key = unicodedata.normalize("NFKC", key[:80]).lower().strip(" \u2018\u2019\u201c\u201d")
    return key[:1] + re.sub("[-_ ]", "", key[1:])
