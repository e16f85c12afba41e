"""Word a verdict as a commit status."""

import re

from cco_action.escape import printable
from cco_action.model.verdict import Verdict
from cco_action.report import outline

CONTEXT = "cco/gate"
_STATES = {"error": "error", "fail": "failure"}
_WAITING = (
    "waiting for cco-retest.yml. No run? Look for [skip ci], a conflict, a run to approve, "
    "or a pull request older than that workflow."
)
# GitHub refuses a longer description, and one with a character outside the Basic Multilingual Plane.
_MAX_DESCRIPTION = 140
_REFUSED_CHARACTER = re.compile("[^\0-\uffff]")


def of_verdict(verdict: Verdict) -> dict[str, str]:
    """The body of the request that sets the status."""
    return {
        "context": CONTEXT,
        "state": "pending" if verdict.is_waiting else _STATES.get(verdict.outcome, "success"),
        "description": _description(verdict),
    }


def _description(verdict: Verdict) -> str:
    if verdict.is_waiting:
        return _WAITING
    detail = verdict.error.cause if verdict.error else f"{verdict.branch}{outline.details(verdict)}"
    text = printable(f"{outline.outcome(verdict)}: {detail}")
    return _REFUSED_CHARACTER.sub("?", text)[:_MAX_DESCRIPTION]
