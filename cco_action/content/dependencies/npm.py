"""Reads the dependencies in package.json."""

import re
from collections.abc import Iterator

from cco_action.content.dependencies.model import (
    REGISTRY,
    WORKSPACE,
    Dependency,
    Manifest,
    address,
    local,
    texts,
)
from cco_action.content.dependencies.places import every_table, values_at
from cco_action.content.formats.document import ParsedFile

_GROUPS = ("dependencies *", "devDependencies *", "peerDependencies *", "optionalDependencies *")
_OVERRIDES = ("overrides", "resolutions", "pnpm overrides")


def read(document: ParsedFile) -> Manifest:
    dependencies = [
        Dependency(str(key[-1]), _source(str(key[-1]), str(version)), key)
        for key, version in values_at(document, *_GROUPS)
    ]
    members = texts(document.get("workspaces")) + texts(document.get("workspaces", "packages"))
    return Manifest([*dependencies, *_overrides(document)], texts(document.get("name")), members)


def _overrides(document: ParsedFile) -> Iterator[Dependency]:
    for top, overrides in values_at(document, *_OVERRIDES):
        for key, table in every_table(overrides, top):
            for name, version in table.items():
                if isinstance(version, str):
                    yield Dependency(name, _source(name, version), (*key, name), is_direct=False)


def _source(name: str, version: str) -> str:
    protocol, _, rest = version.partition(":")
    if protocol == "workspace":
        return WORKSPACE
    # pnpm keeps the version elsewhere, and yarn patches the same package.
    if protocol in ("catalog", "patch"):
        return REGISTRY
    if protocol in ("file", "link", "portal"):
        return local(rest)
    if protocol in ("npm", "jsr"):
        package = re.split(r"(?<=.)@", rest)[0]
        if package == name or not re.match(r"@|[a-z]", package):
            return REGISTRY
        return f"the package {package}"
    if rest or "/" in version:
        return address(version.removeprefix("github:"))
    return REGISTRY
