"""One file for each rule. A path gets the finding of the first rule that objects, so order matters."""

from collections.abc import Callable, Iterable

from cco_action.model.finding import Finding
from cco_action.policy.model import Policy
from cco_action.policy.patterns import PathSet
from cco_action.rules import (
    completion,
    evidence_forged,
    evidence_tampered,
    human_gate,
    immutable_path,
    protected_path,
    scope,
    unclassified_path,
    unsafe_symlink,
)
from cco_action.rules.context import Case, Hit

PATH_RULES: tuple[Callable[[Case], Iterable[Hit]], ...] = (
    protected_path.check,
    evidence_tampered.check,
    immutable_path.check,
    scope.forbidden_files,
    evidence_forged.check,
    unsafe_symlink.check,
    human_gate.check,
    unclassified_path.check,
    scope.route_outputs,
    scope.allowed_files,
)

CHANGE_RULES: tuple[Callable[[Case], Iterable[Finding]], ...] = (human_gate.check_route, completion.check)


def watched(paths: PathSet, policy: Policy) -> set[str]:
    """With no task and no route, no rule objects to any other path, whatever its content.

    One pass over all of a history's paths spares most of its changes the rules.
    """
    lists = (policy.protected, policy.human_gated, policy.immutable, policy.write_once, policy.append_only)
    found = {path for each in lists for path in each.select(paths)}
    found.update(paths.links, paths.holding(paths.names & {".agent-os", ".", ".."}))
    return found.union(policy.controlled.outside(paths) if policy.controlled else ())
