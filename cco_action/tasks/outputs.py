"""A task's declared outputs: files, folders or globs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

_MAY_BE_EMPTY = ("__init__.py", "py.typed", ".gitkeep", ".keep", ".nojekyll")


def files_of(root: Path, output: str) -> list[str]:
    """The files that an output stands for now, inside the work tree."""
    found = set()
    for path in _paths_below(_matches(root, output)):
        if path.is_file() and path.resolve().is_relative_to(root):
            found.add(path.relative_to(root).as_posix())
    return sorted(found)


def files_with_content(root: Path, output: str) -> list[str]:
    return [name for name in files_of(root, output) if _has_content(root / name)]


def missing(root: Path, outputs: Sequence[str]) -> list[str]:
    return [output for output in outputs if not files_with_content(root, output)]


def is_changed(root: Path, output: str, changed: Sequence[str]) -> bool:
    """Whether one of the paths is a file of the output, was one in its folder, or is the submodule that holds it."""
    name = os.path.normpath(output.lstrip("/"))
    files = set(files_of(root, output))
    return any(
        path in files or path.startswith(f"{name}/") or name.startswith(f"{path}/") for path in changed
    )


def _matches(root: Path, output: str) -> list[Path]:
    name = output.lstrip("/")
    if not name or ".." in name.split("/"):
        return []
    try:
        # A name such as app/[id].tsx means the file of that name, if there is one.
        if (root / name).exists():
            return [root / name]
        return list(root.glob(name))
    except (ValueError, OSError):
        return []


def _paths_below(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from path.rglob("*")
        else:
            yield path


def _has_content(file: Path) -> bool:
    return file.stat().st_size > 0 or file.name in _MAY_BE_EMPTY
