"""Trees and blobs, through one `git cat-file` that stays open."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import IO

from cco_action.errors import CcoError
from cco_action.git import parse
from cco_action.git.process import Git, GitFailed, Running
from cco_action.model.tree import TreeEntry
from cco_action.text import decode, encode

MAX_BLOB_BYTES = 128 * 1024 * 1024
_KEPT_BYTES = 32 * 1024 * 1024  # of the blobs last read, since several readers ask for each changed file


class ObjectReader:
    """Reads a repository's trees and blobs by id."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._running: Running | None = None
        self._trees: dict[str, Mapping[str, TreeEntry]] = {}
        self._blobs: dict[str, bytes] = {}
        self._bytes_kept = 0
        self.prefetch: Callable[[set[str]], None] | None = None  # set for a blobless repository

    def tree(self, oid: str) -> Mapping[str, TreeEntry]:
        if oid not in self._trees:
            self._trees[oid] = parse.tree(self._contents(f"{oid}^{{tree}}", None), len(oid) // 2)
        return self._trees[oid]

    def blob(self, oid: str, limit: int | None = None) -> bytes:
        if oid in self._blobs:
            return self._blobs[oid][:limit]
        data = self._contents(oid, limit)
        if self._bytes_kept + len(data) > _KEPT_BYTES:
            self._blobs, self._bytes_kept = {}, 0
        is_whole = len(data) != limit
        if is_whole:
            self._blobs[oid] = data
            self._bytes_kept += len(data)
        return data

    def expect(self, oids: Iterable[str]) -> None:
        if self.prefetch:
            self.prefetch(set(oids))

    def find(self, name: str) -> str | None:
        """The id of the object that a revision names, such as `HEAD^{commit}`."""
        if "\n" in name or "\0" in name:
            return None
        header, _ = self._ask("info", name)
        match header.split():
            case [oid, _, size] if size.isdigit():
                return oid
        return None

    def _ask(self, command: str, name: str) -> tuple[str, IO[bytes]]:
        self._running = self._running or self._git.start("cat-file", "--batch-command", piped=True)
        process = self._running.process
        assert process.stdin and process.stdout and process.stderr
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(encode(f"{command} {name}\n"))
            process.stdin.flush()
        header = process.stdout.readline()
        if not header.endswith(b"\n"):
            error = GitFailed("cat-file", process.poll(), decode(process.stderr.read()))
            self.close()
            raise error
        return decode(header), process.stdout

    def _contents(self, name: str, limit: int | None) -> bytes:
        header, stream = self._ask("contents", name)
        if not header.split()[-1].isdigit():
            raise CcoError(
                "missing_history",
                f"The object {name} is missing.",
                "Fetch it, or run `git fsck` to look for damage.",
            )
        size = int(header.split()[-1])
        if limit is None and size > MAX_BLOB_BYTES:
            self.close()
            raise CcoError(
                "too_large", f"A rule has to read the file {name}, which is over 128 MiB.", "Split the file."
            )
        if limit is not None and size > limit:
            start = stream.read(limit)
            self.close()  # starting git again is quicker than reading the rest
            return start
        data = stream.read(size)
        if stream.read(1) != b"\n":
            raise parse.Garbled("copy of an object")
        return data

    def close(self) -> None:
        if self._running:
            with contextlib.suppress(BrokenPipeError), self._running.process as process:
                process.kill()
            self._running = None
