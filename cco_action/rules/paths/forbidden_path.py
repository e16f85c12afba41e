"""A task or a contract can forbid paths of its own."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    if case.scope.forbidden_files:
        found = case.scope.forbidden_files.select(case.change.paths)
        yield from RULE.on_any_edit(case, found, "This path is in forbidden_files.")


RULE = Rule(
    kind="forbidden_path",
    summary="An agent changes a path that its task forbids.",
    advice="Do the task without this path, or ask a person to change the task.",
    check=check,
)
