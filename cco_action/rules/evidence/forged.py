"""New evidence needs its run's ledger to vouch for it."""

from collections.abc import Iterator

from cco_action.evidence import layout
from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.evidence.runs import RUNS_ENTRY, paths_in_runs
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    change = case.change
    for path in case.runs.paths:
        if not layout.is_evidence(path) and path not in change.paths.links:
            continue
        steps = change.touching(path)
        is_there_in_the_end = any(step.final and step.new(path) for step in steps)
        if not is_there_in_the_end or path in case.runs.vouched or change.already_on_base(path):
            continue
        message = f"No ledger vouches for this evidence. {case.runs.why_not_vouched(path)}"
        yield RULE.path_finding(path, RUNS_ENTRY, message, steps)


RULE = Rule(
    kind="evidence_forged",
    summary="An agent adds evidence that no task command wrote.",
    advice="Evidence counts only as cco's task commands wrote it; start a new run.",
    check=check,
    response="approve",
    watches=lambda paths, policy: paths_in_runs(paths),
)
