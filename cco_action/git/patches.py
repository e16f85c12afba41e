"""Read a saved patch, and fit it to a work tree that has changed since."""

import os
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from cco_action.git import batch
from cco_action.git.process import Git, GitFailed, with_config
from cco_action.git.scratch import borrow_objects, empty_repository
from cco_action.text import decode, encode

# The user's settings must not make git alter a patch, or take it where it does not fit.
_APPLY = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")
_DIFF = ("diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames")
_SECTION_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_DELETION = re.compile(rb".*\ndeleted file mode ")
_NAMING_LINE = re.compile(rb"^(diff --git|---|\+\+\+) .*", re.MULTILINE)
_NO_SIDE_EFFECTS = [
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("core.splitIndex", "false"),
    ("core.sparseCheckout", "false"),
    ("core.safecrlf", "false"),
]


class FileStat(NamedTuple):
    """How many lines a patch adds to one file, and removes."""

    path: str
    added: int = 0
    removed: int = 0
    is_binary: bool = False


class Merged(NamedTuple):
    """A patch after a three-way merge, with the paths that conflict."""

    patch: bytes  # from the files as they are now; empty if they already have the work
    conflicts: Sequence[str] = ()


def between(git: Git, old: str, new: str) -> bytes:
    return git.run(*_DIFF, old, new)


def file_stats(patch: bytes) -> list[FileStat]:
    """One for each path, though a file that became a link stands in a patch twice."""
    stats: dict[str, FileStat] = {}
    for added, removed, path in _numstat(patch):
        earlier = stats.get(path, FileStat(path))
        if added == "-":
            stats[path] = earlier._replace(is_binary=True)
        else:
            stats[path] = earlier._replace(
                added=earlier.added + int(added), removed=earlier.removed + int(removed)
            )
    return list(stats.values())


def _numstat(patch: bytes) -> list[list[str]]:
    """The added lines, the removed lines and the path of each section."""
    if not patch:
        return []
    with empty_repository("sha1") as git:
        rows = git.text(*_APPLY, "--numstat", "-z", stdin=patch).split("\0")[:-1]
    return [row.split("\t", 2) for row in rows]


def _sections(patch: bytes) -> list[tuple[str, bytes]]:
    paths = [path for _, _, path in _numstat(patch)]
    return list(zip(paths, _SECTION_START.split(patch)[1:], strict=True))


def without_needless_deletions(patch: bytes, files: Collection[str]) -> bytes:
    """Git refuses to delete a file that is gone already. `files` are those that exist."""
    return b"".join(
        section for path, section in _sections(patch) if path in files or not _DELETION.match(section)
    )


def renames_since(git: Git, commit: str) -> dict[str, str]:
    """The new name, in the index, of each file of `commit` that was moved. Empty if the commit is gone."""
    options = ("--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    try:
        fields = git.text("diff-index", *options, "--end-of-options", commit, "--").split("\0")
    except GitFailed:
        return {}
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def with_new_names(patch: bytes, new_names: Mapping[str, str]) -> bytes:
    sections = []
    for path, section in _sections(patch):
        if path in new_names:
            section = _renamed(section, new_names[path])
        sections.append(section)
    return b"".join(sections)


def _renamed(section: bytes, path: str) -> bytes:
    octal = encode(batch.octal_path(path))
    old, new = b'"a/%s"' % octal, b'"b/%s"' % octal
    names = {b"diff --git": old + b" " + new, b"---": old, b"+++": new}

    def rewritten(line: re.Match[bytes]) -> bytes:
        if line[0].endswith(b" /dev/null"):
            return line[0]
        return line[1] + b" " + names[line[1]]

    header, separator, hunks = section.partition(b"\n@@ ")
    return _NAMING_LINE.sub(rewritten, header) + separator + hunks


def check(git: Git, patch: bytes) -> None:
    """Raises GitFailed unless all of the patch fits the files."""
    git.run(*_APPLY, "--check", stdin=patch)


def is_applied(git: Git, patch: bytes) -> bool:
    try:
        git.run(*_APPLY, "--check", "--reverse", stdin=patch)
    except GitFailed:
        return False
    return True


def apply(git: Git, patch: bytes) -> None:
    """To the files only. The index stays as it is."""
    git.run(*_APPLY, stdin=patch)


def merged(git: Git, patch: bytes, files: Collection[str]) -> Merged | None:
    """Merge the patch three ways with `files`, those of its paths that are on disk. Nothing is written.

    None if git cannot merge it, as when a file is gone, or the repository lacks what the patch started from.
    """
    with _with_own_index_and_objects(git) as trial:
        trial.run("update-index", "--add", "-z", "--stdin", stdin=batch.paths(files))
        before = trial.text("write-tree")
        try:
            trial.run(*_APPLY, "--cached", "--3way", stdin=patch)
        except GitFailed:
            entries = trial.run("ls-files", "--unmerged", "-z").split(b"\0")[:-1]
            conflicts = {decode(entry.partition(b"\t")[2]) for entry in entries}
            if not conflicts:
                return None
            return Merged(b"", sorted(conflicts))
        return Merged(between(trial, before, trial.text("write-tree")))


@contextmanager
def _with_own_index_and_objects(git: Git) -> Iterator[Git]:
    """It has the repository's line-ending rules and filters, so it reads files as `git add` would."""
    objects = git.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:
        borrow_objects(folder, objects)
        own = {"GIT_INDEX_FILE": f"{folder}/index", "GIT_OBJECT_DIRECTORY": f"{folder}/objects"}
        yield Git(git.folder, with_config({**git.env, **own}, _NO_SIDE_EFFECTS))
