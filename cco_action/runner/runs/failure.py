"""What went wrong in a stored run, for the user and for the agent that tries again."""

from pathlib import Path
from typing import Any

from cco_action.execution.logs import tail
from cco_action.runner.runs.catalog import StoredRun

_READ_BYTES = 8000
_SHOWN_LINES = 20


def finding_line(finding: dict[str, Any]) -> str:
    place = finding["path"] or ""
    if finding.get("line"):
        place += f":{finding['line']}"
    message = finding.get("message") or ""
    subject = finding.get("subject")
    if subject and subject not in message:
        message = f"{subject}: {message}"
    kind = finding["kind"]
    if is_warning(finding):
        kind += " (warning)"
    return f"{kind}  {place}  {message}".rstrip()


def is_warning(finding: dict[str, Any]) -> bool:
    return finding.get("severity") == "warning"


def last_lines(run: StoredRun) -> list[str]:
    """The end of the failed command's log. For a run that has no outcome, the end of the newest log."""
    for log in _logs_of_the_failure(run):
        if log.is_file() and log.stat().st_size > 0:
            return tail(log, _READ_BYTES).splitlines()[-_SHOWN_LINES:]
    return []


def _logs_of_the_failure(run: StoredRun) -> list[Path]:
    if not run.attempts:
        return sorted(run.folder.glob("attempt-*/*.log"), key=lambda log: log.stat().st_mtime, reverse=True)
    folder = run.folder / f"attempt-{len(run.attempts)}"
    attempt = run.attempts[-1]
    verified = attempt.get("verify", ())
    if verified and verified[-1]["status"] != 0:
        return [folder / f"verify-{len(verified)}.log"]
    if attempt["diagnostic"] in ("executor_failed", "executor_timeout"):
        return [folder / "stderr.log", folder / "stdout.log"]
    return []


def for_the_agent(run: StoredRun) -> str:
    lines = [f"{run.outcome['diagnostic']}: {run.outcome['message']}"]
    violations = [finding for finding in run.findings if not is_warning(finding)]
    lines += map(finding_line, violations[:_SHOWN_LINES])
    return "\n".join([*lines, *last_lines(run)])
