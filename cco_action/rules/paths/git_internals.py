"""No setting and no approval lets an agent write into a git directory, or craft a tree."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.builtin import NESTED_GIT
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

_NO_DOTS = Pattern("no . or .. in a path")
_GIT_ENTRIES = (".git/**", *NESTED_GIT)


def internals(paths: PathSet, policy: Policy) -> dict[str, Pattern]:
    # A crafted tree can spell a protected path as src/../AGENTS.md.
    found = dict.fromkeys(paths.holding({".", ".."}), _NO_DOTS)
    inside_git = set(paths.holding(set(NESTED_GIT)))
    if found or inside_git or policy.links:
        for path, entry in policy.protected.select(paths).items():
            if path in found or path in inside_git or entry.text in _GIT_ENTRIES:
                found[path] = entry
    return found


def check(case: Case) -> Iterator[Finding]:
    return RULE.on_any_edit(case, internals(case.change.paths, case.policy), "This path is protected.")


RULE = Rule(
    kind="protected_path",
    summary="An agent changes a protected path.",
    advice="Leave this path as it is; only a person may change it.",
    check=check,
    watches=internals,
    binds_history=True,  # to check out that commit would be enough to do the harm
)
