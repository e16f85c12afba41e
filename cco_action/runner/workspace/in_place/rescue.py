"""Save the agent's work in git's own forms before a rollback. The rollback itself keeps the files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git import export
from cco_action.git.process import Git
from cco_action.git.shadow import objects_of, read_index, read_refs, shadow_of
from cco_action.model.spelling import fold
from cco_action.policy.builtin import NESTED_GIT
from cco_action.runner.store import KEPT_PATCH, LEFT_OUT_OF_PATCH, PATCH
from cco_action.runner.workspace.in_place.copies import read_from_disk
from cco_action.runner.workspace.in_place.git_changes import newly_staged
from cco_action.runner.workspace.in_place.ignored import ignored_files
from cco_action.runner.workspace.in_place.inventory import SIZE, DiskChange, git_mode, has_content
from cco_action.runner.workspace.in_place.snapshot import GitState, Snapshot

MAX_PATCH_BYTES = 256 * 1024 * 1024


def save_work(snapshot: Snapshot, edits: Sequence[DiskChange], folder: Path) -> list[str]:
    """Write a patch, a bundle and the staged files. Returns notes on what could not be put in these forms."""
    notes: list[str] = []
    with _noting_failure(notes, f"There is no {PATCH}, but the files are saved"):
        notes += _save_patch(snapshot, edits, folder / PATCH)
    touched = snapshot.layout.with_new_git_state(edit.path for edit in edits)
    for number, old in enumerate(snapshot.git_states):
        if old.git_dir not in touched:
            continue
        label = snapshot.layout.label(old.git_dir)
        bundle = "commits.bundle" if number == 0 else f"commits-{number}.bundle"
        with _noting_failure(notes, f"The commits in {label} could not be bundled"):
            _save_commits(old, folder / bundle)
        with _noting_failure(notes, f"What was staged in {label} could not be read"):
            _save_staged(old, folder / "staged")
    return notes


def save_kept_work(snapshot: Snapshot, edits: Sequence[DiskChange], run_dir: Path) -> None:
    """Write kept work as a patch, for the diffstat and `cco runs apply`. A failure here loses no work."""
    if not snapshot.changed_files(edits):
        return
    with suppress(CcoError, OSError):
        if _save_patch(snapshot, edits, run_dir / KEPT_PATCH):
            (run_dir / KEPT_PATCH).unlink()  # a part of the work must not pass for all of it


@contextmanager
def _noting_failure(notes: list[str], what: str) -> Iterator[None]:
    """Turn a failure into a note: a repository that git cannot read must still be rolled back."""
    try:
        yield
    except CcoError as error:
        notes.append(f"{what}: {error.cause}")


class _Patch:
    """The files on both sides of a patch, up to its size limit."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._copies = snapshot.copies
        self._room = MAX_PATCH_BYTES
        self.before: list[export.File] = []
        self.after: list[export.File] = []

    def add(self, name: str, edit: DiskChange) -> bool:
        """Add a file. False if it is too large, or if one side of it cannot be read."""
        path, old, new = edit
        size = sum(side[SIZE] for side in (old, new) if side)
        if size > self._room or (old and path not in self._copies):
            return False
        try:
            if new and has_content(new):
                self.after.append(export.File(name, git_mode(new), read_from_disk(path, new)))
            if old:
                self.before.append(export.File(name, git_mode(old), self._copies.read(path)))
        except OSError:
            return False
        self._room -= size
        return True


def _save_patch(snapshot: Snapshot, edits: Sequence[DiskChange], file: Path) -> list[str]:
    """Write the work as a patch. Returns a note for each file that did not fit."""
    patch = _Patch(snapshot)
    notes = []
    with objects_of(snapshot.layout.top) as git:
        for name, edit in _files_for_the_patch(git, snapshot, edits).items():
            if not patch.add(name, edit):
                notes.append(f"{name} {LEFT_OUT_OF_PATCH}.")
        write_atomic(file, export.patch(git, patch.before, patch.after))
    return notes


def _files_for_the_patch(git: Git, snapshot: Snapshot, edits: Sequence[DiskChange]) -> dict[str, DiskChange]:
    """The changed files without the ignored ones, which may hold secrets: a patch gets passed around."""
    changed = snapshot.changed_files(edits)
    untracked = {name for name in changed if name not in snapshot.tracked}
    # The tree was clean, so an untracked file that was there before was ignored, whatever the rules say now.
    left_out = {name for name in untracked if changed[name].old}
    left_out |= ignored_files(git, snapshot, untracked - left_out)
    left_out |= {name for name in changed if _is_in_nested_git_dir(name)}
    return {name: edit for name, edit in changed.items() if name not in left_out}


def _is_in_nested_git_dir(name: str) -> bool:
    return any(part in NESTED_GIT for part in fold(name).split("/"))


def _save_staged(old: GitState, folder: Path) -> None:
    with shadow_of(old.git_dir) as git:
        for path, entry in newly_staged(old.index_entries, read_index(git)).items():
            if not entry or entry.is_submodule or _could_leave_its_folder(path):
                continue
            write_atomic(folder / (old.git_dir.prefix + path), git.run("cat-file", "blob", entry.oid))


def _could_leave_its_folder(path: str) -> bool:
    """Whether a staged path is absolute or has "..". The agent may have written the index by hand."""
    return any(part in ("..", "") for part in path.split("/"))


def _save_commits(old: GitState, bundle: Path) -> None:
    with shadow_of(old.git_dir) as git:
        tips = read_refs(git).tips_since(old.refs)
    with objects_of(old.git_dir) as git:
        export.bundle(git, str(bundle), tips, old.refs.commits)
