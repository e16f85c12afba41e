"""Which executors a run may use, and when it moves up a tier."""

import os
import shlex
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner.agents import BUILT_IN
from cco_action.runner.agents.base import Agent, Call
from cco_action.runner.outcome import Attempt, total_cost

RETRYABLE = ("verify_failed", "unexpected_mutation", "executor_failed")


class Choice(NamedTuple):
    """What the command line asks for."""

    executor: str | None = None
    model: str | None = None
    task_class: str | None = None
    command: Sequence[str] = ()


class Tier(NamedTuple):
    executor: str
    model: str | None
    agent: Agent


class _AsTyped(Agent):
    """With no --model, "{model}" in a command line is the user's own text."""

    def argv(self, call: Call) -> list[str]:
        return list(self.command)


def require_task_class(choice: Choice, settings: RunnerSettings) -> None:
    if choice.task_class and choice.task_class not in settings.routing:
        known = ", ".join(settings.routing) or "none"
        raise CcoError(
            "unknown_route",
            f"runner.routing has no task class '{choice.task_class}' (it has: {known}).",
            "Add it to .cco.yaml on the default branch.",
        )


def _missing(cause: str, fix: str) -> CcoError:
    return CcoError("executor_missing", cause, fix)


def tiers(choice: Choice, settings: RunnerSettings, work_tree: str) -> list[Tier]:
    if choice.command:
        # The command runs at the top of the work tree, but was typed in the current folder.
        program, *rest = choice.command
        program = os.path.abspath(program) if "/" in program and os.path.exists(program) else program
        found = [Tier("command", choice.model, (Agent if choice.model else _AsTyped)([program, *rest]))]
    elif choice.task_class:
        found = [
            _tier(each["executor"], each.get("model"), settings, work_tree)
            for each in settings.routing[choice.task_class]
        ]
    else:
        name = choice.executor or next((name for name in BUILT_IN if shutil.which(name)), None)
        if not name:
            raise _missing(
                "None of claude, codex and opencode is on PATH.",
                "Install one, use --executor NAME, or give a command after --.",
            )
        found = [_tier(name, choice.model, settings, work_tree)]
    for tier in found[: settings.max_escalations + 1]:
        program = tier.agent.command[0].replace("{model}", tier.model or "")
        if not shutil.which(os.path.join(work_tree, program) if "/" in program else program):
            raise _missing(
                f"The executor's program '{program}' was not found, or is not executable.",
                "Install it, or put it on PATH.",
            )
        if (tier.model or "").startswith("-"):
            raise _missing(
                f"'{tier.model}' is not the name of a model.", "Give a name that does not start with '-'."
            )
    return found


def _argv(name: str, command: list[str], work_tree: str) -> list[str]:
    """A single text is a command line, unless it is the path of a program."""
    if len(command) > 1 or os.path.isfile(os.path.join(work_tree, command[0])):
        return command
    try:
        return shlex.split(command[0]) or command
    except ValueError:
        raise _missing(
            f"The command of the executor '{name}' has an unclosed quote.", "Close it in runner.executors."
        ) from None


def _tier(name: str, model: str | None, settings: RunnerSettings, work_tree: str) -> Tier:
    if name in settings.executors:
        return Tier(name, model, Agent(_argv(name, settings.executors[name]["command"], work_tree)))
    if name not in BUILT_IN:
        known = ", ".join([*BUILT_IN, *settings.executors])
        raise _missing(
            f"There is no executor '{name}' (there are: {known}).",
            "Add it to runner.executors in .cco.yaml on the default branch.",
        )
    return Tier(name, model, BUILT_IN[name]([name]))


def budget_left(attempts: Sequence[Attempt], settings: RunnerSettings) -> float | None:
    """None with no budget. An unknown cost uses up all of it."""
    budget, spent = settings.max_budget_usd_per_task, total_cost(attempts)
    if budget is None:
        return None
    return 0.0 if spent is None else max(round(budget - spent, 9), 0.0)


def stop_reason(attempts: Sequence[Attempt], tier_count: int, settings: RunnerSettings) -> str | None:
    """None to go on to the next tier."""
    diagnostic = attempts[-1].diagnostic
    reasons = {
        "succeeded": diagnostic is None,
        "not_retryable": diagnostic not in RETRYABLE,
        "no_stronger_tier": len(attempts) >= tier_count,
        "max_escalations": len(attempts) > settings.max_escalations,
        "budget_exhausted": budget_left(attempts, settings) == 0,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)
