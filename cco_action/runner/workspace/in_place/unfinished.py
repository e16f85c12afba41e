"""What the next command says of a run that did not come to its end."""

import contextlib
import json
from pathlib import Path

from cco_action.errors import RecoveryNeeded
from cco_action.execution.folders import remove_tree
from cco_action.runner.store import ENVELOPE, RunStore
from cco_action.runner.workspace.in_place.remainder import Remainder
from cco_action.runner.workspace.in_place.snapshot import DAMAGE, SNAPSHOT

RECOVER = "cco recover"
ABANDON = "cco recover --abandon"


def refusal(store: RunStore) -> RecoveryNeeded:
    """Why no run can start while there is a journal."""
    try:
        attempt_folder = Path(store.read_journal().attempt)
        remainder = Remainder.load(attempt_folder / SNAPSHOT)
    except DAMAGE as error:
        return damaged(store, error)
    if remainder and remainder.errors:
        cause = f"The rollback of an earlier run here failed: {remainder.errors[0]}"
        fix = f"Put that right, then run `{RECOVER}`. It leaves alone what you have changed since."
        return RecoveryNeeded(cause, fix, RECOVER)
    if remainder or _last_advice(attempt_folder.parent) == ABANDON:
        cause = f"An earlier run here could not be rolled back in full; see {attempt_folder.parent}."
        fix = f"Repair by hand what it named, then run `{ABANDON}`, which changes no file."
        return RecoveryNeeded(cause, fix, ABANDON)
    fix = (
        f"Run `{RECOVER}`. It moves all changes since that run began, yours too, to the run's folder. "
        f"To keep the work tree as it is, run `{ABANDON}`."
    )
    return RecoveryNeeded("An earlier run here did not finish its rollback.", fix, RECOVER)


def damaged(store: RunStore, error: Exception) -> RecoveryNeeded:
    cause = (
        f"The record of the unfinished run in {store.folder} cannot be used: {error}. No file was touched."
    )
    return RecoveryNeeded(cause, f"Check the work tree by hand, then run `{ABANDON}`.", ABANDON)


def _last_advice(run_folder: Path) -> object:
    """The command that a run's envelope advises. An older cco kept no remainder, so only this tells."""
    with contextlib.suppress(*DAMAGE):
        return json.loads((run_folder / ENVELOPE).read_bytes())["next_command"]
    return None


def settle_kept_run(store: RunStore) -> str:
    """Clear what a kill just after the last kept run left. Returns a sentence on that run, or nothing."""
    try:
        attempt_folder = Path(store.read_kept_journal().attempt)
    except DAMAGE:
        return ""
    if not attempt_folder.is_dir() or (attempt_folder.parent / ENVELOPE).exists():
        return ""
    remove_tree(attempt_folder / SNAPSHOT)
    return (
        f"The last run ({attempt_folder.parent}) passed its checks and its work was kept in the work tree, "
        "but cco could not record the end. If it ran a task, the evidence or the commit may be missing."
    )
