"""A change stays inside the outputs of its route."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.paths.allow_lists import paths_outside
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    route = case.scope.route
    if route:
        found = paths_outside(route.allowed_outputs, case.change.paths, route.source)
        message = f"This path is outside the allowed_outputs of the route {route.name}."
        yield from RULE.on_any_edit(case, found, message)


RULE = Rule(
    kind="route_output_denied",
    summary="An agent changes a path outside its route's outputs.",
    advice="Move this to a task whose route allows it, or ask for an approval.",
    check=check,
    response="approve",
    spares_evidence=True,
)
