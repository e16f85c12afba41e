"""Write an agent's work in forms that git takes back: a patch and a bundle.

Both write objects and refs, so `scratch` must be a throw-away repository.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from cco_action.git import batch, patches
from cco_action.git.process import Git
from cco_action.text import encode


class File(NamedTuple):
    """One file of a tree, with its content."""

    path: str
    mode: str
    content: bytes


def patch(scratch: Git, before: Sequence[File], after: Sequence[File]) -> bytes:
    if not before and not after:
        return b""
    scratch.run("fast-import", "--quiet", stdin=_commit("before", before) + _commit("after", after))
    return patches.between(scratch, "before", "after")


def _commit(branch: str, files: Iterable[File]) -> bytes:
    """A commit of exactly these files, as input for `git fast-import`."""
    parts = [encode(f"commit refs/heads/{branch}\ncommitter cco <cco> 0 +0000\ndata 0\n")]
    for file in files:
        header = f'M {file.mode} inline "{batch.octal_path(file.path)}"\ndata {len(file.content)}\n'
        parts += [encode(header), file.content, b"\n"]
    return b"".join(parts)


def has_commits(git: Git, tips: Collection[str], known: Iterable[str]) -> bool:
    """Whether `tips` reach a commit that `known` do not."""
    query = ("rev-list", "--ignore-missing", "--max-count=1", "--stdin")
    return bool(tips and git.run(*query, stdin=batch.revisions(tips, known)))


def bundle(scratch: Git, file: str, refs: Mapping[str, str], known: Collection[str]) -> None:
    """Bundle the commits that `refs` reach and `known` do not. With none, no file is written."""
    if not has_commits(scratch, refs.values(), known):
        return
    revisions = batch.revisions(refs.values(), known)
    creations = batch.lines(f"create {name} {oid}" for name, oid in refs.items())
    scratch.run("update-ref", "--stdin", stdin=creations)
    scratch.run("bundle", "create", "--quiet", file, "--ignore-missing", "--all", "--stdin", stdin=revisions)
