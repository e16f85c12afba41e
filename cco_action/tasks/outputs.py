"""A task's declared outputs: files, folders or globs."""

from collections.abc import Sequence
from pathlib import Path

_EMPTY_BY_NATURE = ("__init__.py", "py.typed", ".gitkeep", ".keep", ".nojekyll")


def files_of(root: Path, output: str) -> list[str]:
    """The files that an output stands for now, inside the work tree."""
    name = output.lstrip("/")
    if not name or ".." in name.split("/"):
        return []
    try:
        found = [root / name] if (root / name).exists() else list(root.glob(name))
    except (ValueError, OSError):
        return []
    files = (file for path in found for file in (path.rglob("*") if path.is_dir() else [path]))
    return sorted(
        {
            file.relative_to(root).as_posix()
            for file in files
            if file.is_file() and file.resolve().is_relative_to(root)
        }
    )


def with_content(root: Path, output: str) -> list[str]:
    return [
        name
        for name in files_of(root, output)
        if (root / name).stat().st_size or Path(name).name in _EMPTY_BY_NATURE
    ]


def missing(root: Path, outputs: Sequence[str]) -> list[str]:
    return [output for output in outputs if not with_content(root, output)]
