"""The route that limits a change has to exist."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy import names
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule
from cco_action.rules.tasks.binding import BINDING_STAGES, PUSH_POLICY_FIRST


def check(case: Case) -> Iterator[Finding]:
    task, from_routes = case.scope.task, case.binding.unknown_route
    if task and not case.scope.route and case.policy.route_names:
        message = f"The task {task.id} has the type '{task.type}', which is not in {names.ROUTER}."
        yield RULE.finding(Pattern(task.type, task.source), message)
    if from_routes:
        message = f"The branch has the route '{from_routes.text}', which is not in {names.ROUTER}."
        yield RULE.finding(from_routes, message)


RULE = Rule(
    kind="unknown_route",
    summary="The task or the branch names a route that does not exist.",
    advice=f"Have a person add that route, or correct the name. {PUSH_POLICY_FIRST}",
    check=check,
    stages=BINDING_STAGES,
)
