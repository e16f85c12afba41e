"""Bytes to a Document: parse, coerce the values, then validate once.

This imports PyYAML and jsonschema, which are slow to load. The hooks import it only for a file that
is not in their cache.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from cco_action.errors import InvalidFile
from cco_action.policy import names, yaml_tree
from cco_action.policy.document import Document
from cco_action.policy.reading.coercion import Coercion
from cco_action.policy.reading.layouts import in_standard_layout
from cco_action.policy.reading.pasted import pasted_cause
from cco_action.policy.reading.schemas import Schema, Shape, schema
from cco_action.policy.reading.validation import Mistake, first_mistake
from cco_action.policy.yaml_tree import Node
from cco_action.policy.yaml_tree.characters import invisible_in, line_text, with_syntax_uncovered

__all__ = ["Schema", "read_document", "schema"]


def read_document(file: str, data: bytes, schema_name: str = "", only: tuple[str, ...] = ()) -> Document:
    """Raises InvalidFile. `only` keeps just those top-level keys."""
    schema_name = schema_name or names.schema_name(file)
    text = yaml_tree.decode_text(file, data)
    read = partial(_read_text, file, schema_name, only)
    try:
        return read(text)
    except InvalidFile as error:
        for wide_space in (" ", ""):  # in indentation, it was typed either for a space or by mistake
            uncovered = with_syntax_uncovered(text, wide_space)
            if uncovered != text:
                with suppress(InvalidFile):
                    return read(uncovered)
        raise pasted_cause(error, text, read) or error from None


def _read_text(file: str, schema_name: str, only: tuple[str, ...], text: str) -> Document:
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
    if "version" not in keys:
        kept["version"] = Node("2", root.line)  # so that no key is too new
    return Node(kept, root.line)


def _invalid(file: str, text: str, mistake: Mistake) -> InvalidFile:
    fix = mistake.fix
    if invisible := invisible_in(line_text(text, mistake.line)):
        fix += f" The line has {invisible}; type it again."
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
