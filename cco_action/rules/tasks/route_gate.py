"""A route can ask for a person's approval of every change on it."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    route = case.scope.route
    if route and route.human_gate:
        entry = Pattern(f"human_gate: {route.human_gate}", route.source)
        yield RULE.finding(entry, f"The route {route.name} needs a person's approval before merge.")


RULE = Rule(
    kind="human_gate_required",
    summary="The change needs a person's approval.",
    advice="Ask a person to approve the change.",
    check=check,
    response="approve",
    stages=("merge",),
)
