"""What an attempt did to the git directories, leaving out what git and editors do in the background."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cco_action.errors import DISK_FULL
from cco_action.git.process import GitFailed
from cco_action.git.shadow import Index, IndexEntry, read_index, shadow_of
from cco_action.model.finding import Finding
from cco_action.runner.workspace.in_place import bookkeeping
from cco_action.runner.workspace.in_place.inventory import DiskChange, differing_keys
from cco_action.runner.workspace.in_place.layout import Zone, is_inside
from cco_action.runner.workspace.in_place.ref_changes import RefChanges
from cco_action.runner.workspace.in_place.snapshot import Snapshot

Staged = dict[str, IndexEntry | None]  # the new entry of each path, or None for one that was removed


class GitChanges(NamedTuple):
    """What the scope check learns from the git directories."""

    findings: list[Finding]  # violations and warnings
    staged: Staged
    to_put_back: list[DiskChange]  # if the run is kept


def inspect(snapshot: Snapshot, edits: Sequence[DiskChange]) -> GitChanges:
    layout = snapshot.layout
    changes = GitChanges(findings=[], staged={}, to_put_back=[])
    for name, edit in _changed_control_files(snapshot, edits):
        if bookkeeping.is_tool_set_up(snapshot, edit):
            changes.to_put_back.append(edit)
            changes.findings.append(bookkeeping.warning(name))
        else:
            changes.findings.append(_violation(name, "git's own files are not the agent's to change"))
    for name in _changed_includes(snapshot, edits):
        changes.findings.append(_violation(name, "git's config includes this file"))
    touched = layout.with_new_git_state(edit.path for edit in edits)
    for old in snapshot.git_states:
        if old.git_dir not in touched:
            continue
        try:
            with shadow_of(old.git_dir) as git:
                changes.findings.extend(RefChanges(snapshot, old, git).findings())
                for path, entry in newly_staged(old.index_entries, read_index(git)).items():
                    changes.staged[old.git_dir.prefix + path] = entry
        except GitFailed as error:
            if error.kind == DISK_FULL:
                raise
            message = f"git can no longer read it: {error.cause}"
            changes.findings.append(_violation(f"{layout.label(old.git_dir)}/", message))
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


def _violation(path: str, message: str) -> Finding:
    return Finding("protected_path", path, message=message)


def _changed_includes(snapshot: Snapshot, edits: Sequence[DiskChange]) -> Iterator[str]:
    """The changed files that git's config includes. A link in place of a file's folder counts too."""
    includes = snapshot.config_includes
    for edit in edits:
        if any(is_inside(path, edit.path) for path in includes) and edit.without_folders():
            yield snapshot.layout.place(edit.path).name
    for file in snapshot.linked:
        if file.path in includes and file.has_changed(snapshot.copies):
            yield file.name


def _changed_control_files(
    snapshot: Snapshot, edits: Sequence[DiskChange]
) -> Iterator[tuple[str, DiskChange]]:
    for edit in edits:
        zone, name = snapshot.layout.place(edit.path)
        if zone is not Zone.CONTROL or not edit.without_folders():
            continue
        if not bookkeeping.is_background_config(snapshot, edit):
            yield name, edit
