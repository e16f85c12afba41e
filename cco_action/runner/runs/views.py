"""`cco runs` and `cco runs show`, as text and as JSON."""

import textwrap
from collections.abc import Sequence
from typing import Any

from cco_action.runner import diffstat, summary
from cco_action.runner.runs import failure
from cco_action.runner.runs.catalog import StoredRun

_GOAL_WIDTH = 48
_HEADINGS = ("ID", "STATE", "GOAL", "BRANCH", "TIME", "COST")
_NOTHING = "-"


def row_as_json(run: StoredRun) -> dict[str, Any]:
    return {
        "id": run.id,
        "state": run.state,
        "diagnostic": run.outcome["diagnostic"],
        "goal": run.goal,
        "isolated": run.is_isolated,
        "branch": run.outcome.get("branch"),
        "commit": run.outcome.get("commit"),
        "started": run.started.isoformat(timespec="seconds") if run.started else None,
        "seconds": run.seconds,
        "cost_usd": run.routing.get("total_cost_usd"),
        "work_tree": str(run.store.work_tree),
        "run_dir": str(run.folder),
    }


def details_as_json(run: StoredRun) -> dict[str, Any]:
    return {
        **run.outcome,
        **row_as_json(run),
        "findings": run.findings,
        "changed_files": run.changed_files,
        "next_command": _next_command(run),
        "diffstat": [stat._asdict() for stat in diffstat.of_run(run.folder)],
        "last_lines": failure.last_lines(run),
    }


def table(runs: Sequence[StoredRun]) -> list[str]:
    if not runs:
        return ["This repository has no runs. Start one with `cco run`."]
    rows = [_HEADINGS, *map(_cells, runs)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def details(run: StoredRun) -> list[str]:
    state = run.state
    if run.outcome["diagnostic"]:
        state += f" ({run.outcome['diagnostic']})"
    lines = [f"{run.id}: {state}: {run.outcome['message']}", f"Goal: {_short_goal(run, width=400)}"]
    lines.append(f"Where: {_place(run)}. Time: {_time(run)}. Cost: {_cost(run)}.")
    if run.outcome.get("branch"):
        lines.append(f"Branch: {run.outcome['branch']}")
    lines += _section("Findings:", [failure.finding_line(finding) for finding in run.findings])
    lines += summary.changes("Changes:", run.folder, run.changed_files)
    lines += _section("Last lines:", failure.last_lines(run))
    lines.append(f"Logs and saved copies: {run.folder}")
    if command := _next_command(run):
        lines.append(f"Next: {command}")
    elif run.state == "rolled_back":
        lines += summary.retry_and_apply_commands(
            run.folder, str(run.store.work_tree), run.options.no_sandbox
        )
    return lines


def _section(title: str, lines: Sequence[str]) -> list[str]:
    if not lines:
        return []
    return [title, *summary.shortened(lines)]


def _cells(run: StoredRun) -> tuple[str, ...]:
    branch = run.outcome.get("branch") or _NOTHING
    return run.id, run.state, _short_goal(run, _GOAL_WIDTH), branch, _time(run), _cost(run)


def _short_goal(run: StoredRun, width: int) -> str:
    lines = textwrap.wrap(" ".join(run.goal[: 2 * width].split()), width - 3)
    if not lines:
        return _NOTHING
    if len(lines) > 1:
        return f"{lines[0]}..."
    return lines[0]


def _place(run: StoredRun) -> str:
    if not run.is_isolated:
        return f"in place, in {run.store.work_tree}"
    if run.outcome.get("sandbox"):
        return "isolated, in the sandbox"
    return "isolated"


def _time(run: StoredRun) -> str:
    seconds = run.seconds
    if seconds is None:
        return _NOTHING
    if seconds < 60:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min"


def _cost(run: StoredRun) -> str:
    if not run.attempts:
        return _NOTHING
    return summary.dollars(run.routing.get("total_cost_usd"))


def _next_command(run: StoredRun) -> str | None:
    """The advice to recover holds only until that is done."""
    recorded: str | None = run.outcome.get("next_command")
    if run.awaits_recovery:
        return recorded or "cco recover"
    if run.outcome["diagnostic"] == "rollback_failed":
        return None
    return recorded
