"""A completed run counts only for the spec that it began with."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.rules.case import Case
from cco_action.rules.evidence.completion import EVALUATE_AGAIN, completion_finding
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    if not case.scope.task or not case.runs.completed:
        return
    from cco_action.evidence import pins  # hashlib is slow to import

    run = case.runs.completed
    default_branch = case.context.default_branch or case.change.base
    if run.pins.get("spec") != pins.spec_pin(case.policy, default_branch.read):
        message = f"The active spec of {names.SPECS} on the default branch is not the one that the run {run.id} began with."
        yield completion_finding(RULE, case, message)


RULE = Rule(
    kind="spec_drift",
    summary="The active spec changed after the run began.",
    advice=EVALUATE_AGAIN,
    check=check,
    stages=("merge",),
)
