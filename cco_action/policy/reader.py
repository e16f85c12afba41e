"""Bytes to a Document: read each value as the schema means it, then validate."""

import difflib
import gc
import json
import math
import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from importlib import resources
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from cco_action.errors import InvalidFile
from cco_action.policy import names, slips, yaml_tree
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
_PYTHON_TYPES = {"array": list, "object": dict, "string": str}
# What _Reading sees to as it walks. Any other keyword of a schema is left to jsonschema.
_WALKED = ("properties", "additionalProperties", "items", "propertyNames")
_NOTES = ("$schema", "title", "description", "format")
_SLIPS: dict[str, Callable[[Node, bool], slips.Slip | None]] = {
    "cco-pattern": slips.in_entry,
    "cco-login": slips.in_entry,
    "cco-command": slips.in_command,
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
    was_collecting = gc.isenabled()
    gc.disable()  # a large file makes a million objects, none of them garbage
    try:
        return _read(file, yaml_tree.decode_text(file, data), schema_name or names.schema_name(file), only)
    finally:
        if was_collecting:
            gc.enable()


def _read(file: str, text: str, name: str, only: tuple[str, ...]) -> Document:
    root, rule = yaml_tree.parse(file, text), _Rule(schema(name))
    if root.value in (None, ""):
        root = Node({}, 1)
    elif isinstance(root.value, dict) and only:
        root = root._replace(value={key: node for key, node in root.value.items() if key.lower() in only})
    elif isinstance(root.value, dict) and name in _WRAPPERS:
        root = root._replace(value=_wrapped(file, root.value, _WRAPPERS[name], rule))
    elif isinstance(root.value, list) and name in ("tasks", "tool-registry"):
        root = root._replace(value={"tasks" if name == "tasks" else "tools": root})
    elif isinstance(root.value, dict) and name == "router":
        _check_routes_are_wrapped(file, root.value, rule)
    reading = _Reading(file, text)
    document = Document(file, reading.value(root, rule, ()), reading.cited)
    if name == "tasks":
        _check_unique_ids(document)
    return document


class _Rule:
    """One level of a schema, prepared once for all the values that it applies to."""

    def __init__(self, source: Schema) -> None:
        self.source = source
        self.kinds = _types(source)
        self.format: str = source.get("format", "")
        self.is_word = "enum" in source or self.format == "cco-word"
        self.is_cited = "object" in self.kinds or self.format == "cco-pattern" or self.is_word
        self.is_closed = source.get("additionalProperties") is False
        self.known: dict[str, _Rule] = {
            key: _Rule(inner) for key, inner in source.get("properties", {}).items()
        }
        self._spellings: dict[str, str] = {_squeezed(key): key for key in self.known}
        self._own = {key: value for key, value in source.items() if key not in _WALKED}
        # A task file has too many values to give each to jsonschema, so the common keywords get a first look here.
        is_simple = self._own.keys() <= {"type", "required", "minLength", "maxLength", *_NOTES}
        fitting = [
            _PYTHON_TYPES[kind] for kind in (self.kinds if source else _PYTHON_TYPES) if kind in _PYTHON_TYPES
        ]
        self._simple_types = fitting if is_simple else []
        self._required = set(source.get("required", ()))
        self._lengths = range(source.get("minLength", 0), source.get("maxLength", names.MAX_FILE_BYTES) + 1)

    @cached_property
    def items(self) -> "_Rule":
        return _Rule(self.source.get("items", {}))

    @cached_property
    def others(self) -> "_Rule":
        return _Rule(self.source.get("additionalProperties") or {})

    @cached_property
    def _validator(self) -> Draft202012Validator:
        return Draft202012Validator(self._own)

    def error(self, value: Any) -> ValidationError | None:
        kind = type(value)
        if kind in self._simple_types and (
            self._required <= value.keys() if kind is dict else kind is list or len(value) in self._lengths
        ):
            return None
        return next(self._validator.iter_errors(value), None)

    def meant(self, key: str) -> str:
        """Where an unknown key would be ignored, `forbidden-files` and `forbiddenFiles` must not be."""
        if key in self.known or not self.known:
            return key
        if self.is_closed:
            return key.lower() if key.lower() in self.known else key
        return self._spellings.get(_squeezed(key), key)


@lru_cache(maxsize=256)
def _squeezed(key: str) -> str:
    key = unicodedata.normalize("NFKC", key[:80]).lower().strip(" \u2018\u2019\u201c\u201d")
    return key[:1] + re.sub("[-_ ]", "", key[1:])


def _duplicate(file: str, key: str, node: Node) -> InvalidFile:
    return InvalidFile(file, node.line, f"The key '{key}' is a duplicate.", "Join the two into one.")


def _wrapped(file: str, keys: dict[str, Node], wrapper: str, whole: _Rule) -> dict[str, Node]:
    """Existing projects may leave the wrapper key out, or leave keys beside it."""
    rule = whole.known[wrapper]
    written = next((key for key in keys if whole.meant(key) == wrapper), wrapper)
    inner = keys.get(written, Node(None, 1))
    loose = {key: node for key, node in keys.items() if rule.meant(key) in rule.known}
    if not loose or not isinstance(inner.value, dict | None):
        return keys
    inside = inner.value or {}
    for key, node in loose.items():
        if key in inside:
            raise _duplicate(file, key, node)
    rest = {key: node for key, node in keys.items() if key not in loose}
    return rest | {written: inner._replace(value=loose | inside)}


def _check_routes_are_wrapped(file: str, keys: dict[str, Node], whole: _Rule) -> None:
    """Ignoring such routes would leave every task with no limits."""
    if any(whole.meant(key) == "workflows" and node.value for key, node in keys.items()):
        return
    for key, node in keys.items():
        if isinstance(node.value, dict) and "allowed_outputs" in node.value:
            problem = f"The route '{key[:80]}' is not under 'workflows'."
            raise InvalidFile(file, node.line, problem, "Indent the routes below a line 'workflows:'.")


class _Reading:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self.cited: dict[str, int] = {}
        self.in_list = 0
        self.expanded = 0

    def value(self, node: Node, rule: _Rule, at: tuple[Key, ...], is_lone: bool = False) -> Any:
        value: Any = node.value
        if rule.is_cited:
            self.cited[pointer(at)] = node.line
        if len(at) > yaml_tree.MAX_DEPTH:
            raise InvalidFile(self.file, node.line, "Aliases nest deeper than 50.", "Flatten them.")
        if isinstance(value, dict):
            value = self._mapping(value, rule, at)
        elif isinstance(value, list) or (value and "array" in rule.kinds):
            value = self._list(node, rule.items, at)
        elif value is None or (not value and rule.kinds[0] != "string"):
            return None
        else:
            value = self._scalar(node, value, rule, is_lone)
        if error := rule.error(value):
            problem, fix = _explain(at, error)
            if odd := yaml_tree.INVISIBLE.search(yaml_tree.line_text(self.text, node.line)):
                fix += f" The line has {yaml_tree.name_of(odd[0])}; type it again."
            raise InvalidFile(self.file, node.line, problem, fix)
        return value

    def _list(self, node: Node, rule: _Rule, at: tuple[Key, ...]) -> list[Any]:
        self.in_list = 0
        values: list[Any] = []
        for item in node.value if isinstance(node.value, list) else [node]:
            value = self.value(item, rule, (*at, len(values)), item is node)
            if value is not None:
                values.append(value)
        return values

    def _mapping(self, nodes: dict[str, Node], rule: _Rule, at: tuple[Key, ...]) -> dict[str, Any]:
        values, seen = {}, set()
        self.in_list = 0
        for written, node in nodes.items():
            key = written if written in rule.known else rule.meant(written)
            if key in seen:
                raise _duplicate(self.file, written, node)
            seen.add(key)
            known = rule.known.get(key)
            if not known and rule.is_closed:
                fix = _suggestion(key, list(rule.known))
                raise InvalidFile(self.file, node.line, f"Unknown key '{key[:80]}'.", fix)
            if "propertyNames" in rule.source:
                self._check_entry(Node(key, node.line, is_quoted=True), "cco-pattern", False)
                self.cited[pointer((*at, key))] = node.line
            value = self.value(node, known or rule.others, (*at, key))
            if value is None and not known and "object" in rule.others.kinds:
                # A named thing with no settings still exists.
                value = self.value(Node({}, node.line), rule.others, (*at, key))
            if value is not None:
                values[key] = value
        return values

    def _scalar(self, node: Node, text: str, rule: _Rule, is_lone: bool) -> Any:
        kinds, word = rule.kinds, text.strip()
        if rule.format in _SLIPS:
            self._check_entry(node, rule.format, is_lone)
        if "boolean" in kinds:
            return _BOOLEANS.get(word.lower(), text)
        if "integer" in kinds or "number" in kinds:
            try:
                number = float(word)
            except ValueError:
                return text
            return (int(number) if number.is_integer() else number) if math.isfinite(number) else text
        if rule.format == "cco-verbatim":
            return text
        return word.lower() if rule.is_word else word

    def _check_entry(self, node: Node, kind: str, is_lone: bool) -> None:
        text = str(node.value).strip()
        try:
            if kind == "cco-pattern":
                self._count(alternatives(text), node.line)
            slip = _SLIPS[kind](node, is_lone)
        except BadPattern as error:
            slip = slips.Slip(str(error), error.fix)
        if slip:
            problem = f"The {kind.removeprefix('cco-')} '{text[:80]}' {slip.problem}."
            raise InvalidFile(self.file, node.line, problem, slip.fix)

    def _count(self, bodies: list[str], line: int) -> None:
        weight = len(bodies) + len("".join(bodies)) // 64
        self.in_list += weight
        if len(bodies) > 1:  # marks that stay as text were read again for each choice
            self.expanded += weight + sum(map("".join(bodies).count, "{,}"))
        if self.in_list > MAX_PATTERNS or self.expanded > MAX_PATTERNS:
            problem = f"With braces expanded, there are more than {MAX_PATTERNS:,} patterns."
            raise InvalidFile(self.file, line, problem, "Name folders, or use *, in place of single files.")


def _types(rule: Schema) -> list[str]:
    kinds = rule.get("type", ["string"])
    return [kinds] if isinstance(kinds, str) else kinds


def _suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word[:80].lower(), known, n=1)
    return f"Correct it; did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


def _explain(keys: tuple[Key, ...], error: ValidationError) -> tuple[str, str]:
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
    return problem, fix


def _check_unique_ids(tasks: Document) -> None:
    """Branch names are read without case, so ids that differ only in case could not be told apart."""
    seen: dict[str, int] = {}
    for n, task in enumerate(tasks.get("tasks", default=())):
        first = seen.setdefault(task["id"].lower(), n)
        if first != n:
            problem = f"The task id '{task['id']}' is a duplicate of line {tasks.line('tasks', first)}."
            raise InvalidFile(tasks.file, tasks.line("tasks", n), problem, "Give each task its own id.")
