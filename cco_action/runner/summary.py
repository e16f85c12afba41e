"""The closing summary of a run."""

import os
from collections.abc import Sequence
from pathlib import Path

from cco_action.content.dependencies.files import is_manifest
from cco_action.engine.evaluate import kinds_about_checks
from cco_action.escape import printable, shell_word
from cco_action.execution.setup import SANDBOX_OPTIONS
from cco_action.model.finding import Finding
from cco_action.report import outline
from cco_action.report.style import Paint
from cco_action.runner import diffstat
from cco_action.runner.outcome import Attempt, RunOutcome, total_cost
from cco_action.text import counted, listed

_SHOWN_LINES = 20
_TITLES = {"ready": ("kept", "green"), "rolled_back": ("rolled back", "red"), "blocked": ("blocked", "red")}
_STOP_REASONS = {
    "max_escalations": "A stronger tier was not tried: runner.max_escalations is reached.",
    "budget_exhausted": "A stronger tier was not tried: runner.max_budget_usd_per_task is spent, or a cost is unknown.",
}
_ADVICE = {
    "unexpected_mutation": "change the goal or the limits, and run again",
    "verify_failed": "read the verify log, sharpen the goal, and run again",
    "disk_full": "free some space, and run again",
    "executor_failed": "read the executor's logs, put the cause right, and run again",
    "executor_timeout": "narrow the goal or give a longer --timeout, and run again",
}


def render(outcome: RunOutcome, paint: Paint) -> str:
    if outcome.state == "ready" and not outcome.attempts:  # a recovery that had nothing to roll back
        return f"cco: {printable(outcome.message)}\n"
    lines = [_headline(outcome, paint)]
    lines += _findings(outcome.last.violations)
    if outcome.last.warnings:
        lines.append(paint("Warnings:", "yellow"))
        lines += _findings(outcome.last.warnings)
    lines += _changed_files(outcome)
    if outcome.last.tests:
        lines.append(printable(outline.tests(outcome.last.tests)))
    if outcome.stop_reason:
        lines += _attempts(outcome.attempts, outcome.stop_reason)
    lines += _isolation(outcome)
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


def changes(title: str, run_dir: Path, changed_files: Sequence[str]) -> list[str]:
    stats = diffstat.of_run(run_dir)
    rows = shortened(diffstat.rows(stats, changed_files))
    if not rows:
        return []
    if not stats:
        return [title, *rows]
    return [title, *rows, f"  {diffstat.total(stats)}"]


def retry_and_apply_commands(run_dir: Path, work_tree: str, no_sandbox: bool) -> list[str]:
    """The commands that use a run's rejected work."""
    if not diffstat.saved_patch(run_dir):
        return []
    target = _run_as_arguments(run_dir, work_tree)
    return [
        "Let the agent go on from the rejected work, or take it as it is:",
        f"  cco runs retry {target}{' --no-sandbox' if no_sandbox else ''}",
        f"  cco runs apply {target}",
    ]


def _run_as_arguments(run_dir: Path, work_tree: str) -> str:
    if Path(os.path.realpath(".")).is_relative_to(work_tree):
        return run_dir.name
    return f"{run_dir.name} --project-root {shell_word(work_tree)}"


def place_and_message(finding: Finding) -> str:
    """Where a finding with a subject is, and what it says."""
    place = finding.path or ""
    if finding.line:
        place = f"{place}:{finding.line}"
    if finding.subject and finding.subject not in finding.message:
        return f"{place}  {finding.subject}: {finding.whole_message}"
    return f"{place}  {finding.whole_message}"


def _headline(outcome: RunOutcome, paint: Paint) -> str:
    title, colour = _TITLES[outcome.state]
    headline = paint(f"cco: {title}", colour)
    if outcome.diagnostic:
        headline += f" ({outcome.diagnostic})"
    return f"{headline}: {printable(outcome.message)}"


def _findings(findings: Sequence[Finding]) -> list[str]:
    return shortened([_violation(finding) for finding in outline.one_for_each_cause(findings)])


