"""Which executors a run may use, and when it moves up a tier."""

import os
import shlex
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.policy import agents
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner.agents import BUILT_IN
from cco_action.runner.agents.base import AgentProgram, LiteralCommand
from cco_action.runner.outcome import Attempt, total_cost

RETRYABLE = ("verify_failed", "unexpected_mutation", "executor_failed")


class ExecutorChoice(NamedTuple):
    """The executor that the command line asks for."""

    executor: str | None = None
    model: str | None = None
    task_class: str | None = None
    command: Sequence[str] = ()


class Tier(NamedTuple):
    """One executor and model that a run may try."""

    executor: str
    model: str | None
    agent: AgentProgram

    @property
    def agent_name(self) -> str:
        """The known agent that the executor, or else its program, is named after."""
        for name in (self.executor, os.path.basename(self.agent.command[0])):
            if name in agents.NAMES:
                return name
        return agents.UNNAMED


def require_task_class(choice: ExecutorChoice, settings: RunnerSettings) -> None:
    if choice.task_class and choice.task_class not in settings.routing:
        known = ", ".join(settings.routing) or "none"
        raise CcoError(
            "unknown_route",
            f"runner.routing has no task class '{choice.task_class}' (it has: {known}).",
            "Add it to .cco.yaml on the default branch.",
        )


def tiers(choice: ExecutorChoice, settings: RunnerSettings, work_tree: str) -> list[Tier]:
    """The tiers to try, weakest first. Raises CcoError if one that the run could reach cannot be started."""
    if choice.command:
        chosen = [_typed_command(choice)]
    elif choice.task_class:
        route = settings.routing[choice.task_class]
        chosen = [_named_executor(step["executor"], step.get("model"), settings, work_tree) for step in route]
    else:
        chosen = [_named_executor(choice.executor or _first_on_path(), choice.model, settings, work_tree)]
    for tier in chosen[: settings.max_escalations + 1]:
        _require_startable(tier, work_tree)
    return chosen


def budget_left(attempts: Sequence[Attempt], settings: RunnerSettings) -> float | None:
    """The dollars left for more attempts, or None if there is no budget. An unknown cost uses up all of it."""
    budget = settings.max_budget_usd_per_task
    if budget is None:
        return None
    spent = total_cost(attempts)
    if spent is None:
        return 0.0
    return max(round(budget - spent, 9), 0.0)


def stop_reason(attempts: Sequence[Attempt], tier_count: int, settings: RunnerSettings) -> str | None:
    """Why the run makes no more attempts, or None to go on to the next tier."""
    diagnostic = attempts[-1].diagnostic
    if diagnostic is None:
        return "succeeded"
    if diagnostic not in RETRYABLE:
        return "not_retryable"
    if len(attempts) >= tier_count:
        return "no_stronger_tier"
    if len(attempts) > settings.max_escalations:
        return "max_escalations"
    if budget_left(attempts, settings) == 0:
        return "budget_exhausted"
    return None


def _typed_command(choice: ExecutorChoice) -> Tier:
    program, *arguments = choice.command
    if "/" in program and os.path.exists(program):
        program = os.path.abspath(program)  # it was typed in the current folder, but runs at the top
    if choice.model:
        return Tier("command", choice.model, AgentProgram([program, *arguments]))
    return Tier("command", choice.model, LiteralCommand([program, *arguments]))


def _first_on_path() -> str:
    for name in BUILT_IN:
        if shutil.which(name):
            return name
    raise _missing(
        "None of claude, codex and opencode is on PATH.",
        "Install one, use --executor NAME, or give a command after --.",
    )


def _named_executor(name: str, model: str | None, settings: RunnerSettings, work_tree: str) -> Tier:
    if name in settings.executors:
        return Tier(name, model, AgentProgram(_configured_command(name, settings, work_tree)))
    if name in BUILT_IN:
        return Tier(name, model, BUILT_IN[name]([name]))
    known = ", ".join([*BUILT_IN, *settings.executors])
    raise _missing(
        f"There is no executor '{name}' (there are: {known}).",
        "Add it to runner.executors in .cco.yaml on the default branch.",
    )


def _configured_command(name: str, settings: RunnerSettings, work_tree: str) -> list[str]:
    """An executor's command from the policy.

    A single text is a whole command line, unless it is the path of a program.
    """
    command: list[str] = settings.executors[name]["command"]
    if len(command) > 1 or os.path.isfile(os.path.join(work_tree, command[0])):
        return command
    try:
        return shlex.split(command[0]) or command
    except ValueError:
        cause = f"The command of the executor '{name}' has an unclosed quote."
        raise _missing(cause, "Close it in runner.executors.") from None


def _require_startable(tier: Tier, work_tree: str) -> None:
    model = tier.model or ""
    program = tier.agent.command[0].replace("{model}", model)
    location = os.path.join(work_tree, program) if "/" in program else program
    if not shutil.which(location):
        cause = f"The executor's program '{program}' was not found, or is not executable."
        raise _missing(cause, "Install it, or put it on PATH.")
    if model.startswith("-"):  # the CLI would take it for an option
        raise _missing(f"'{model}' is not the name of a model.", "Give a name that does not start with '-'.")


def _missing(cause: str, fix: str) -> CcoError:
    return CcoError("executor_missing", cause, fix)
