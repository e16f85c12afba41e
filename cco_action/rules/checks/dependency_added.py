"""A manifest names a new package, or takes one from another source."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import DEPENDENCIES
from cco_action.rules.checks.reading import findings_of
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    return findings_of(RULE, DEPENDENCIES, case)


RULE = Rule(
    kind="dependency_added",
    summary="A manifest names a new package, or takes one from another source.",
    advice="Use what the project has, or tell a person why it needs this package.",
    check=check,
    response="warn",
    is_configurable=True,
    in_version_1="absent",
    stages=("run", "commit", "push", "merge"),
    watches=DEPENDENCIES.watches,
)
