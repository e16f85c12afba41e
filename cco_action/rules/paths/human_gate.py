"""A change to a human-gated path needs a person's approval."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


def gated(paths: PathSet, policy: Policy) -> dict[str, Pattern]:
    return policy.human_gated.select(paths)


def check(case: Case) -> Iterator[Finding]:
    found = gated(case.change.paths, case.policy)
    for path in case.context.ungated:
        found.pop(path, None)
    return RULE.on_any_edit(case, found, "A change to this path needs a person's approval.")


RULE = Rule(
    kind="human_gate_required",
    summary="The change needs a person's approval.",
    advice="Ask a person to approve this, or to make the change on the default branch and push it first.",
    check=check,
    response="approve",
    in_version_1="narrower",
    watches=gated,
    spares_evidence=True,
)
