"""Once the write policy has a controlled list, that list has to know every path."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.paths.allow_lists import paths_outside
from cco_action.rules.rule import Rule


def unclassified(paths: PathSet, policy: Policy) -> dict[str, Pattern]:
    if not policy.controlled:
        return {}
    return paths_outside(policy.controlled, paths)


def check(case: Case) -> Iterator[Finding]:
    found = unclassified(case.change.paths, case.policy)
    return RULE.on_any_edit(case, found, "This path is not in the write policy's controlled list.")


RULE = Rule(
    kind="unclassified_path",
    summary="An agent changes a path that the write policy does not list.",
    advice="Ask a person to add the path to the controlled list on the default branch, or to approve it.",
    check=check,
    response="approve",
    watches=unclassified,
    spares_evidence=True,
)
