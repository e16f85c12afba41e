"""The end of a rollback, and `cco recover` for a run that did not reach it."""

import contextlib
import shutil
from pathlib import Path
from typing import Any

import psutil

from cco_action.errors import CcoError
from cco_action.git.shadow import read_refs, shadow_of
from cco_action.report.progress import Progress
from cco_action.runner import processes
from cco_action.runner.outcome import Attempt, Outcome
from cco_action.runner.store import Store
from cco_action.runner.workspace.in_place import rescue
from cco_action.runner.workspace.in_place.rollback import Restored, roll_back
from cco_action.runner.workspace.in_place.snapshot import Snapshot

_MOVED = (
    "HEAD has moved since the run began, and a rollback would move it back. Fix: If those commits are the "
    "agent's, run `cco recover --force`, which saves them in a bundle first. To keep things as they are, "
    "run `cco recover --abandon`."
)


def conclude(attempt: Attempt, restored: Restored, snapshot: Snapshot, store: Store) -> None:
    """The journal stays until everything is back, so no new run starts on a half-restored tree."""
    run_dir = snapshot.folder.parents[1]
    with contextlib.suppress(OSError):
        patch = snapshot.folder.parent / rescue.PATCH
        shutil.copyfile(patch, run_dir / rescue.PATCH)
    said = [attempt.message, *restored.notes[:10]]
    if restored.errors:
        attempt.diagnostic, attempt.next_command = "rollback_failed", "cco recover"
        said += ["The rollback failed:", *restored.errors[:5], "Put that right, then run cco recover."]
    elif restored.left:
        attempt.diagnostic, attempt.next_command = "rollback_failed", "cco recover --abandon"
        more = f" and {len(restored.left) - 10:,} more" if len(restored.left) > 10 else ""
        said.append(
            f"These had no copy (they are in a dependency folder, or past runner.snapshot_budget_mb) and could not be "
            f"restored: {', '.join(restored.left[:10])}{more}. All else is back, and what the run made is in "
            f"{restored.saved}. Reinstall or restore them by hand, then run cco recover --abandon."
        )
    else:
        store.finish()
        snapshot.discard()
    attempt.message = " ".join(filter(None, said))


def recover(store: Store, force: bool, abandon: bool) -> Outcome:
    supervisor = processes.Supervisor(str(store.work_tree), Progress())
    with store.locked(), supervisor, supervisor.undisturbed():
        if not store.is_unfinished:
            return Outcome("ready", None, "There is nothing to recover.", 0)
        try:
            journal = store.read()
            folder = Path(journal["attempt"])
            _end_processes(journal)
            snapshot = Snapshot.load(folder / "snapshot")
        except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
            if abandon:
                store.finish()
                return Outcome("ready", None, "The run is forgotten. The work tree stays as it is.", 0)
            cause = f"The record of the unfinished run in {store.folder} cannot be read: {error}."
            fix = "Check the work tree by hand, then run `cco recover --abandon`."
            raise CcoError("recovery_needed", cause, fix) from None
        if abandon:
            return _abandon(store, snapshot, folder)
        if not force and _head_has_moved(snapshot):
            return Outcome("blocked", "recovery_needed", _MOVED, 2, str(folder.parent), "cco recover --force")
        supervisor.progress.stage("roll back")
        return _finish_rollback(store, snapshot, folder)


def _finish_rollback(store: Store, snapshot: Snapshot, folder: Path) -> Outcome:
    restored = roll_back(snapshot, folder)
    message = f"What had changed since the run began is saved in {restored.saved}."
    attempt = Attempt("", None, "interrupted", message, changed_files=restored.changed)
    conclude(attempt, restored, snapshot, store)
    state, code = ("blocked", 1) if attempt.diagnostic == "rollback_failed" else ("rolled_back", 0)
    run_dir = str(folder.parent)
    return Outcome(state, attempt.diagnostic, attempt.message, code, run_dir, attempt.next_command, [attempt])


def _end_processes(journal: dict[str, Any]) -> None:
    """The program that the run was waiting for may still be working; what it left behind is ended."""
    noted = journal["process"]  # None if the run died before it could note the process
    alive = _still_running(*noted) if noted else processes.marked(journal["mark"])
    if alive:
        pids = " ".join(str(each.pid) for each in alive)
        raise CcoError(
            "run_in_progress",
            f"The run's executor is still working (process {pids}).",
            f"Wait for it, or run `kill {pids}`; then run `cco recover`.",
        )
    processes.end_all(lambda: processes.marked(journal["mark"]))


def _still_running(pid: int, created: float) -> set[psutil.Process]:
    """The id may have gone to another process since."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if abs(process.create_time() - created) < 2 and processes.is_alive(process):
            return {process}
    return set()


def _head_has_moved(snapshot: Snapshot) -> bool:
    try:
        with shadow_of(snapshot.layout.top) as git:
            now, old = read_refs(git), snapshot.refs[0]
        return now.branch != old.branch or now.head not in (old.head, None)
    except CcoError:
        return False  # a git directory that git cannot read holds no new work of the user's


def _abandon(store: Store, snapshot: Snapshot, folder: Path) -> Outcome:
    snapshot.export_old(snapshot.edits(), folder / "before")
    store.finish()
    snapshot.discard()
    message = f"The work tree stays as it is. What the snapshot had of the files that differ is in {folder / 'before'}."
    return Outcome("ready", None, message, 0, str(folder.parent))
