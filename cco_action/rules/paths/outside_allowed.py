"""A task or a contract can list the only paths that may change."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.paths.allow_lists import paths_outside
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    if case.scope.allowed_files:
        found = paths_outside(case.scope.allowed_files, case.change.paths)
        yield from RULE.on_any_edit(case, found, "This path is outside allowed_files.")


RULE = Rule(
    kind="outside_allowed",
    summary="An agent changes a path that its task does not allow.",
    advice="Move this to a task that allows it, or ask for an approval.",
    check=check,
    response="approve",
    spares_evidence=True,
)
