"""The closing summary of a run."""

from collections.abc import Sequence
from pathlib import Path

from cco_action.escape import printable, shell_word
from cco_action.report.style import Paint
from cco_action.runner.outcome import Attempt, Outcome, total_cost
from cco_action.runner.workspace.in_place.rescue import PATCH
from cco_action.text import counted

_SHOWN = 20
_TITLES = {"ready": ("kept", "green"), "rolled_back": ("rolled back", "red"), "blocked": ("blocked", "red")}
_STOPS = {
    "max_escalations": "A stronger tier was not tried: runner.max_escalations is reached.",
    "budget_exhausted": "A stronger tier was not tried: runner.max_budget_usd_per_task is spent, or a cost is unknown.",
}
_ADVICE = {
    "unexpected_mutation": "change the goal or the limits, and run again",
    "verify_failed": "read the verify log, sharpen the goal, and run again",
    "executor_failed": "read the executor's logs, put the cause right, and run again",
    "executor_timeout": "narrow the goal or raise runner.timeout_seconds, and run again",
}


def shortened(lines: Sequence[str]) -> list[str]:
    more = [f"... and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN else []
    return [f"  {printable(line)}" for line in (*lines[:_SHOWN], *more)]


def render(outcome: Outcome, paint: Paint) -> str:
    if outcome.state == "ready" and not outcome.attempts:  # a recovery that had nothing to roll back
        return f"cco: {printable(outcome.message)}\n"
    title, colour = _TITLES[outcome.state]
    why = f" ({outcome.diagnostic})" if outcome.diagnostic else ""
    last = outcome.last
    lines = [f"{paint(f'cco: {title}', colour)}{why}: {printable(outcome.message)}"]
    lines += shortened([f"{each.kind}  {each.path}  ({each.message})" for each in last.violations])
    if last.changed_files:
        lines += [
            "Changed:" if outcome.state == "ready" else "It had changed:",
            *shortened(last.changed_files),
        ]
    if outcome.stop_reason:
        lines += _attempts(outcome.attempts, outcome.stop_reason)
    if outcome.run_dir:
        lines.append(f"Logs and saved copies: {printable(outcome.run_dir)}")
    return "\n".join([*lines, *_next_step(outcome)]) + "\n"


def _attempts(attempts: Sequence[Attempt], stop_reason: str) -> list[str]:
    cost, seconds = total_cost(attempts), sum(attempt.seconds for attempt in attempts)
    lines = [f"Cost: {_dollars(cost)}. Time: {seconds:.1f} s, in {counted(len(attempts), 'attempt')}."]
    if len(attempts) > 1:
        lines += shortened(
            [
                f"{number}. {each.name}: {each.diagnostic or 'kept'}, cost {_dollars(each.cost_usd)}"
                for number, each in enumerate(attempts, 1)
            ]
        )
    return [*lines, _STOPS[stop_reason]] if stop_reason in _STOPS else lines


def _dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.2f}" if cost >= 0.1 else f"${cost:.4f}"


def _next_step(outcome: Outcome) -> list[str]:
    if outcome.next_command:
        return [f"Next: {printable(outcome.next_command)}"]
    if outcome.state == "ready" and outcome.extra.get("commit"):
        return ["Next: git push"]
    if outcome.state == "ready" and outcome.last.changed_files:
        return ["Next: review with git status and git diff, then commit."]
    if outcome.state != "rolled_back":
        return []
    advice = f"Next: {_ADVICE.get(outcome.diagnostic or '', 'run again')}."
    patch = Path(outcome.run_dir or "", PATCH)
    if not (outcome.work_tree and patch.is_file() and patch.stat().st_size):
        return [advice]
    # In a subfolder, git apply would silently pass over the files outside it.
    return [
        f"{advice} Or take the rejected work:",
        f"  git -C {shell_word(outcome.work_tree)} apply {shell_word(str(patch))}",
    ]
