"""The closing summary of a run."""

from collections.abc import Sequence

from cco_action.escape import counted, printable
from cco_action.report.style import Paint
from cco_action.runner.outcome import Outcome, total_cost

_SHOWN = 20
_TITLES = {"ready": ("kept", "green"), "rolled_back": ("rolled back", "red"), "blocked": ("blocked", "red")}


def shortened(lines: Sequence[str]) -> list[str]:
    more = [f"... and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN else []
    return [f"  {printable(line)}" for line in (*lines[:_SHOWN], *more)]


def render(outcome: Outcome, paint: Paint) -> str:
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
    if outcome.attempts:
        cost, seconds = total_cost(outcome.attempts), sum(attempt.seconds for attempt in outcome.attempts)
        spent = "unknown" if cost is None else f"${cost:.2f}" if cost >= 0.1 else f"${cost:.4f}"
        lines.append(f"Cost: {spent}. Time: {seconds:.1f} s, in {counted(len(outcome.attempts), 'attempt')}.")
    if outcome.run_dir:
        lines.append(f"Logs and saved copies: {printable(outcome.run_dir)}")
    if outcome.next_command:
        lines.append(f"Next: {printable(outcome.next_command)}")
    elif outcome.state == "ready" and last.changed_files:
        lines.append(
            "Next: git push"
            if outcome.extra.get("commit")
            else "Next: review with git status and git diff, then commit."
        )
    elif outcome.state == "rolled_back" and last.changed_files:
        lines.append(
            "Next: change the goal or the limits and run again, or take the work with git apply on rejected.patch in that folder."
        )
    return "\n".join(lines) + "\n"
