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
from cco_action.runner.runs.whole_work import whole_work
from cco_action.runner.store import LEFT_OUT_OF_PATCH, RunStore


class AppliedWork(NamedTuple):
    """What `cco runs apply` wrote, and what it could not."""

    stats: Sequence[FileStat]  # of what was written; empty if the work tree already had the work
    left_out: Sequence[str] = ()  # ignored files, which no patch holds


def require_ended(run: StoredRun) -> None:
    if run.state == "running":
        raise CcoError("run_in_progress", f"{run.id} is still working.", "Wait for it to end.")
    if run.state == "unreadable":
        raise CcoError("run_unreadable", f"{run.id} cannot be read.", f"See `cco runs show {run.id}`.")
    if run.awaits_recovery:
        raise _recovery_needed()


def require_kept(run: StoredRun) -> None:
    """Refuse a run whose work was rejected. Such work is applied only if the user names the run."""
    require_ended(run)
    if not run.was_kept:
        cause = f"The latest run, {run.id}, was not kept."
        raise Refused(
            "apply_refused", cause, f"To take its work all the same, name it: `cco runs apply {run.id}`."
        )


def apply(store: RunStore, run: StoredRun) -> AppliedWork:
    require_ended(run)
    file = _whole_patch(run)
    own_patch = file.read_bytes()
    patch, made_at = whole_work(run, own_patch, store.work_tree)
    with store.locked():  # a run in place would take the work for its agent's, and roll it back
        if store.is_unfinished:
            raise _recovery_needed()
        try:
            stats = lay_over(store.work_tree, patch, copies_in=run.folder, made_at=made_at)
        except DoesNotFit as error:
            raise _refusal(store, run, str(error), file) from None
    ignored = [each["path"] for each in run.findings if each["kind"] == "new_ignored_file"]
    in_the_patch = {stat.path for stat in patches.file_stats(own_patch)}
    return AppliedWork(stats, sorted({*run.changed_files, *ignored} - in_the_patch))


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


def _refusal(store: RunStore, run: StoredRun, reason: str, patch: Path) -> Refused:
    by_hand = f"git -C {shell_word(str(store.work_tree))} apply --reject {shell_word(str(patch))}"
    fix = f"Move those changes of yours aside and apply again, or merge by hand with `{by_hand}`."
    return Refused("apply_refused", f"Nothing of {run.id} was applied. {reason}", fix)


def _recovery_needed() -> CcoError:
    return CcoError("recovery_needed", "A run in place did not finish its rollback.", "Run `cco recover`.")
