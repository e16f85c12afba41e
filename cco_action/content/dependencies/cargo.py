"""Reads the dependencies in Cargo.toml."""

from typing import Any

from cco_action.content.dependencies.model import Dependency, Manifest, source_in, texts
from cco_action.content.dependencies.places import values_at
from cco_action.content.formats.document import Key, ParsedFile, as_table

_GROUPS = [
    f"{table} {group} *"
    for table in ("", "workspace", "target *")
    for group in ("dependencies", "dev-dependencies", "build-dependencies")
]
_OVERRIDES = ("patch * *", "replace *")


def read(document: ParsedFile) -> Manifest:
    dependencies = [_crate(key, value) for key, value in values_at(document, *_GROUPS)]
    for key, value in values_at(document, *_OVERRIDES):
        dependencies.append(_crate(key, value)._replace(is_direct=False))
    members = texts(document.get("workspace", "members"))
    return Manifest(dependencies, texts(document.get("package", "name")), members)


def _crate(key: Key, value: Any) -> Dependency:
    """One dependency. With `package`, the key is only the name that the code uses."""
    table = as_table(value)
    name = str(table.get("package", key[-1])).partition(":")[0]
    return Dependency(name, source_in(table), key)
