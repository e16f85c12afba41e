"""No agent changes a protected path, whatever else allows it."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

_NO_DOTS = Pattern("no . or .. in a path")


def protected(paths: PathSet, policy: Policy) -> dict[str, Pattern]:
    # A crafted tree can spell a protected path as src/../AGENTS.md.
    crafted = dict.fromkeys(paths.holding({".", ".."}), _NO_DOTS)
    return crafted | policy.protected.select(paths)


def check(case: Case) -> Iterator[Finding]:
    return RULE.on_any_edit(case, protected(case.change.paths, case.policy), "This path is protected.")


RULE = Rule(
    kind="protected_path",
    summary="An agent changes a protected path.",
    advice="Leave this path as it is; only a person may change it.",
    check=check,
    watches=protected,
)
