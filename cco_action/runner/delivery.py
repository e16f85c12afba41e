"""The end of an isolated run whose work passed: a branch, or else a saved patch."""

import contextlib
from pathlib import Path

from cco_action.errors import CcoError, as_cco_error
from cco_action.files import write_atomic
from cco_action.runner.outcome import RunOutcome
from cco_action.runner.store import KEPT_PATCH, PATCH
from cco_action.runner.workspace.clone.workspace import Isolated
from cco_action.runner.workspace.interface import CommitRequest


def describe(workspace: Isolated, outcome: RunOutcome) -> None:
    outcome.isolated = True
    outcome.sandbox = workspace.clone.is_sandboxed
    outcome.sandbox_reason = workspace.clone.sandbox_reason
    outcome.run_warnings = workspace.warnings


def deliver(workspace: Isolated, request: CommitRequest | None, outcome: RunOutcome, run_dir: Path) -> None:
    if outcome.state != "ready":  # a task could not be completed
        _save_instead(workspace, outcome, run_dir)
        return
    try:
        delivery = workspace.deliver(request, run_dir)
    except Exception as error:
        outcome.diagnostic = "delivery_failed"
        outcome.message += f" The branch could not be made: {as_cco_error(error).cause}"
        _save_instead(workspace, outcome, run_dir)
        return
    if delivery:
        outcome.branch, outcome.commit, outcome.push_command = delivery


def _save_instead(workspace: Isolated, outcome: RunOutcome, run_dir: Path) -> None:
    with contextlib.suppress(OSError, CcoError):  # the patch of the last scope check is there already
        write_atomic(run_dir / PATCH, workspace.undelivered_patch())
    (run_dir / KEPT_PATCH).unlink(missing_ok=True)
    outcome.state = "rolled_back"
    outcome.exit_code = 1
    outcome.next_command = None
