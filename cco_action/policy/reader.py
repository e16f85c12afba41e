"""Bytes to a Document: read each value as the schema means it, then validate."""

import difflib
import json
import math
from functools import cache
from importlib import resources
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from cco_action.errors import InvalidFile
from cco_action.policy import names, yaml_tree
from cco_action.policy.document import Document, Key, pointer
from cco_action.policy.glob import BadPattern, alternatives
from cco_action.policy.yaml_tree import Node

MAX_PATTERNS = 50_000
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_WORDS = {
    "array": "a list",
    "object": "a mapping of keys to values",
    "string": "one piece of text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
}
_WRAPPERS = {
    "write-policy": "write_policy",
    "dispatch-policy": "dispatch_policy",
    "effect-policy": "effect_policy",
    "read-policy": "read_policy",
}

Schema = dict[str, Any]


@cache
def schema(name: str) -> Schema:
    """A shipped schema, with its local references written out."""
    whole = json.loads(resources.files(__package__).joinpath(f"schemas/{name}.json").read_bytes())

    def inline(part: Any) -> Any:
        if isinstance(part, list):
            return [inline(item) for item in part]
        if not isinstance(part, dict):
            return part
        base = inline(whole["$defs"][part["$ref"].rpartition("/")[2]]) if "$ref" in part else {}
        return base | {key: inline(value) for key, value in part.items() if key not in ("$ref", "$defs")}

    inlined: Schema = inline(whole)
    return inlined


def read_document(file: str, data: bytes, schema_name: str = "", only: tuple[str, ...] = ()) -> Document:
    """Raises InvalidFile. `only` keeps just those top-level keys."""
    name = schema_name or names.schema_name(file)
    root = yaml_tree.parse(file, yaml_tree.decode_text(file, data))
    if isinstance(root.value, dict) and only:
        root = root._replace(value={key: node for key, node in root.value.items() if key in only})
    elif isinstance(root.value, dict) and name in _WRAPPERS:
        root = root._replace(value=_wrapped(root.value, _WRAPPERS[name], schema(name)))
    elif isinstance(root.value, list) and name in ("tasks", "tool-registry"):
        root = root._replace(value={"tasks" if name == "tasks" else "tools": root})
    reading = _Reading(file)
    values = reading.value(root, schema(name), ())
    values = {} if values is None else values
    for error in Draft202012Validator(schema(name)).iter_errors(values):
        raise _explain(Document(file, values, reading.lines), error)
    if name == "tasks":
        _check_unique_ids(Document(file, values, reading.lines))
    return Document(file, values, reading.cited)


def _wrapped(keys: dict[str, Node], wrapper: str, whole: Schema) -> dict[str, Node]:
    """Existing projects may leave the wrapper key out, or leave keys beside it."""
    inner = keys.get(wrapper, Node(None, 1))
    known = whole["properties"][wrapper]["properties"]
    loose = {key: node for key, node in keys.items() if key in known}
    if not loose or not isinstance(inner.value, dict | None):
        return keys
    rest = {key: node for key, node in keys.items() if key not in known}
    return rest | {wrapper: inner._replace(value=loose | (inner.value or {}))}


