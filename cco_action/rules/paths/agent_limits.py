"""The policy's limits keep an agent, or all of them, to some paths, with no task."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.rules.case import Case
from cco_action.rules.paths.allow_lists import paths_outside
from cco_action.rules.rule import Rule


def outside_any_limit(paths: PathSet, policy: Policy) -> Iterator[str]:
    for limit in policy.limits.values():
        yield from limit.allowed.outside(paths)


def check(case: Case) -> Iterator[Finding]:
    if not case.policy.limits:
        return
    for agent, paths in sorted(_paths_by_agent(case).items()):
        limit = case.policy.limit_for(agent)
        if limit:
            found = paths_outside(limit.allowed, PathSet(paths), limit.source)
            message = f"This path is outside the limits of {agent or 'an agent with no entry of its own'}."
            yield from RULE.on_any_edit(case, found, message)


def _paths_by_agent(case: Case) -> dict[str, set[str]]:
    """An agent answers for all that is judged if the change is its own, and else for its commits."""
    authorship = case.context.authorship
    judged = set(case.change.paths.paths)
    found = {agent: set(judged) for agent in authorship.agents}
    for step in case.whole_change.steps:
        if not step.final:
            for agent in authorship.marks.get(step.after.root or "", ()):
                found.setdefault(agent, set()).update(judged.intersection(step.diff))
    return found


RULE = Rule(
    kind="route_output_denied",
    summary="An agent changes a path outside its route's outputs or its limits.",
    advice="Leave this path as it is, or ask for an approval.",
    check=check,
    response="approve",
    watches=outside_any_limit,
    spares_evidence=True,
)
