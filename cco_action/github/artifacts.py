"""Read one file from a workflow run's artifact. The branch's own job made the archive, so nothing in it is trusted."""

import io
import zipfile
import zlib

from cco_action.github.records import Artifact, Forge

# zipfile unpacks the other methods with no bound, however little of a file is asked for.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ROOM_FOR_HEADERS = 64 * 1024
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError)


class UnusableArtifact(Exception):
    """Says why an artifact cannot be read. Its text goes on from the artifact's name, as in "has expired"."""


def read_file(forge: Forge, artifact: Artifact, file: str, max_bytes: int) -> bytes:
    if artifact.is_expired:
        raise UnusableArtifact("has expired")
    too_large = UnusableArtifact(f"holds more than {max_bytes:,} bytes")
    max_archive_bytes = max_bytes + _ROOM_FOR_HEADERS
    if artifact.size > max_archive_bytes:
        raise too_large
    archive = forge.download(artifact, max_archive_bytes + 1)
    if len(archive) > max_archive_bytes:
        raise too_large
    content = _unpack(archive, file, max_bytes + 1)
    if len(content) > max_bytes:
        raise too_large
    return content


def _unpack(archive: bytes, file: str, size: int) -> bytes:
    """The first `size` bytes of a file in the archive. Nothing is written to disk."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            if file not in opened.namelist():
                raise UnusableArtifact(f"has no file {file}")
            if opened.getinfo(file).compress_type not in _BOUNDED_METHODS:
                raise UnusableArtifact("is packed by a method that upload-artifact does not use")
            with opened.open(file) as stream:
                return stream.read(size)
    except _DAMAGE:
        raise UnusableArtifact("is not a sound zip archive") from None
