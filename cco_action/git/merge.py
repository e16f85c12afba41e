"""What a merge would write."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.git import batch
from cco_action.git.parse import Garbled
from cco_action.git.repo import Repo
from cco_action.text import decode

_OPTIONS = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")


class Merge(NamedTuple):
    """The result of a trial merge."""

    tree: str
    conflicted: bool


def trial_merges(scratch: Repo, pairs: Sequence[tuple[str, str]]) -> list[Merge]:
    """Merge each (base, head). A conflict still gives a tree, with markers in its files."""
    if scratch.version >= (2, 39):
        lines = batch.lines(f"{base} {head}" for base, head in pairs)
        output = decode(scratch.git.run("merge-tree", *_OPTIONS, "--stdin", stdin=lines))
        # For each merge: a status, the tree, the conflicted paths, and an empty field.
        results = [result.split("\0")[1:] for result in output.split("\0\0")[:-1]]
    else:
        outputs = (scratch.git.text("merge-tree", *_OPTIONS, *pair, ok=(0, 1)) for pair in pairs)
        results = [output.split("\0")[:-1] for output in outputs]
    if len(results) != len(pairs) or not all(results):
        raise Garbled("trial merge")
    return [Merge(tree, bool(conflicts)) for tree, *conflicts in results]
