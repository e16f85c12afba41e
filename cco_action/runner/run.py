"""A whole run: preflight, then attempts up the tiers until one is kept or there is a reason to stop."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path

from cco_action.errors import CcoError, as_cco_error
from cco_action.files import write_atomic
from cco_action.report.progress import Progress
from cco_action.runner import preflight, prompt, routing
from cco_action.runner.attempt import GuardedAttempt
from cco_action.runner.outcome import Attempt, Outcome, total_cost
from cco_action.runner.preflight import ContractSource, Plan
from cco_action.runner.processes import Supervisor
from cco_action.runner.routing import Choice
from cco_action.runner.store import Store
from cco_action.runner.summary import shortened
from cco_action.runner.workspace.in_place import rescue

ENVELOPE = "execution_envelope.json"


def guarded_run(
    store: Store,
    source: ContractSource,
    choice: Choice,
    when_kept: Callable[[Outcome, Supervisor], None] | None = None,
) -> Outcome:
    """Raises CcoError if the run cannot start."""
    with store.locked():
        if store.is_unfinished:
            raise CcoError(
                "recovery_needed", "An earlier run here did not finish its rollback.", "Run `cco recover`."
            )
        plan = preflight.plan(str(store.work_tree), source, choice)
        run_dir = store.new_run()
        with Supervisor(plan.layout.work_tree, Progress()) as supervisor:
            attempts, stop_reason = _attempts(plan, store, supervisor, run_dir)
            last = attempts[-1]
            state = (
                "blocked"
                if last.diagnostic == "rollback_failed"
                else "rolled_back"
                if last.diagnostic
                else "ready"
            )
            outcome = Outcome(
                state,
                last.diagnostic,
                last.message,
                int(state != "ready"),
                str(run_dir),
                last.next_command,
                attempts,
                work_tree=plan.layout.work_tree,
                stop_reason=stop_reason,
            )
            if when_kept and state == "ready":
                when_kept(outcome, supervisor)
            record = {
                "task_class": choice.task_class,
                "stop_reason": stop_reason,
                "total_cost_usd": total_cost(attempts),
                "attempts": [attempt.as_json() for attempt in attempts],
            }
            envelope = {
                **outcome.as_json(),
                "goal": plan.limits.contract.goal,
                "work_tree": plan.layout.work_tree,
                "routing": record,
            }
            try:
                write_atomic(run_dir / ENVELOPE, json.dumps(envelope, indent=2).encode() + b"\n")
            except OSError as error:
                outcome.message += f" {ENVELOPE} could not be written: {error.strerror}."
    return outcome


def _attempts(plan: Plan, store: Store, supervisor: Supervisor, run_dir: Path) -> tuple[list[Attempt], str]:
    attempts: list[Attempt] = []
    while True:
        text = prompt.build(plan.limits.contract, _why(attempts[-1]) if attempts else None)
        attempt = GuardedAttempt(
            plan, plan.tiers[len(attempts)], store, supervisor, run_dir / f"attempt-{len(attempts) + 1}"
        )
        try:
            attempts.append(attempt.run(text, routing.budget_left(attempts, plan.settings)))
        except Exception as error:
            if not attempts or store.is_unfinished:
                raise
            attempts[-1].message += f" The next attempt could not start: {as_cco_error(error)}"
            return attempts, "not_retryable"
        if not attempts[-1].diagnostic:
            with contextlib.suppress(OSError):
                (run_dir / rescue.PATCH).unlink()  # an earlier attempt's; its own folder still has it
        reason = (
            "not_retryable"
            if supervisor.is_interrupted and attempts[-1].diagnostic
            else routing.stop_reason(attempts, len(plan.tiers), plan.settings)
        )
        if reason:
            return attempts, reason


def _why(attempt: Attempt) -> str:
    violations = shortened([f"{each.kind}: {each.path}" for each in attempt.violations])
    output = [each.output for each in attempt.verified if not each.passed]
    return "\n".join([f"{attempt.diagnostic}: {attempt.message}", *violations, *output])
