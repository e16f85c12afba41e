"""A whole run: preflight, then attempts up the tiers until one is kept or there is a reason to stop."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from cco_action.errors import CcoError, UsageError, as_cco_error
from cco_action.execution.processes import Supervisor
from cco_action.execution.settings import settings_for
from cco_action.report.progress import Progress
from cco_action.runner import delivery, preflight, prompt, routing
from cco_action.runner.attempt import GuardedAttempt
from cco_action.runner.outcome import Attempt, RunOutcome, total_cost
from cco_action.runner.place import RunPlace
from cco_action.runner.preflight import ContractSource, RunPlan
from cco_action.runner.record import write_json
from cco_action.runner.routing import ExecutorChoice
from cco_action.runner.store import ENVELOPE, PATCH, RunStore
from cco_action.runner.workspace.clone.saving import save_and_clear_abandoned
from cco_action.runner.workspace.clone.workspace import Isolated
from cco_action.runner.workspace.interface import CommitRequest, Workspace

# It may add to the outcome before that is recorded, and say how an isolated run's work is to be committed.
WhenKept = Callable[[RunOutcome, Supervisor], CommitRequest | None]


def guarded_run(
    store: RunStore,
    source: ContractSource,
    choice: ExecutorChoice,
    place: RunPlace,
    when_kept: WhenKept | None = None,
) -> RunOutcome:
    """Carry out a run, and record how it ended. Raises CcoError if the run cannot start."""
    work_tree = str(store.work_tree)
    save_and_clear_abandoned(store)
    with contextlib.ExitStack() as held:
        workspace, plan = _preflight(held, store, source, choice, place)
        record = plan.record(choice, place, isinstance(workspace, Isolated))
        run_dir = held.enter_context(store.new_run(record))
        supervisor = held.enter_context(Supervisor(work_tree, Progress()))
        try:
            attempts, stop_reason = _try_tiers(plan, workspace, supervisor, run_dir)
        except CcoError as error:  # without an envelope, the run would be listed as killed
            _write_envelope(run_dir, RunOutcome.blocked(error), plan, choice)
            raise
        outcome = RunOutcome.of_attempts(attempts, str(run_dir), success="ready")
        outcome.work_tree = work_tree
        outcome.stop_reason = stop_reason
        outcome.no_sandbox_option = place.options.no_sandbox
        outcome.start_warnings = plan.limits.contract.warnings
        _conclude(outcome, workspace, supervisor, run_dir, when_kept)
        _write_envelope(run_dir, outcome, plan, choice)
    return outcome


def _preflight(
    held: contextlib.ExitStack,
    store: RunStore,
    source: ContractSource,
    choice: ExecutorChoice,
    place: RunPlace,
) -> tuple[Workspace, RunPlan]:
    """Choose the workspace and plan the run. The workspace stays reserved until `held` is closed."""
    work_tree = str(store.work_tree)
    if store.is_unfinished and not place.isolated:
        # A run in place has the repository, or was killed with it. HEAD and git's config may be its agent's.
        with _in_place(store, place).reserved():
            pass
    with preflight.opened(work_tree) as trust:
        policy = trust.policy
        workspace: Workspace
        is_isolated = policy.runner.isolated if place.isolated is None else place.isolated
        if is_isolated:
            preflight.trusted_policy(trust)  # a broken policy is reported before a clone is made
            policy.runner = settings_for(policy, trust.repo, place.options)
            workspace = Isolated(store, place.patch, place.branch)
        else:
            workspace = _in_place(store, place)
        held.enter_context(workspace.reserved())
        return workspace, preflight.plan(work_tree, trust, source, choice, workspace)


def _in_place(store: RunStore, place: RunPlace) -> Workspace:
    from cco_action.runner.workspace.in_place.workspace import InPlace  # slow to import

    if place.options.setup:
        raise UsageError("--setup prepares a private clone, and this run is in place.", "Give --isolated.")
    return InPlace(store, place.patch)


def _conclude(
    outcome: RunOutcome,
    workspace: Workspace,
    supervisor: Supervisor,
    run_dir: Path,
    when_kept: WhenKept | None,
) -> None:
    if isinstance(workspace, Isolated):
        delivery.describe(workspace, outcome)
    if outcome.state != "ready":
        return
    if not isinstance(workspace, Isolated):
        _drop_rejected_patch(run_dir)
    request = None
    if when_kept:
        request = when_kept(outcome, supervisor)
    if isinstance(workspace, Isolated):
        with supervisor.undisturbed():
            delivery.deliver(workspace, request, outcome, run_dir)
        if outcome.state == "ready":  # only now, so that a kill before the delivery loses nothing
            _drop_rejected_patch(run_dir)


def _try_tiers(
    plan: RunPlan, workspace: Workspace, supervisor: Supervisor, run_dir: Path
) -> tuple[list[Attempt], str]:
    """The attempts that were made, and why no more were."""
    settings = plan.limits.policy.runner
    attempts: list[Attempt] = []
    while True:
        tier = plan.tiers[len(attempts)]
        limits = plan.limits._replace(agent=tier.agent_name)
        attempt = GuardedAttempt(limits, tier, supervisor, run_dir / f"attempt-{len(attempts) + 1}")
        text = prompt.build(limits, attempts, isinstance(workspace, Isolated))
        try:
            attempts.append(attempt.run(workspace, text, routing.budget_left(attempts, settings)))
        except Exception as error:
            if not attempts:
                raise
            attempts[-1].message += f" The next attempt could not start: {as_cco_error(error)}"
            return attempts, "not_retryable"
        if supervisor.is_interrupted and attempts[-1].diagnostic:
            return attempts, "not_retryable"
        reason = routing.stop_reason(attempts, len(plan.tiers), settings)
        if reason:
            return attempts, reason


def _drop_rejected_patch(run_dir: Path) -> None:
    """Remove the patch of an earlier attempt from the run's folder.

    A kept run has no rejected work to offer. An earlier attempt's own folder still has its patch.
    """
    with contextlib.suppress(OSError):
        (run_dir / PATCH).unlink()


def _write_envelope(run_dir: Path, outcome: RunOutcome, plan: RunPlan, choice: ExecutorChoice) -> None:
    envelope = {
        **outcome.as_json(),
        "goal": plan.limits.contract.goal,
        "work_tree": outcome.work_tree,
        "routing": {
            "task_class": choice.task_class,
            "stop_reason": outcome.stop_reason,
            "total_cost_usd": total_cost(outcome.attempts),
            "attempts": [attempt.as_json() for attempt in outcome.attempts],
        },
    }
    try:
        write_json(run_dir / ENVELOPE, envelope)
    except OSError as error:
        outcome.message += f" {ENVELOPE} could not be written: {error.strerror}."
