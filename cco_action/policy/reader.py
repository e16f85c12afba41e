"""Bytes to a Document: parse, coerce the values, then validate once.

This imports PyYAML and jsonschema, which are slow to load. The hooks import it only for a file that
is not in their cache.
"""

import gc
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from cco_action.errors import InvalidFile
from cco_action.policy import names, yaml_tree
from cco_action.policy.document import Document, Keys
from cco_action.policy.reading.coercion import Coercion
from cco_action.policy.reading.layouts import in_standard_layout
from cco_action.policy.reading.schemas import Schema, Shape, schema
from cco_action.policy.reading.validation import Mistake, first_mistake
from cco_action.policy.yaml_tree import Node
from cco_action.policy.yaml_tree.characters import hidden_line_break_fix, line_text, pasted_character_fix

__all__ = ["Schema", "read_document", "schema"]


def read_document(file: str, data: bytes, schema_name: str = "", only: tuple[str, ...] = ()) -> Document:
    """Raises InvalidFile. `only` keeps just those top-level keys."""
    schema_name = schema_name or names.schema_name(file)
    text = yaml_tree.policy_text(file, data)
    try:
        return _read_text(file, text, schema_name, only)
    except InvalidFile as error:
        if fix := hidden_line_break_fix(text):
            raise InvalidFile(file, error.line, error.problem, f"{fix} {error.fix}") from None
        raise


def _read_text(file: str, text: str, schema_name: str, only: tuple[str, ...]) -> Document:
    shape = Shape(schema(schema_name))
    coercion = Coercion(file)
    with _garbage_collector_paused():
        root = yaml_tree.parse(file, text)
        if only:
            root = _with_only(only, root)
        values = coercion.value(in_standard_layout(file, root, schema_name, shape), shape, ())
    if mistake := first_mistake(values, schema(schema_name), coercion.lines):
        raise _invalid(file, text, mistake)
    document = Document(file, values, coercion.cited_lines)
    if schema_name == "tasks":
        _check_unique_ids(document)
    if schema_name == "cco":
        _check_areas(document, coercion.lines)
    return document


@contextmanager
def _garbage_collector_paused() -> Iterator[None]:
    """A large file makes a million objects, none of them garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _with_only(keys: tuple[str, ...], root: Node) -> Node:
    if not isinstance(root.value, dict):
        return root
    kept = {key: node for key, node in root.value.items() if key.lower() in keys}
    return Node(kept, root.line)


def _invalid(file: str, text: str, mistake: Mistake) -> InvalidFile:
    fix = mistake.fix
    if pasted := pasted_character_fix(line_text(text, mistake.line)):
        fix += f" {pasted}"
    return InvalidFile(file, mistake.line, mistake.problem, fix)


def _check_unique_ids(tasks: Document) -> None:
    """Branch names are read without case, so ids that differ only in case could not be told apart."""
    first_lines: dict[str, int] = {}
    for position, task in enumerate(tasks.get("tasks", default=())):
        task_id, line = task["id"].lower(), tasks.line("tasks", position)
        if task_id in first_lines:
            problem = f"The task id '{task['id']}' is a duplicate of line {first_lines[task_id]}."
            raise InvalidFile(tasks.file, line, problem, "Give each task its own id.")
        first_lines[task_id] = line


def _check_areas(config: Document, lines: Mapping[Keys, int]) -> None:
    for pattern, settings in config.get("areas", default={}).items():
        if pattern.startswith("!"):
            problem = f"The area '{pattern[:80]}' starts with !, which has no meaning there."
            fix = "Remove the !, and give that area its own settings below the wider one. The last match decides."
            raise InvalidFile(config.file, config.line("areas", pattern), problem, fix)
        for position, name in enumerate(settings.get("approvers", ())):
            if not re.fullmatch(r"[^!/,\s][^/,\s]*", name):
                problem = f"The approver '{name[:80]}' is neither a login nor a name from approvers.ssh."
                line = lines["areas", pattern, "approvers", position]
                raise InvalidFile(
                    config.file, line, problem, "List each person. cco does not read a forge's teams."
                )
