"""`cco recover`: finish the rollback of a run in place that was killed, or that could not restore everything."""

import contextlib
from pathlib import Path

import psutil

from cco_action.errors import CcoError, as_cco_error
from cco_action.execution import descendants
from cco_action.execution.processes import Supervisor
from cco_action.git.shadow import read_refs, shadow_of
from cco_action.report.progress import Progress
from cco_action.runner.outcome import FORMAT_VERSION, Attempt, RunOutcome
from cco_action.runner.record import read_versioned, write_json
from cco_action.runner.store import ENVELOPE, Journal, RunStore
from cco_action.runner.workspace.in_place import unfinished
from cco_action.runner.workspace.in_place.remainder import Remainder
from cco_action.runner.workspace.in_place.rollback import roll_back
from cco_action.runner.workspace.in_place.snapshot import DAMAGE, SNAPSHOT, Snapshot
from cco_action.runner.workspace.in_place.workspace import close_attempt, conclude_rollback

_HEAD_HAS_MOVED = (
    "HEAD has moved since the run began, and a rollback would move it back. Fix: If those commits are the "
    "agent's, run `cco recover --force`, which saves them in a bundle first. To keep things as they are, "
    "run `cco recover --abandon`."
)
_START_TIME_TOLERANCE_SECONDS = 2


def recover(store: RunStore, force: bool, abandon: bool) -> RunOutcome:
    supervisor = Supervisor(str(store.work_tree), Progress())
    with store.locked(), supervisor, supervisor.undisturbed():
        if not store.is_unfinished:
            message = f"There is nothing to recover. {unfinished.settle_kept_run(store)}"
            return RunOutcome("ready", None, message.strip(), exit_code=0)
        if abandon:
            return _abandon(store)
        try:
            journal = store.read_journal()
            _end_processes(journal)
            folder = Path(journal.attempt)
            snapshot = Snapshot.load(folder / SNAPSHOT)
            snapshot.require_whole()
            spares_later_work = Remainder.load(snapshot.folder) is not None
        except DAMAGE as error:
            raise unfinished.damaged(store, error) from None
        if not force and not spares_later_work and _head_has_moved(snapshot):
            return _ask_for_force(folder)
        supervisor.progress.stage("roll back")
        return _finish_rollback(store, snapshot, folder)


def _abandon(store: RunStore) -> RunOutcome:
    """Forget the unfinished run, and leave the work tree as it is.

    This is the last way out, so nothing that is wrong with the records or the disk may stop it.
    """
    outcome = RunOutcome("ready", None, "The run is forgotten. The work tree stays as it is.", exit_code=0)
    try:
        journal = store.read_journal()
        folder = Path(journal.attempt)
        outcome.run_dir = str(folder.parent)
        descendants.end_all(lambda: descendants.marked(journal.mark) | _still_working(journal))
        snapshot = Snapshot.load(folder / SNAPSHOT)
        snapshot.require_whole()
        snapshot.export_old(snapshot.edits(), folder / "before")
        snapshot.export_old_linked(snapshot.changed_linked_files(), folder / "before")
    except Exception as error:
        store.remove_journal()
        outcome.message += f" The old files could not be taken from the snapshot: {_reason(error)}"
    else:
        close_attempt(snapshot, store)
        outcome.message += f" What the snapshot had of the files that differ is in {folder / 'before'}."
    return outcome


def _reason(error: Exception) -> str:
    if isinstance(error, (OSError, CcoError)):
        return as_cco_error(error).cause
    return f"{error}."


def _ask_for_force(folder: Path) -> RunOutcome:
    return RunOutcome(
        state="blocked",
        diagnostic="recovery_needed",
        message=_HEAD_HAS_MOVED,
        exit_code=2,
        run_dir=str(folder.parent),
        next_command="cco recover --force",
    )


def _finish_rollback(store: RunStore, snapshot: Snapshot, folder: Path) -> RunOutcome:
    report = roll_back(snapshot, folder)
    attempt = Attempt()
    message = f"What had changed since the run began is saved in {report.folder}."
    if report.errors:
        message = "The run is still unfinished."
    attempt.fail("interrupted", message)
    attempt.add_rejection(conclude_rollback(report, snapshot, store))
    outcome = RunOutcome.of_attempts([attempt], str(folder.parent), success="rolled_back")
    if outcome.state == "rolled_back":
        _note_in_envelope(folder.parent, outcome)
    return outcome


def _note_in_envelope(run_dir: Path, outcome: RunOutcome) -> None:
    """Replace the `blocked` that a run recorded when its own rollback failed. A killed run has no envelope."""
    with contextlib.suppress(CcoError, OSError):  # the files are back, and that must still be reported
        envelope = read_versioned(run_dir / ENVELOPE, FORMAT_VERSION, ())
        if envelope:
            message = f"`cco recover` finished the rollback. {outcome.message}"
            envelope.update(
                state=outcome.state, diagnostic=outcome.diagnostic, message=message, next_command=None
            )
            write_json(run_dir / ENVELOPE, envelope)


def _end_processes(journal: Journal) -> None:
    """End the processes that the run left behind. Refuses while the program that it waited for still works."""
    working = _still_working(journal)
    if working:
        pids = " ".join(str(process.pid) for process in working)
        raise CcoError(
            "run_in_progress",
            f"The run's executor is still working (process {pids}).",
            f"Wait for it, or run `kill {pids}`; then run `cco recover`.",
        )
    descendants.end_all(lambda: descendants.marked(journal.mark))


def _still_working(journal: Journal) -> set[psutil.Process]:
    if not journal.process:  # the run died before it could note the process
        return descendants.marked(journal.mark)
    pid, start_time = journal.process
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        # The id may have gone to another process since.
        is_the_same = abs(process.create_time() - start_time) < _START_TIME_TOLERANCE_SECONDS
        if is_the_same and descendants.is_alive(process):
            return {process}
    return set()


def _head_has_moved(snapshot: Snapshot) -> bool:
    old = snapshot.top.refs
    try:
        with shadow_of(snapshot.top.git_dir) as git:
            now = read_refs(git)
    except CcoError:
        return False  # a git directory that git cannot read holds no new work of the user's
    return now.branch != old.branch or now.head not in (old.head, None)
