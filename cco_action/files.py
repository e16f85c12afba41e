"""Writes that a crash cannot leave half done."""

import contextlib
import os


def write_atomic(path: str | os.PathLike[str], data: bytes, mode: int | None = None) -> None:
    """Replace `path` in one step. A symlink there is replaced, never followed."""
    folder = os.path.dirname(path) or "."
    os.makedirs(folder, exist_ok=True)
    scratch = os.path.join(folder, f".cco-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(scratch, mode)
        os.replace(scratch, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(scratch)