class _Reading:
    def __init__(self, file: str) -> None:
        self.file = file
        self.lines: dict[str, int] = {}
        self.cited: dict[str, int] = {}
        self.patterns = 0

    def value(self, node: Node, rule: Schema, at: tuple[Key, ...]) -> Any:
        kinds = _types(rule)
        self.lines[pointer(at)] = node.line
        if "object" in kinds or rule.get("format") or "enum" in rule:
            self.cited[pointer(at)] = node.line
        if len(at) > yaml_tree.MAX_DEPTH:
            raise InvalidFile(self.file, node.line, "Aliases nest deeper than 50.", "Flatten them.")
        if isinstance(node.value, dict):
            return self._mapping(node.value, rule, at)
        if isinstance(node.value, list) or (node.value and "array" in kinds):
            items = node.value if isinstance(node.value, list) else [node]
            present = (item for item in items if item.value is not None)
            return [self.value(item, rule.get("items", {}), (*at, n)) for n, item in enumerate(present)]
        if node.value is None or (not node.value and "string" not in kinds[:1]):
            return None
        return self._scalar(node.value, rule, node.line)

    def _mapping(self, nodes: dict[str, Node], rule: Schema, at: tuple[Key, ...]) -> dict[str, Any]:
        known, others = rule.get("properties", {}), rule.get("additionalProperties", {})
        values = {}
        for key, node in nodes.items():
            if key not in known and key.lower() in known:
                if key.lower() in nodes:
                    raise InvalidFile(
                        self.file, node.line, f"The key '{key}' is a duplicate.", "Join the two into one."
                    )
                key = key.lower()
            if key not in known and others is False:
                raise InvalidFile(
                    self.file, node.line, f"Unknown key '{key[:80]}'.", _suggestion(key, list(known))
                )
            if rule.get("propertyNames", {}).get("format") == "cco-pattern":
                self._check_pattern(key, node.line)
            inner = known.get(key, others)
            value = self.value(node, inner, (*at, key))
            if value is None and key not in known and "object" in _types(inner):
                value = {}  # a named thing with no settings still exists
            if value is not None:
                values[key] = value
        return values

    def _scalar(self, text: str, rule: Schema, line: int) -> Any:
        kinds, word = _types(rule), text.strip()
        if rule.get("format") == "cco-pattern":
            self._check_pattern(word, line)
        if "boolean" in kinds:
            return _BOOLEANS.get(word.lower(), text)
        if "integer" in kinds or "number" in kinds:
            try:
                number = float(word)
            except ValueError:
                return text
            return (int(number) if number.is_integer() else number) if math.isfinite(number) else text
        if rule.get("format") == "cco-verbatim":
            return text
        return word.lower() if "enum" in rule or rule.get("format") == "cco-word" else word

    def _check_pattern(self, text: str, line: int) -> None:
        try:
            self.patterns += sum(1 + len(body) // 64 for body in alternatives(text))
        except BadPattern as error:
            raise InvalidFile(self.file, line, f"The pattern '{text[:80]}' {error}.", error.fix) from None
        if self.patterns > MAX_PATTERNS:
            problem = f"With braces expanded, the file has more than {MAX_PATTERNS:,} patterns."
            raise InvalidFile(self.file, line, problem, "Name folders, or use *, in place of single files.")


def _types(rule: Schema) -> list[str]:
    kinds = rule.get("type", ["string"])
    return [kinds] if isinstance(kinds, str) else kinds


def _suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word[:80].lower(), known, n=1)
    return f"Correct it; did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


def _explain(document: Document, error: ValidationError) -> InvalidFile:
    keys = tuple(error.absolute_path)
    name = "'" + ".".join(key for key in keys if isinstance(key, str)) + "'" if keys else "The file"
    name = f"Each item of {name}" if keys and isinstance(keys[-1], int) else name
    rule: Any = error.schema
    if error.validator == "type":
        wanted = _TYPE_WORDS[_types(rule)[0]]
        problem, fix = f"{name} must be {wanted}.", f"Write {wanted} there."
        if isinstance(error.instance, dict) and "string" in _types(rule):
            fix += " Text that holds ': ' or starts with '{' needs quotes."
    elif error.validator == "enum":
        problem = f"{name} cannot be '{str(error.instance)[:80]}'."
        fix = _suggestion(str(error.instance), [str(word) for word in rule["enum"] if word is not None])
    else:
        problem, fix = f"{name}: {error.message[-200:]}.", rule.get("description", "Correct the value.")
    return InvalidFile(document.file, document.line(*keys), problem, fix)


def _check_unique_ids(tasks: Document) -> None:
    """Branch names are read without case, so ids that differ only in case could not be told apart."""
    seen: dict[str, int] = {}
    for n, task in enumerate(tasks.get("tasks", default=())):
        first = seen.setdefault(task["id"].lower(), n)
        if first != n:
            problem = f"The task id '{task['id']}' is a duplicate of line {tasks.line('tasks', first)}."
            raise InvalidFile(tasks.file, tasks.line("tasks", n), problem, "Give each task its own id.")
