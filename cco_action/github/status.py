"""A verdict as a commit status."""

import os
import re

from cco_action.escape import printable
from cco_action.github import job
from cco_action.model.verdict import Verdict
from cco_action.report import outline

CONTEXT = "cco/gate"
_STATES = {"error": "error", "fail": "failure"}
# GitHub refuses a longer description, and one with a character outside the Basic Multilingual Plane.
_MAX_DESCRIPTION = 140
_REFUSED_CHARACTER = re.compile("[^\0-\uffff]")


def of_verdict(verdict: Verdict) -> dict[str, str]:
    """The body of the request that sets the status."""
    status = {
        "context": CONTEXT,
        "state": _STATES.get(verdict.outcome, "success"),
        "description": _description(verdict),
    }
    server = os.environ.get("GITHUB_SERVER_URL", "")
    run_id = os.environ.get("GITHUB_RUN_ID")
    if run_id and server.startswith("http"):
        status["target_url"] = f"{server}/{job.variable('GITHUB_REPOSITORY')}/actions/runs/{run_id}"
    return status


def _description(verdict: Verdict) -> str:
    detail = verdict.error.cause if verdict.error else f"{verdict.branch}{outline.details(verdict)}"
    text = printable(f"{outline.WORDS[verdict.outcome]}: {detail}")
    return _REFUSED_CHARACTER.sub("?", text)[:_MAX_DESCRIPTION]
