"""Save the agent's work in git's own forms before a rollback. The rollback itself keeps the files."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git import export
from cco_action.git.shadow import GitDir, RefState, objects_of, read_index, read_refs, shadow_of
from cco_action.model.spelling import fold
from cco_action.policy.builtin import NESTED_GIT
from cco_action.runner.workspace.in_place.copies import read_now
from cco_action.runner.workspace.in_place.git_changes import restaged
from cco_action.runner.workspace.in_place.inventory import MODE, SIZE, Edit
from cco_action.runner.workspace.in_place.layout import Zone
from cco_action.runner.workspace.in_place.scope import changed_files, git_mode, ignored_in
from cco_action.runner.workspace.in_place.snapshot import Snapshot

PATCH = "rejected.patch"
MAX_PATCH_BYTES = 256 * 1024 * 1024


def save_work(snapshot: Snapshot, edits: Sequence[Edit], folder: Path) -> list[str]:
    """Returns notes on what git could not put in these forms."""
    notes: list[str] = []
    layout = snapshot.layout
    touched = {
        layout.owner(edit.path) for edit in edits if layout.place(edit.path)[0] in (Zone.REFS, Zone.PRIVATE)
    }
    with _noting(notes, f"There is no {PATCH}, but the files are saved"):
        write_atomic(folder / PATCH, _patch(snapshot, edits, notes))
    for number, (at, refs, index) in enumerate(
        zip(layout.git_dirs, snapshot.refs, snapshot.indexes, strict=True)
    ):
        if at not in touched:
            continue
        bundle = folder / (f"commits-{number}.bundle" if number else "commits.bundle")
        with _noting(notes, f"The commits in {layout.label(at)} could not be bundled"):
            _save_commits(at, refs, bundle)
        with _noting(notes, f"What was staged in {layout.label(at)} could not be read"):
            _save_staged(at, index, folder / "staged")
    return notes


@contextmanager
def _noting(notes: list[str], what: str) -> Iterator[None]:
    """A repository that git cannot read must still be rolled back."""
    try:
        yield
    except CcoError as error:
        notes.append(f"{what}: {error.cause}")


def _patch(snapshot: Snapshot, edits: Sequence[Edit], notes: list[str]) -> bytes:
    """Ignored files stay out: they may hold secrets, and a patch gets passed around."""
    changed = changed_files(snapshot, edits)
    before: list[export.File] = []
    after: list[export.File] = []
    room = MAX_PATCH_BYTES
    with objects_of(snapshot.layout.top) as git:
        untracked = [name for name in changed if name not in snapshot.tracked]
        left_out = ignored_in(git, snapshot, [name for name in untracked if changed[name].new])
        left_out |= {name for name in untracked if changed[name].old}
        for name, (path, old, new) in changed.items():
            if name in left_out or not set(NESTED_GIT).isdisjoint(fold(name).split("/")):
                continue
            size = sum(side[SIZE] for side in (old, new) if side)
            try:
                if size > room or (old and path not in snapshot.copies):
                    raise OSError("too large")
                is_storable = new and (stat.S_ISREG(new[MODE]) or stat.S_ISLNK(new[MODE]))
                after += [(name, git_mode(new), read_now(path, new))] if new and is_storable else []
                before += [(name, git_mode(old), snapshot.copies.read(path))] if old else []
                room -= size
            except OSError:
                notes.append(f"{name} is saved, but too large or unreadable for the patch.")
        return export.patch(git, before, after)


def _save_staged(at: GitDir, old: dict[str, str], folder: Path) -> None:
    with shadow_of(at) as git:
        for path, entry in restaged(old, read_index(git)).items():
            is_plain = not {"..", ""} & set(path.split("/"))
            if entry and is_plain and " 160000 " not in entry:
                write_atomic(folder / (at.prefix + path), git.run("cat-file", "blob", entry.split()[2]))


def _save_commits(at: GitDir, old: RefState, bundle: Path) -> None:
    with shadow_of(at) as git:
        now = read_refs(git)
    tips = {
        name: oid
        for name, oid in now.refs.items()
        if not oid.startswith("ref: ") and old.refs.get(name) != oid
    }
    tips |= {f"refs/stashes/{n}": entry[0] for n, entry in enumerate(now.stashes) if entry not in old.stashes}
    tips |= {"refs/detached": now.head} if now.head and not now.branch else {}
    known = [oid for oid in (*old.refs.values(), old.head) if oid and not oid.startswith("ref: ")]
    with objects_of(at) as git:
        export.bundle(git, str(bundle), tips, known)
