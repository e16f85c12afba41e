"""Keys under .agent-os/ that are probably typos. Unknown keys there are ignored, so one silently drops a rule."""

import difflib
from collections.abc import Iterator
from typing import Any

from cco_action.adopt.doctor.check import Check, warning
from cco_action.policy import names
from cco_action.policy.document import Document, Key
from cco_action.policy.model import Policy
from cco_action.policy.reader import Schema, schema

_MAX_KEY_COMPARED = 80
_MIN_SIMILARITY = 0.85

Location = tuple[Key, ...]


def misspelt_keys(policy: Policy) -> Iterator[Check]:
    for file, document in policy.documents.items():
        yield from _in_document(document, schema(names.schema_name(file)))


def _in_document(document: Document, rules: Schema) -> Iterator[Check]:
    seen = set()  # a key that every task repeats is reported once
    for location, known_keys in _unknown_keys(document.data, rules, ()):
        key = str(location[-1])
        if key in seen:
            continue
        seen.add(key)
        for meant in difflib.get_close_matches(
            key[:_MAX_KEY_COMPARED], known_keys, n=1, cutoff=_MIN_SIMILARITY
        ):
            detail = f"{document.source(*location)}: cco ignores the key '{key}'."
            yield warning("key", detail, f"Did you mean '{meant}'?")


def _unknown_keys(value: Any, rules: Schema, location: Location) -> Iterator[tuple[Location, list[str]]]:
    """Where each key stands that the schema does not know, and the keys that it knows there."""
    if isinstance(value, list) and "items" in rules:
        for index, item in enumerate(value):
            yield from _unknown_keys(item, rules["items"], (*location, index))
    elif isinstance(value, dict):
        known = rules.get("properties", {})
        for key, inner in value.items():
            inner_rules = known.get(key) or rules.get("additionalProperties")
            if inner_rules:
                yield from _unknown_keys(inner, inner_rules, (*location, key))
            else:
                yield (*location, key), list(known)
