"""What is merged must be what the completed run evaluated."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.evidence.completion import EVALUATE_AGAIN, completion_finding
from cco_action.rules.rule import Rule
from cco_action.text import listed


def check(case: Case) -> Iterator[Finding]:
    message = _why_stale(case)
    if message:
        yield completion_finding(RULE, case, message)


def _why_stale(case: Case) -> str | None:
    task = case.scope.task
    if not task or not case.runs.completed:
        return None
    from cco_action.evidence import pins, settings  # hashlib is slow to import

    run, change = case.runs.completed, case.change
    changed_files = pins.changed_since_eval(run, change.result.diff, change.head.version)
    if changed_files is None:
        return f"The run {run.id} has no passed eval."
    if changed_files:
        return f"These files are not as the run {run.id} evaluated them: {listed(changed_files)}."
    changed_settings = pins.changed_pins(run, case.policy, task)
    if changed_settings:
        return f"The run {run.id} was held to another {' and '.join(changed_settings)} than the default branch has."
    looser = settings.looser_settings(run.pins, settings.settings_pins(case.policy, task))
    if looser:
        files = " and ".join(setting.file for setting in looser)
        return f"The run {run.id} was held to less than the default branch asks for in {files}."
    return None


RULE = Rule(
    kind="evidence_stale",
    summary="The work or its rules changed after the run was evaluated.",
    advice=EVALUATE_AGAIN,
    check=check,
    stages=("merge",),
)
