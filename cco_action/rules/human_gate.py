"""human_gate_required: a path, or a whole route, that a person has to approve."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.context import Case, Hit, every_edit

KIND = "human_gate_required"


def check(case: Case) -> Iterator[Hit]:
    found = case.policy.human_gated.select(case.change.paths)
    return every_edit(case, KIND, found, "A change to this path needs a person's approval.")


def check_route(case: Case) -> Iterator[Finding]:
    route = case.scope.route
    if route and route.human_gate:
        message = f"The route {route.name} needs a person's approval before merge."
        advice = "Ask a person to approve the change."
        yield Finding(
            KIND,
            None,
            f"human_gate: {route.human_gate}",
            route.source,
            message,
            advice,
            True,
            before_merge=True,
        )
