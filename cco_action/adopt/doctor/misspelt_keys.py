"""Keys under .agent-os/ that are probably typos. Unknown keys there are ignored, so one silently drops a rule."""

import difflib
from collections.abc import Iterator
from typing import Any

from cco_action.adopt.doctor.tasks import Check
from cco_action.policy import names
from cco_action.policy.document import Document, Key
from cco_action.policy.model import Policy
from cco_action.policy.reader import Schema, schema


def misspelt_keys(policy: Policy) -> Iterator[Check]:
    for file, document in policy.documents.items():
        yield from _below(document, document.data, schema(names.schema_name(file)), (), set())


def _below(
    document: Document, value: Any, rule: Schema, at: tuple[Key, ...], seen: set[str]
) -> Iterator[Check]:
    if isinstance(value, list) and "items" in rule:
        for n, item in enumerate(value):
            yield from _below(document, item, rule["items"], (*at, n), seen)
    elif isinstance(value, dict):
        known = rule.get("properties", {})
        for key, inner in value.items():
            inner_rule = known.get(key) or rule.get("additionalProperties")
            if inner_rule:
                yield from _below(document, inner, inner_rule, (*at, key), seen)
            elif key not in seen:
                seen.add(key)
                for meant in difflib.get_close_matches(key[:80], known, n=1, cutoff=0.85):
                    detail = f"{document.source(*at, key)}: cco ignores the key '{key}'."
                    yield Check("warn", "key", detail, f"Did you mean '{meant}'?")
