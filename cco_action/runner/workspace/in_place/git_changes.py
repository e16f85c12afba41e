"""What an attempt did to the git directories, leaving out what git and editors do in the background."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.git.process import Git, GitFailed
from cco_action.git.shadow import (
    STASH,
    GitDir,
    Index,
    IndexEntry,
    RefState,
    objects_of,
    read_config,
    read_index,
    read_refs,
    shadow_of,
)
from cco_action.model.finding import Finding
from cco_action.runner.workspace.in_place.copies import read_from_disk
from cco_action.runner.workspace.in_place.inventory import Edit, differing_keys
from cco_action.runner.workspace.in_place.layout import Zone
from cco_action.runner.workspace.in_place.snapshot import GitState, Snapshot
from cco_action.text import decode, encode

_TAGS = "refs/tags/"
_BACKGROUND_REFS = ("refs/remotes/", "refs/prefetch/")
_BACKGROUND_KEYS = re.compile(
    r"branch\..+\.(remote|merge|rebase|pushremote|vscode-merge-base|gk-[\w-]+|github-pr-[\w-]+)"
    r"|lfs\.repositoryformatversion|lfs\..+\.access"
)

Staged = dict[str, IndexEntry | None]  # the new entry of each path, or None for one that was removed


class GitChanges(NamedTuple):
    violations: list[Finding]
    staged: Staged


def inspect(snapshot: Snapshot, edits: Sequence[Edit], leftovers: Collection[str]) -> GitChanges:
    """`leftovers` are names in .git that the agent's CLI always writes."""
    layout = snapshot.layout
    changes = GitChanges(list(_changed_control_files(snapshot, edits, leftovers)), staged={})
    touched = layout.with_new_git_state(edit.path for edit in edits)
    for old in snapshot.git_states:
        if old.git_dir not in touched:
            continue
        try:
            with shadow_of(old.git_dir) as git:
                changes.violations.extend(_moved_refs(snapshot, old, git))
                for path, entry in newly_staged(old.index_entries, read_index(git)).items():
                    changes.staged[old.git_dir.prefix + path] = entry
        except GitFailed as error:
            message = f"git can no longer read it: {error.cause}"
            changes.violations.append(_violation(f"{layout.label(old.git_dir)}/", message))
    return changes


def newly_staged(old: Index, new: Index) -> Staged:
    staged: Staged = {}
    for path in differing_keys(old, new):
        if path not in new:
            staged[path] = None
        elif path not in old or not _differ_only_in_flag(old[path], new[path]):
            staged[path] = IndexEntry.parse(new[path])
    return staged


def _differ_only_in_flag(old: str, new: str) -> bool:
    return IndexEntry.parse(old)._replace(flag="") == IndexEntry.parse(new)._replace(flag="")


def is_background_config(snapshot: Snapshot, edit: Edit) -> bool:
    """Whether this is git's config file, changed only in keys that a push, an editor or LFS sets."""
    git_dir = snapshot.layout.owner(edit.path)
    if not git_dir or edit.path != f"{git_dir.common}/config":
        return False
    if not edit.new or not edit.keeps_mode or edit.path not in snapshot.copies:
        return False
    try:
        with objects_of(git_dir) as git:
            before = _settings_that_count(git, snapshot.copies.read(edit.path))
            after = _settings_that_count(git, read_from_disk(edit.path, edit.new))
    except GitFailed:
        return False
    return before == after


def _settings_that_count(git: Git, config: bytes) -> list[str]:
    settings = read_config(git, config)
    return [setting for setting in settings if not _BACKGROUND_KEYS.fullmatch(setting.partition("\n")[0])]


def _violation(path: str, message: str) -> Finding:
    return Finding("protected_path", path, message=message)


def _changed_control_files(
    snapshot: Snapshot, edits: Sequence[Edit], leftovers: Collection[str]
) -> Iterator[Finding]:
    for edit in edits:
        zone, name = snapshot.layout.place(edit.path)
        if zone is not Zone.CONTROL or not edit.without_folders():
            continue
        if name.removeprefix(".git/") in leftovers or is_background_config(snapshot, edit):
            continue
        yield _violation(name, "git's own files are not the agent's to change")


def _moved_refs(snapshot: Snapshot, state: GitState, git: Git) -> Iterator[Finding]:
    old = state.refs
    new = read_refs(git)
    label = snapshot.layout.label(state.git_dir)
    has_moved_detached = not old.branch and new.head != old.head
    if new.branch != old.branch or has_moved_detached:
        yield _violation(f"{label}/HEAD", "the agent switched branches or moved HEAD")

    moved = {name for name in differing_keys(old.refs, new.refs) if not name.startswith(_BACKGROUND_REFS)}
    if moved and state.git_dir == snapshot.layout.top:
        moved -= _branches_of_others(snapshot)
    new_tags = [name for name in moved if name.startswith(_TAGS) and name not in old.refs]
    moved -= {tag for tag in new_tags if _was_fetched(tag, state, new, git)}
    if [stash.oid for stash in old.stashes] != [stash.oid for stash in new.stashes]:
        moved.add(STASH)
    for name in sorted(moved):
        yield _violation(f"{label}/{name}", "the agent committed, or changed a ref")


def _branches_of_others(snapshot: Snapshot) -> set[str]:
    """Those that other work trees had, or have now. Their users may move them during a run."""
    branches = {*snapshot.other_branches, *snapshot.layout.branches_of_other_work_trees()}
    return branches - {snapshot.top.refs.branch}


def _was_fetched(tag: str, old: GitState, new: RefState, git: Git) -> bool:
    if _is_in_fetch_head(tag, new.refs[tag], old.git_dir):
        return True
    # FETCH_HEAD knows only the last fetch. An earlier one's tag is on a commit that is new and came from a remote.
    remote_tips = [oid for name, oid in new.direct_refs.items() if name.startswith(_BACKGROUND_REFS)]
    old_tips = list(old.refs.direct_refs.values())
    return _is_reachable(git, tag, remote_tips) and not _is_reachable(git, tag, old_tips)


def _is_in_fetch_head(tag: str, oid: str, git_dir: GitDir) -> bool:
    fetch_head = Path(git_dir.own, "FETCH_HEAD")
    if not fetch_head.is_file():
        return False
    line = rf"^{re.escape(oid)}\t[^\t]*\ttag '{re.escape(tag.removeprefix(_TAGS))}' of "
    return bool(re.search(line, decode(fetch_head.read_bytes()), re.MULTILINE))


def _is_reachable(git: Git, ref: str, tips: list[str]) -> bool:
    revisions = f"{ref}\n" + "".join(f"^{tip}\n" for tip in tips)
    return not git.run("rev-list", "--ignore-missing", "--max-count=1", "--stdin", stdin=encode(revisions))
