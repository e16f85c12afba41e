"""The end of a rollback, and `cco recover` for a run that did not reach it."""

import contextlib
import shutil
from pathlib import Path
from typing import Any

import psutil

from cco_action.errors import CcoError
from cco_action.git.shadow import read_refs, shadow_of
from cco_action.report.progress import Progress
from cco_action.runner import processes, rescue
from cco_action.runner.outcome import Attempt, Outcome
from cco_action.runner.rollback import Restored, roll_back
from cco_action.runner.snapshot import Snapshot
from cco_action.runner.store import Store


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
            f"restored: {', '.join(restored.left[:10])}{more}. All else is back. Reinstall or restore them by hand, "
            "then run cco recover --abandon."
        )
    else:
        store.finish()
        snapshot.discard()
    attempt.message = " ".join(filter(None, said))


def recover(store: Store, force: bool, abandon: bool) -> Outcome:
    with (
        store.locked(),
        processes.Supervisor(str(store.work_tree), Progress()) as supervisor,
        supervisor.undisturbed(),
    ):
        if not store.is_unfinished:
            return Outcome("ready", None, "There is nothing to recover.", 0)
        try:
            journal = store.read()
            folder = Path(journal["attempt"])
            _end_processes(journal)
            snapshot = Snapshot.load(folder / "snapshot")
        except (OSError, ValueError, KeyError, TypeError) as error:
            if not abandon:
                raise CcoError(
                    "recovery_needed",
                    f"The record of the unfinished run in {store.folder} cannot be read: {error}.",
                    "Check the work tree by hand, then run `cco recover --abandon`.",
                ) from None
            store.finish()
            return Outcome(
                "ready", None, "The unfinished run is forgotten, and the work tree is as you left it.", 0
            )
        if abandon:
            return _abandon(store, snapshot, folder)
        if not force and _head_has_moved(snapshot):
            message = (
                "HEAD has moved since the run began, and a rollback would move it back. "
                "Fix: If those commits are the agent's, run `cco recover --force`, which saves them in a bundle first. "
                "To keep things as they are, run `cco recover --abandon`."
            )
            return Outcome(
                "blocked", "recovery_needed", message, 2, str(folder.parent), "cco recover --force"
            )
        supervisor.progress.stage("roll back")
        restored = roll_back(snapshot, folder)
        attempt = Attempt(
            "",
            None,
            "interrupted",
            f"What had changed since the run began is saved in {restored.saved}.",
            changed_files=restored.changed,
        )
        conclude(attempt, restored, snapshot, store)
        failed = attempt.diagnostic == "rollback_failed"
        return Outcome(
            "blocked" if failed else "rolled_back",
            attempt.diagnostic,
            attempt.message,
            int(failed),
            str(folder.parent),
            attempt.next_command,
            [attempt],
        )


def _end_processes(journal: dict[str, Any]) -> None:
    """The program that the run was waiting for may still be working; what it left behind is ended."""
    alive = processes.marked(journal["mark"])  # if the run died before it could note the process
    if journal["process"]:
        pid, created = journal["process"]
        alive = set()
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            alive = (
                {process}
                if abs(process.create_time() - created) < 2 and processes.is_alive(process)
                else set()
            )
    if alive:
        pids = " ".join(str(each.pid) for each in alive)
        raise CcoError(
            "run_in_progress",
            f"The run's executor is still working (process {pids}).",
            f"Wait for it, or run `kill {pids}`; then run `cco recover`.",
        )
    processes.end_all(lambda: processes.marked(journal["mark"]))


def _head_has_moved(snapshot: Snapshot) -> bool:
    try:
        with shadow_of(snapshot.layout.top) as git:
            return read_refs(git)[:2] != snapshot.refs[0][:2]
    except CcoError:
        return False  # a git directory that git cannot read holds no new work of the user's


def _abandon(store: Store, snapshot: Snapshot, folder: Path) -> Outcome:
    edits = snapshot.edits()
    snapshot.export_old(edits, folder / "before")
    store.finish()
    if not any(
        edit.path in snapshot.objects for edit in edits
    ):  # else it holds the only copy of some commits
        snapshot.discard()
    message = f"The work tree stays as it is. What the snapshot had of the files that differ is in {folder / 'before'}."
    return Outcome("ready", None, message, 0, str(folder.parent))
