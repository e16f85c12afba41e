"""Results that depend only on git objects, kept in the git directory. Everything works without it."""

import contextlib
import json
import os
import zlib
from collections.abc import Callable
from typing import Any

import cco_action
from cco_action.files import write_atomic

MAX_ENTRIES = 100


def cache_folder(git_dir: str) -> str:
    return os.path.join(git_dir, "cco", "cache")


class Cache:
    """Remembers computed JSON values between runs, by key."""

    def __init__(self, git_dir: str) -> None:
        self._folder = cache_folder(git_dir)
        # Two installs of one version may differ, so the time of the install is part of the key.
        self._stamp = f"{cco_action.__version__}-{os.stat(__file__).st_mtime_ns}"

    def get(self, key: str, compute: Callable[[], Any]) -> Any:
        name = f"{key}-{self._stamp}"
        with contextlib.suppress(OSError, ValueError):
            return self._read(name)
        value = compute()
        with contextlib.suppress(OSError):
            self._write(name, value)
            self._drop_the_oldest()
        return value

    def _read(self, name: str) -> Any:
        with open(os.path.join(self._folder, name), "rb") as file:
            checksum, data = file.readline(), file.read()
        if checksum != _checksum(name, data):
            raise ValueError("the entry is damaged")
        return json.loads(data)

    def _write(self, name: str, value: Any) -> None:
        data = json.dumps(value, separators=(",", ":")).encode()
        write_atomic(os.path.join(self._folder, name), _checksum(name, data) + data)

    def _drop_the_oldest(self) -> None:
        entries = sorted(os.scandir(self._folder), key=lambda entry: entry.stat().st_mtime_ns)
        for entry in entries[:-MAX_ENTRIES]:
            os.unlink(entry.path)


def _checksum(name: str, data: bytes) -> bytes:
    return b"%d\n" % zlib.crc32(data, zlib.crc32(name.encode()))
