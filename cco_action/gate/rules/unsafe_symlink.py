"""unsafe_symlink: a link must stay inside the repository and out of .git."""

from collections.abc import Iterator

from cco_action.gate.case import Case, Hit
from cco_action.gate.change import Step
from cco_action.gate.snapshot import LINK
from cco_action.policy.builtin import NESTED_GIT
from cco_action.policy.patterns import Pattern
from cco_action.policy.spelling import fold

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
