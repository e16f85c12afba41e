"""What every manifest is read into."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cco_action.content.formats.document import Key, as_list

REGISTRY = ""  # the source of a package that names none
WORKSPACE = "the workspace"


class Dependency(NamedTuple):
    """A package or an index that a manifest names, with where it comes from."""

    name: str  # in the one spelling that its ecosystem compares
    source: str = REGISTRY  # or WORKSPACE, an address, a path, or another package
    key: Key = ()  # where it stands in a parsed manifest
    spelling: str = ""  # text by which its line is found from there
    line: int | None = None  # if the reader knows it
    is_direct: bool = True  # a pin or an override names no new package, but can change its source
    is_index: bool = False  # the name is the address of a place that packages are taken from


class Manifest(NamedTuple):
    """What one manifest depends on, and which packages are its own."""

    dependencies: Sequence[Dependency] = ()
    own_names: Collection[str] = ()  # a name that ends in * stands for all that start so
    members: Sequence[str] = ()  # globs for the folders of the workspace's packages


def texts(value: Any) -> list[str]:
    """The texts in a value that is one text or a list."""
    return [item for item in as_list(value) if isinstance(item, str)]


def index_at(url: str, key: Key = (), line: int | None = None) -> Dependency:
    return Dependency(address(url), key=key, spelling=url, line=line, is_index=True)


def address(url: str) -> str:
    """A URL without its revision, whose change is only a bump, and without credentials, which a report must not
    show."""
    url = re.split(r"[#?\s]", url.strip())[0].removeprefix("git+")
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url.removesuffix(".git")
    host, _, path = rest.partition("/")
    path = re.split(r"(?<=[^/])@", path)[0]
    return f"{scheme}://{host.rpartition('@')[2]}/{path}".rstrip("/").removesuffix(".git")


def local(path: str) -> str:
    """A path as a source. It starts with a dot or a slash."""
    return path if path.startswith((".", "/")) else f"./{path}"


def is_local(source: str) -> bool:
    return source.startswith((".", "/"))


def source_in(table: dict[str, Any]) -> str:
    """The source that a dependency's table gives. Poetry, uv, Pipenv and Cargo share these keys."""
    if table.get("workspace") is True:
        return WORKSPACE
    if isinstance(table.get("path"), str):
        return local(table["path"])
    for key in ("git", "url", "file"):
        if isinstance(table.get(key), str):
            return address(table[key])
    for key in ("source", "index", "registry"):
        if isinstance(table.get(key), str) and table[key].lower() not in ("pypi", "crates-io"):
            return f"the index {address(table[key])}"
    return REGISTRY
