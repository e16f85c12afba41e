"""The closing summary of a run."""

from collections.abc import Sequence
from pathlib import Path

from cco_action.escape import printable, shell_word
from cco_action.model.finding import Finding
from cco_action.report.style import Paint
from cco_action.runner.contract import ACCEPTABLE_KINDS
from cco_action.runner.outcome import Attempt, Outcome, total_cost
from cco_action.runner.store import PATCH
from cco_action.text import counted

_SHOWN_LINES = 20
_TITLES = {"ready": ("kept", "green"), "rolled_back": ("rolled back", "red"), "blocked": ("blocked", "red")}
_STOP_REASONS = {
    "max_escalations": "A stronger tier was not tried: runner.max_escalations is reached.",
    "budget_exhausted": "A stronger tier was not tried: runner.max_budget_usd_per_task is spent, or a cost is unknown.",
}
_ADVICE = {
    "unexpected_mutation": "change the goal or the limits, and run again",
    "verify_failed": "read the verify log, sharpen the goal, and run again",
    "executor_failed": "read the executor's logs, put the cause right, and run again",
    "executor_timeout": "narrow the goal or raise runner.timeout_seconds, and run again",
}


def render(outcome: Outcome, paint: Paint) -> str:
    if outcome.state == "ready" and not outcome.attempts:  # a recovery that had nothing to roll back
        return f"cco: {printable(outcome.message)}\n"
    lines = [_headline(outcome, paint)]
    lines += shortened([_violation(finding) for finding in outcome.last.violations])
    if outcome.last.warnings:
        lines.append(paint("Warnings:", "yellow"))
        lines += shortened([_violation(finding) for finding in outcome.last.warnings])
    lines += _changed_files(outcome)
    if outcome.stop_reason:
        lines += _attempts(outcome.attempts, outcome.stop_reason)
    if outcome.run_dir:
        lines.append(f"Logs and saved copies: {printable(outcome.run_dir)}")
    lines += _next_step(outcome)
    return "\n".join(lines) + "\n"


def shortened(lines: Sequence[str]) -> list[str]:
    """The first of these lines, indented, and how many more there are."""
    shown = [f"  {printable(line)}" for line in lines[:_SHOWN_LINES]]
    if len(lines) > _SHOWN_LINES:
        shown.append(f"  ... and {len(lines) - _SHOWN_LINES:,} more")
    return shown


def about_a_part(finding: Finding) -> str:
    """Where a finding with a subject is, and what it says."""
    place = finding.path
    if finding.line:
        place = f"{place}:{finding.line}"
    if finding.subject and finding.subject not in finding.message:
        return f"{place}  {finding.subject}: {finding.message}"
    return f"{place}  {finding.message}"


def _headline(outcome: Outcome, paint: Paint) -> str:
    title, colour = _TITLES[outcome.state]
    headline = paint(f"cco: {title}", colour)
    if outcome.diagnostic:
        headline += f" ({outcome.diagnostic})"
    return f"{headline}: {printable(outcome.message)}"


def _violation(finding: Finding) -> str:
    if finding.subject:
        return f"{finding.kind}  {about_a_part(finding)}"
    reason = finding.message
    if finding.rule and finding.kind != "policy_invalid":
        reason = f"rule {finding.rule}, {finding.source}"
    return f"{finding.kind}  {finding.path}  ({reason})"


def _changed_files(outcome: Outcome) -> list[str]:
    files = shortened(outcome.last.changed_files)
    if not files:
        return []
    if outcome.state == "ready":
        return ["Changed:", *files]
    return ["It had changed:", *files]


def _attempts(attempts: Sequence[Attempt], stop_reason: str) -> list[str]:
    cost = _dollars(total_cost(attempts))
    seconds = sum(attempt.seconds for attempt in attempts)
    lines = [f"Cost: {cost}. Time: {seconds:.1f} s, in {counted(len(attempts), 'attempt')}."]
    if len(attempts) > 1:
        lines += shortened([_attempt(number, attempt) for number, attempt in enumerate(attempts, 1)])
    if stop_reason in _STOP_REASONS:
        lines.append(_STOP_REASONS[stop_reason])
    return lines


def _attempt(number: int, attempt: Attempt) -> str:
    return f"{number}. {attempt.name}: {attempt.diagnostic or 'kept'}, cost {_dollars(attempt.cost_usd)}"


def _dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost < 0.1:
        return f"${cost:.4f}"
    return f"${cost:.2f}"


def _next_step(outcome: Outcome) -> list[str]:
    if outcome.next_command:
        return [f"Next: {printable(outcome.next_command)}"]
    if outcome.state == "rolled_back":
        return _after_a_rollback(outcome)
    if outcome.state == "ready" and outcome.push_command:
        return [f"Next: {outcome.push_command}"]
    if outcome.state == "ready" and outcome.last.changed_files:
        return ["Next: review with git status and git diff, then commit."]
    return []


def _advice(outcome: Outcome) -> str:
    kinds = sorted({finding.kind for finding in outcome.last.violations})
    if kinds and all(kind in ACCEPTABLE_KINDS for kind in kinds):
        options = " ".join(f"--accept {kind}" for kind in kinds)
        return f"sharpen the goal and run again, or, if you want this change, run with {options}"
    return _ADVICE.get(outcome.diagnostic or "", "run again")


def _after_a_rollback(outcome: Outcome) -> list[str]:
    advice = _advice(outcome)
    patch = Path(outcome.run_dir or "", PATCH)
    has_patch = patch.is_file() and patch.stat().st_size > 0
    if not has_patch or not outcome.work_tree:
        return [f"Next: {advice}."]
    # Without -C, git apply in a subfolder would silently pass over the files outside it.
    return [
        f"Next: {advice}. Or take the rejected work:",
        f"  git -C {shell_word(outcome.work_tree)} apply {shell_word(str(patch))}",
    ]
