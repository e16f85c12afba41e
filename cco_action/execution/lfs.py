"""The content of git-lfs files, from what the user's repository has. git-lfs itself is never started."""

import hashlib
import re
import shutil
from pathlib import Path

from cco_action.git.clone import PrivateClone
from cco_action.git.repo import Repo

MAX_POINTER_BYTES = 1024
_CHUNK_BYTES = 1024 * 1024


def store_of(repo: Repo) -> Path:
    return Path(repo.common_dir, repo.setting("lfs.storage") or "lfs", "objects")


def fill(clone: PrivateClone, store: Path) -> list[str]:
    """Put its content in place of each pointer, and return those paths. One that the user never fetched stays."""
    filled = []
    for path in clone.lfs_files():
        file = clone.work_tree / path
        if file.is_symlink() or not file.is_file() or file.stat().st_size > MAX_POINTER_BYTES:
            continue
        oid = _named_by(file.read_bytes())
        if oid and (content := store / oid[:2] / oid[2:4] / oid).is_file():
            shutil.copyfile(content, file)
            filled.append(path)
    return filled


def is_content_of(pointer: bytes, file: Path) -> bool:
    oid = _named_by(pointer)
    if not oid:
        return False
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest() == oid


def _named_by(pointer: bytes) -> str | None:
    found = re.search(rb"^oid sha256:([0-9a-f]{64})\r?$", pointer[:MAX_POINTER_BYTES], re.MULTILINE)
    return found[1].decode() if found and pointer.startswith(b"version ") else None
