"""Writes that a crash cannot leave half done."""

import contextlib
import os
from collections.abc import Iterator
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str], mode: int | None = None) -> Iterator[BinaryIO]:
    """What is written replaces `path` in one step. A symlink there is replaced, never followed."""
    folder = os.path.dirname(path) or "."
    os.makedirs(folder, exist_ok=True)
    scratch = os.path.join(folder, f".cco-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            if mode is not None:
                os.chmod(scratch, mode)
            yield file
        os.replace(scratch, path)
    finally:
        with contextlib.suppress(FileNotFoundError):  # after a success it has been renamed
            os.unlink(scratch)


def write_atomic(path: str | os.PathLike[str], data: bytes, mode: int | None = None) -> None:
    with replacing(path, mode) as file:
        file.write(data)
