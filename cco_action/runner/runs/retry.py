"""`cco runs retry`: what a run was asked, so that a new one can be asked the same."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cco_action.engine.trust import HEADS
from cco_action.errors import CcoError
from cco_action.execution.settings import IsolationOptions
from cco_action.git.repo import Repo
from cco_action.runner import diffstat
from cco_action.runner.contract import Contract, typed_contract
from cco_action.runner.place import RunPlace
from cco_action.runner.routing import ExecutorChoice
from cco_action.runner.runs.apply import require_ended
from cco_action.runner.runs.catalog import StoredRun
from cco_action.runner.runs.whole_work import whole_work


@contextmanager
def place(run: StoredRun, typed: RunPlace, has_a_further_goal: bool) -> Iterator[RunPlace]:
    """Where the new run goes on from. What is typed now goes over what the run had."""
    require_ended(run)
    if run.was_kept and not has_a_further_goal:
        cause = f"The work of {run.id} was kept, so there is nothing to retry."
        raise _not_retryable(
            cause, "Say what more to do with --goal, or name a rejected run from `cco runs`."
        )
    isolated = run.is_isolated if typed.isolated is None else typed.isolated
    options = _options(run.options, typed.options, isolated)
    branch = run.outcome.get("branch") if run.was_kept else run.asked.get("branch")
    with Repo.open(str(run.store.work_tree)) as repo:
        if not isolated or not run.is_isolated or f"{HEADS}{branch}" not in repo.refs:
            branch = None
    patch = diffstat.saved_patch(run.folder)
    if not patch or (branch and run.was_kept):
        yield RunPlace(isolated, options, branch)
        return
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:  # the new run may clear the old one's folder
        copy, work = Path(folder, patch.name), patch.read_bytes()
        copy.write_bytes(work if branch else whole_work(run, work, None)[0])
        yield RunPlace(isolated, options, branch, copy)


def _options(earlier: IsolationOptions, typed: IsolationOptions, isolated: bool) -> IsolationOptions:
    """The earlier run's options with the typed ones added. Only --no-sandbox must be given each time."""
    return IsolationOptions(
        no_sandbox=typed.no_sandbox,
        setup=typed.setup or (earlier.setup if isolated else ()),
        readable=[*earlier.readable, *typed.readable],
        env=[*earlier.env, *typed.env],
        network=earlier.network or typed.network,
    )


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


def choice(run: StoredRun, typed: ExecutorChoice) -> ExecutorChoice:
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


def _earlier_choice(run: StoredRun) -> ExecutorChoice:
    if run.record:
        return ExecutorChoice(*(run.record.choice[name] for name in ExecutorChoice._fields))
    if run.routing.get("task_class"):
        return ExecutorChoice(task_class=run.routing["task_class"])
    if run.attempts and run.attempts[-1]["executor"] != "command":
        return ExecutorChoice(run.attempts[-1]["executor"], run.attempts[-1]["model"])
    cause = f"An earlier cco made {run.id}, and did not record its executor."
    raise _not_retryable(cause, "Give --executor, or the command again after --.")


def _not_retryable(cause: str, fix: str) -> CcoError:
    return CcoError("run_not_retryable", cause, fix)
