"""`cco runs apply`: take a run's work into the work tree, all of it or none."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import CcoError, Refused
from cco_action.escape import shell_word
from cco_action.git import patches
from cco_action.git.patches import FileStat
from cco_action.runner import diffstat
from cco_action.runner.patching import DoesNotFit, lay_over
from cco_action.runner.runs.catalog import StoredRun
from cco_action.runner.store import LEFT_OUT_OF_PATCH, Store


class Applied(NamedTuple):
    stats: Sequence[FileStat]  # of what was written; empty if the work tree already had the work
    left_out: Sequence[str] = ()  # ignored files, which no patch holds


def require_ended(run: StoredRun) -> None:
    if run.state == "running":
        raise CcoError("run_in_progress", f"{run.id} is still working.", "Wait for it to end.")
    if run.state == "unreadable":
        raise CcoError("run_unreadable", f"{run.id} cannot be read.", f"See `cco runs show {run.id}`.")
    if run.awaits_recovery:
        raise _recovery_needed()


def apply(store: Store, run: StoredRun) -> Applied:
    require_ended(run)
    file = _whole_patch(run)
    patch = file.read_bytes()
    paths = [stat.path for stat in patches.file_stats(patch)]
    start_commit = run.record.start_commit if run.record else None
    with store.locked():  # a run in place would take the work for its agent's, and roll it back
        if store.is_unfinished:
            raise _recovery_needed()
        try:
            stats = lay_over(store.work_tree, patch, copies_in=run.folder, made_at=start_commit)
        except DoesNotFit as error:
            raise _refusal(run, str(error), file) from None
    return Applied(stats, sorted(set(run.changed_files) - set(paths)))


def _whole_patch(run: StoredRun) -> Path:
    if LEFT_OUT_OF_PATCH in run.outcome["message"]:
        cause = f"Some files of {run.id} did not fit in its patch, so nothing was changed."
        raise Refused(
            "apply_refused", cause, f"Copy the files from the last attempt's saved/ in {run.folder}."
        )
    patch = diffstat.saved_patch(run.folder)
    if not patch:
        raise Refused(
            "apply_refused", f"{run.id} saved no work to take.", "Name another run from `cco runs`."
        )
    return patch


def _refusal(run: StoredRun, reason: str, patch: Path) -> Refused:
    by_hand = f"git apply --reject {shell_word(str(patch))}"
    fix = f"Move those changes of yours aside and apply again, or merge by hand with `{by_hand}` at the top."
    return Refused("apply_refused", f"Nothing of {run.id} was applied. {reason}", fix)


def _recovery_needed() -> CcoError:
    return CcoError("recovery_needed", "A run in place did not finish its rollback.", "Run `cco recover`.")
