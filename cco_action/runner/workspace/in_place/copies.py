"""Copies of files, in one file: 100,000 small ones cost far less that way."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from cco_action.files import replacing
from cco_action.runner.workspace.in_place.inventory import MODE, MTIME, SIZE, Stat

_CHUNK = 1024 * 1024


def read_now(path: str, found: Stat) -> bytes:
    """A file's content, or a link's target. A pipe or a socket has none."""
    if stat.S_ISLNK(found[MODE]):
        return os.fsencode(os.readlink(path))
    return Path(path).read_bytes() if stat.S_ISREG(found[MODE]) else b""


class Copies:
    def __init__(self, file: Path, spans: dict[str, list[int]]) -> None:
        self._file = file
        self.spans = spans  # offset and length, by path

    @classmethod
    def make(cls, file: Path, files: Iterable[tuple[str, Stat]]) -> "Copies":
        spans = {}
        with file.open("wb") as pack:
            for path, found in files:
                start = pack.tell()
                if _append(pack, path, found):
                    spans[path] = [start, pack.tell() - start]
        return cls(file, spans)

    def __contains__(self, path: str) -> bool:
        return path in self.spans

    def _chunks(self, path: str) -> Iterator[bytes]:
        start, left = self.spans[path]
        with self._file.open("rb") as pack:
            pack.seek(start)
            while left:
                chunk = pack.read(min(left, _CHUNK))
                if not chunk:
                    raise OSError(f"The snapshot {self._file} is cut short")
                left -= len(chunk)
                yield chunk

    def read(self, path: str) -> bytes:
        return b"".join(self._chunks(path))

    def equals(self, path: str, now: Stat) -> bool:
        if path not in self.spans or self.spans[path][1] != now[SIZE]:
            return False
        try:
            if not stat.S_ISREG(now[MODE]):
                return self.read(path) == read_now(path, now)
            with open(path, "rb") as file:
                return all(file.read(len(chunk)) == chunk for chunk in self._chunks(path))
        except OSError:
            return False

    def restore(self, path: str, old: Stat, to: str) -> None:
        os.makedirs(os.path.dirname(to), exist_ok=True)
        if stat.S_ISLNK(old[MODE]):
            os.symlink(self.read(path), to)
            return
        with replacing(to, stat.S_IMODE(old[MODE])) as file:
            file.writelines(self._chunks(path))
        os.utime(to, ns=(old[MTIME], old[MTIME]))


def _append(pack: BinaryIO, path: str, found: Stat) -> bool:
    if stat.S_ISLNK(found[MODE]):
        pack.write(read_now(path, found))
        return True
    if not stat.S_ISREG(found[MODE]):
        return False
    try:
        source = open(path, "rb", buffering=0)  # noqa: SIM115 - only a failure to open is passed over
    except (PermissionError, FileNotFoundError):
        return False
    with source:
        shutil.copyfileobj(source, pack)
    return True
