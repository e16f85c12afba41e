"""Which files are manifests, by their paths alone. The hooks import this, so it imports no parser."""

from cco_action.model.paths import PathSet

_NAMES = {"pyproject.toml", "package.json", "go.mod", "cargo.toml", "pom.xml"}


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _NAMES


def among(paths: PathSet) -> list[str]:
    return paths.holding(_NAMES)
