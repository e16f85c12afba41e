"""Running a task's verify commands outside a guarded run."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cco_action.errors import CcoError
from cco_action.execution.processes import Supervisor
from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Route
from cco_action.report.progress import Progress
from cco_action.runner import verify


def require_eval_profile(policy: Policy, route: Route, error: type[CcoError]) -> None:
    """Refuse a route whose eval profile is missing. A misspelt one would silently drop its verify commands."""
    if not route.eval_profile or names.EVALS not in policy.documents:
        return
    if policy.eval_profile(route.eval_profile) is None:
        cause = f"{route.source}: The eval profile '{route.eval_profile}' is not in {names.EVALS}."
        raise error("unknown_route", cause, "Ask a person to add it, or to correct the route.")


def run_all(root: Path, commands: Sequence[str], trusted: Policy) -> list[verify.VerifyResult]:
    verify.check_allowed(commands, trusted)
    if not commands:
        return []
    with tempfile.TemporaryDirectory(prefix="cco-") as logs, Supervisor(str(root), Progress()) as supervisor:
        return verify.run_all(commands, trusted, supervisor, Path(logs))


def findings(results: Sequence[verify.VerifyResult], advice: str) -> list[Finding]:
    failed = [result for result in results if not result.passed]
    return [Finding("verify_failed", message=result.summary, advice=advice) for result in failed]


def as_json(results: Sequence[verify.VerifyResult]) -> list[dict[str, Any]]:
    """The results without the commands' output: evidence is committed, and output may hold secrets."""
    return [{"command": result.command, "status": result.status} for result in results]
