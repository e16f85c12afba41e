"""`cco runs retry`: what a rejected run was asked, so that a new one can be asked the same."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.runner import diffstat
from cco_action.runner.contract import Contract, typed_contract
from cco_action.runner.routing import Choice
from cco_action.runner.runs.apply import require_ended
from cco_action.runner.runs.catalog import StoredRun


@contextmanager
def rejected_work(run: StoredRun) -> Iterator[Path | None]:
    """A copy of the patch, since the new run may clear the old one's folder. None if it changed nothing."""
    _require_rejected(run)
    patch = diffstat.saved_patch(run.folder)
    if not patch:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:
        yield Path(shutil.copy(patch, folder))


def _require_rejected(run: StoredRun) -> None:
    require_ended(run)
    if run.state == "ready" or (run.state, run.outcome["diagnostic"]) == ("blocked", "completion_failed"):
        cause = f"The work of {run.id} was kept, so there is nothing to retry."
        raise _not_retryable(cause, "Name a rejected run from `cco runs`, or start a new one with `cco run`.")


def contract(run: StoredRun, allow: Sequence[str], forbid: Sequence[str], verify: Sequence[str]) -> Contract:
    """The run's contract, with these added."""
    if not run.record:
        if not allow or not run.goal:
            cause = f"An earlier cco made {run.id}, and did not record its contract."
            raise _not_retryable(cause, "Give the limits again, with --allow, --forbid and --verify.")
        return typed_contract(run.goal, allow, forbid, verify)
    recorded = run.record.contract
    widened = typed_contract(
        run.goal,
        [*recorded["allowed_files"], *allow],
        [*recorded["forbidden_files"], *forbid],
        [*recorded["verify_commands"], *verify],
    )
    # The commands of a contract file still need the allowlist.
    typed = frozenset([*recorded["typed_commands"], *verify])
    return widened._replace(typed_commands=typed, file=recorded["file"])


def choice(run: StoredRun, typed: Choice) -> Choice:
    """The run's executor, unless another is typed."""
    if typed.executor or typed.task_class or typed.command:
        return typed
    earlier = _earlier_choice(run)
    if not typed.model:
        return earlier
    if earlier.task_class:
        raise _not_retryable(
            f"{run.id} took its models from runner.routing.", "Give --executor with --model."
        )
    return earlier._replace(model=typed.model)


def _earlier_choice(run: StoredRun) -> Choice:
    if run.record:
        return Choice(*(run.record.choice[name] for name in Choice._fields))
    if run.routing.get("task_class"):
        return Choice(task_class=run.routing["task_class"])
    if run.attempts and run.attempts[-1]["executor"] != "command":
        return Choice(run.attempts[-1]["executor"], run.attempts[-1]["model"])
    cause = f"An earlier cco made {run.id}, and did not record its executor."
    raise _not_retryable(cause, "Give --executor, or the command again after --.")


def _not_retryable(cause: str, fix: str) -> CcoError:
    return CcoError("run_not_retryable", cause, fix)
