"""Which new files git would ignore."""

from collections.abc import Iterable

from cco_action.git import shadow
from cco_action.git.process import Git
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import decode


def ignored_files(scratch: Git, snapshot: Snapshot, names: Iterable[str]) -> set[str]:
    """Those of `names` that git ignores.

    A submodule has ignore rules of its own, and its parent's .gitignore does not reach into it.
    """
    layout = snapshot.layout
    remaining = set(names)
    ignored = set()
    innermost_first = sorted(layout.git_dirs, key=lambda git_dir: len(git_dir.prefix), reverse=True)
    for git_dir in innermost_first:
        prefix = git_dir.prefix
        inside = {name for name in remaining if name.startswith(prefix)}
        remaining -= inside
        folder = f"{layout.work_tree}/{prefix}".removesuffix("/")
        paths = [name.removeprefix(prefix) for name in inside]
        for path in shadow.ignored(scratch, folder, _excludes(snapshot, git_dir), paths):
            ignored.add(prefix + path)
    return ignored


def _excludes(snapshot: Snapshot, git_dir: shadow.GitDir) -> str:
    """The ignore rules from outside the work tree, as they were before the attempt."""
    own_file = f"{git_dir.common}/info/exclude"
    if git_dir.prefix and own_file in snapshot.copies:
        return snapshot.excludes + "\n" + decode(snapshot.copies.read(own_file))
    return snapshot.excludes
