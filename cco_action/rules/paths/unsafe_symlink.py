"""A link must stay inside the repository and out of .git."""

from collections.abc import Collection, Iterator

from cco_action.model.change import Step
from cco_action.model.diff import LINK
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.spelling import fold
from cco_action.policy.builtin import NESTED_GIT
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

_ENTRY = Pattern("links stay inside the repository")
_MESSAGE = "This link leaves the repository, points into .git, or is too long to follow."


def links(paths: PathSet, policy: Policy) -> Collection[str]:
    return paths.links


def check(case: Case) -> Iterator[Finding]:
    change = case.change
    change.expect_versions(change.paths.links)
    for path in change.paths.links:
        steps = [step for step in change.touching(path) if _is_unsafe(step, path)]
        if steps:
            yield RULE.path_finding(path, _ENTRY, _MESSAGE, steps)


def _is_unsafe(step: Step, path: str) -> bool:
    new = step.new(path)
    if not new or new.mode != LINK:
        return False
    walk = step.after.resolve(path)
    return walk.path is None or any(fold(name) in NESTED_GIT for name in walk.visited)


RULE = Rule(
    kind="unsafe_symlink",
    summary="An agent adds a link that leaves the repository or points into .git.",
    advice="Point the link at a file in the repository with a relative path, or ask for an approval.",
    check=check,
    response="approve",
    watches=links,
)
