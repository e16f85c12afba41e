"""evidence_forged: new evidence needs its run's ledger to vouch for it."""

from collections.abc import Iterator

from cco_action.evidence import layout
from cco_action.policy.patterns import Pattern
from cco_action.rules.context import Case, Hit

_RULE = Pattern(f"{layout.RUNS}/**")


def check(case: Case) -> Iterator[Hit]:
    change = case.change
    for path in case.runs.paths:
        steps = change.touching(path)
        stays = any(step.final and step.new(path) for step in steps)
        is_evidence = layout.is_evidence(path) or path in change.paths.links
        if stays and is_evidence and path not in case.runs.vouched and not change.already_on_base(path):
            message = f"No ledger vouches for this evidence. {case.runs.why_not_vouched(path)}"
            yield Hit("evidence_forged", path, _RULE, message, steps)
