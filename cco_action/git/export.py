"""Write an agent's work in forms that git takes back: a patch and a bundle."""

from collections.abc import Iterable, Mapping

from cco_action.git.process import Git
from cco_action.text import encode

File = tuple[str, str, bytes]  # path, mode, content


def patch(scratch: Git, before: Iterable[File], after: Iterable[File]) -> bytes:
    stream = []
    for branch, files in ((b"before", before), (b"after", after)):
        stream.append(b"commit refs/heads/%s\ncommitter cco <cco> 0 +0000\ndata 0\n" % branch)
        for path, mode, content in files:
            quoted = b"".join(b"\\%03o" % byte for byte in encode(path))
            stream += [b'M %s inline "%s"\ndata %d\n' % (mode.encode(), quoted, len(content)), content, b"\n"]
    scratch.run("fast-import", "--quiet", stdin=b"".join(stream))
    return scratch.run("diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames", "before", "after")


def bundle(scratch: Git, file: str, refs: Mapping[str, str], known: Iterable[str]) -> None:
    """The commits that `refs` reach and `known` do not, if there are any."""
    revisions = encode("".join([*(f"{oid}\n" for oid in refs.values()), *(f"^{oid}\n" for oid in known)]))
    if scratch.run("rev-list", "--ignore-missing", "--max-count=1", "--stdin", stdin=revisions):
        scratch.run(
            "update-ref",
            "--stdin",
            stdin=encode("".join(f"create {name} {oid}\n" for name, oid in refs.items())),
        )
        scratch.run(
            "bundle", "create", "--quiet", file, "--ignore-missing", "--all", "--stdin", stdin=revisions
        )
