"""unsafe_symlink: a link must stay inside the repository and out of .git."""

from collections.abc import Iterator

from cco_action.model.change import Step
from cco_action.model.spelling import fold
from cco_action.model.tree import LINK
from cco_action.policy.builtin import NESTED_GIT
from cco_action.policy.patterns import Pattern
from cco_action.rules.context import Case, Hit

_RULE = Pattern("links stay inside the repository")


def check(case: Case) -> Iterator[Hit]:
    change = case.change
    change.expect_versions(change.paths.links)
    for path in change.paths.links:
        steps = [step for step in change.touching(path) if _is_unsafe(step, path)]
        if steps:
            yield Hit(
                "unsafe_symlink",
                path,
                _RULE,
                "This link leaves the repository, points into .git, or is too long to follow.",
                steps,
            )


def _is_unsafe(step: Step, path: str) -> bool:
    new = step.new(path)
    if not new or new.mode != LINK:
        return False
    found = step.after.resolve(path)
    return found.path is None or any(fold(name) in NESTED_GIT for name in found.visited)