def _violation(finding: Finding) -> str:
    if finding.subject or finding.cause:
        return f"{finding.kind}  {place_and_message(finding)}"
    reason = finding.whole_message
    if finding.rule and finding.kind != "policy_invalid":
        reason = f"rule {finding.rule}, {finding.source}"
    if not finding.path:
        return f"{finding.kind}  {finding.whole_message}"
    return f"{finding.kind}  {finding.path}  ({reason})"


def _changed_files(outcome: RunOutcome) -> list[str]:
    if not outcome.run_dir or not outcome.attempts:
        return []
    title = "It had changed:" if outcome.last.diagnostic else "Changed:"
    return changes(title, Path(outcome.run_dir), outcome.last.changed_files)


def _isolation(outcome: RunOutcome) -> list[str]:
    if not outcome.isolated:
        return []
    answer = "yes" if outcome.sandbox else "no"
    lines = [f"Sandbox: {answer}. {printable(outcome.sandbox_reason)}".rstrip()]
    if outcome.sandbox and outcome.diagnostic in ("verify_failed", "executor_failed", "executor_timeout"):
        lines.append(SANDBOX_OPTIONS)
    if outcome.branch:
        lines.append(f"Branch: {printable(outcome.branch)}")
    return lines


def _attempts(attempts: Sequence[Attempt], stop_reason: str) -> list[str]:
    cost = dollars(total_cost(attempts))
    seconds = sum(attempt.seconds for attempt in attempts)
    lines = [f"Cost: {cost}. Time: {seconds:.1f} s, in {counted(len(attempts), 'attempt')}."]
    if len(attempts) > 1:
        lines += shortened([_attempt(number, attempt) for number, attempt in enumerate(attempts, 1)])
    if stop_reason in _STOP_REASONS:
        lines.append(_STOP_REASONS[stop_reason])
    return lines


def _attempt(number: int, attempt: Attempt) -> str:
    return f"{number}. {attempt.name}: {attempt.diagnostic or 'kept'}, cost {dollars(attempt.cost_usd)}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost < 0.1:
        return f"${cost:.4f}"
    return f"${cost:.2f}"


def _next_step(outcome: RunOutcome) -> list[str]:
    if outcome.next_command:
        return [f"Next: {printable(outcome.next_command)}"]
    if outcome.state == "rolled_back":
        return _after_a_rollback(outcome)
    if outcome.state == "ready" and outcome.isolated:
        return _after_a_delivery(outcome)
    if outcome.state == "ready" and outcome.push_command:
        return [f"Next: {outcome.push_command}"]
    if outcome.state == "ready" and outcome.last.changed_files:
        return ["Next: review with git status and git diff, then commit."]
    return []


def _advice(outcome: RunOutcome) -> str:
    kinds = sorted({finding.kind for finding in outcome.last.violations})
    if kinds and all(kind in kinds_about_checks() for kind in kinds):
        options = " ".join(f"--accept {kind}" for kind in kinds)
        return f"sharpen the goal and run again, or, if you want this change, run with {options}"
    manifests = list(filter(is_manifest, outcome.last.changed_files))
    if outcome.isolated and outcome.diagnostic == "verify_failed" and manifests:
        return (
            f"read the verify log. Verify does not get what the agent installed, so if {printable(listed(manifests))} "
            "names a new dependency, give the install command with --setup"
        )
    return _ADVICE.get(outcome.diagnostic or "", "run again")


def _after_a_rollback(outcome: RunOutcome) -> list[str]:
    lines = [f"Next: {_advice(outcome)}."]
    if outcome.run_dir and outcome.work_tree:
        lines += retry_and_apply_commands(Path(outcome.run_dir), outcome.work_tree, outcome.no_sandbox_option)
    return lines


def _after_a_delivery(outcome: RunOutcome) -> list[str]:
    if not (outcome.branch and outcome.run_dir and outcome.work_tree):
        return []
    run = _run_as_arguments(Path(outcome.run_dir), outcome.work_tree)
    return [
        f"Next: review with git show {shell_word(outcome.branch)}, then push it, take its files, or ask for more:",
        f"  {outcome.push_command}",
        f"  cco runs apply {run}",
        f"  cco runs retry {run}{' --no-sandbox' if outcome.no_sandbox_option else ''} --goal TEXT",
    ]
