"""Copies of files, packed into one file. For many small files that costs far less than a copy each."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from cco_action.files import replacing
from cco_action.runner.workspace.in_place.inventory import (
    MODE,
    MTIME,
    SIZE,
    Stat,
    has_content,
    is_file,
    is_link,
)

_CHUNK_BYTES = 1024 * 1024

Fingerprint = tuple[int, str]  # a mode, and a hash of the content


def read_from_disk(path: str, info: Stat) -> bytes:
    """A file's content, or a link's target. A pipe or a socket has none."""
    if is_link(info):
        return os.fsencode(os.readlink(path))
    if is_file(info):
        return Path(path).read_bytes()
    return b""


def fingerprint(path: str, info: Stat) -> Fingerprint:
    """What tells two versions of a file apart. Its stamps could hide a quick second write."""
    if not is_file(info) or not os.access(path, os.R_OK):
        return info[MODE], os.readlink(path) if is_link(info) else ""
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return info[MODE], digest.hexdigest()


class Copies:
    """The pack of copies, and where each file lies in it."""

    def __init__(self, pack: Path, spans: dict[str, list[int]]) -> None:
        self._pack = pack
        self.spans = spans  # offset and length in the pack, by path

    @classmethod
    def make(cls, pack: Path, files: Mapping[str, Stat]) -> "Copies":
        spans = {}
        with pack.open("wb") as stream:
            for path, info in files.items():
                start = stream.tell()
                if _append(stream, path, info):
                    spans[path] = [start, stream.tell() - start]
        return cls(pack, spans)

    def __contains__(self, path: str) -> bool:
        return path in self.spans

    @property
    def size(self) -> int:
        """How long the pack must be."""
        return max((start + length for start, length in self.spans.values()), default=0)

    def read(self, path: str) -> bytes:
        return b"".join(self._chunks(path))

    def equals_disk(self, path: str, now: Stat) -> bool:
        """Whether a file still has the content of its copy. False if there is no copy, or it cannot be read."""
        if path not in self.spans:
            return False
        _, length = self.spans[path]
        if length != now[SIZE]:
            return False
        try:
            if not is_file(now):
                return self.read(path) == read_from_disk(path, now)
            with open(path, "rb") as file:
                return all(file.read(len(chunk)) == chunk for chunk in self._chunks(path))
        except OSError:
            return False

    def restore(self, path: str, old: Stat, to: str) -> None:
        os.makedirs(os.path.dirname(to), exist_ok=True)
        if is_link(old):
            os.symlink(self.read(path), to)
            return
        with replacing(to, stat.S_IMODE(old[MODE])) as file:
            file.writelines(self._chunks(path))
        os.utime(to, ns=(old[MTIME], old[MTIME]))

    def _chunks(self, path: str) -> Iterator[bytes]:
        start, remaining = self.spans[path]
        with self._pack.open("rb") as stream:
            stream.seek(start)
            while remaining:
                chunk = stream.read(min(remaining, _CHUNK_BYTES))
                if not chunk:
                    raise OSError(f"The snapshot {self._pack} is cut short")
                remaining -= len(chunk)
                yield chunk


def _append(pack: BinaryIO, path: str, info: Stat) -> bool:
    """Add a file to the pack. False if there is nothing to copy, or if the file cannot be opened."""
    if not has_content(info):
        return False
    try:
        if is_link(info):
            pack.write(read_from_disk(path, info))
            return True
        source = open(path, "rb", buffering=0)  # noqa: SIM115 - only a failure to open is passed over
    except (PermissionError, FileNotFoundError):
        return False
    with source:
        shutil.copyfileobj(source, pack)
    return True
