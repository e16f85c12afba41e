"""Every rule, in the order of its findings. A path gets the finding of the first rule that objects to it."""

from collections.abc import Sequence

from cco_action.rules import policy_invalid, protected_ref
from cco_action.rules.checks import kinds as on_content
from cco_action.rules.evidence import completion, forged, spec_drift, stale, tampered
from cco_action.rules.paths import (
    agent_limits,
    forbidden_path,
    git_internals,
    human_gate,
    immutable_path,
    outside_allowed,
    protected_path,
    route_output,
    unclassified_path,
    unsafe_symlink,
)
from cco_action.rules.rule import Rule
from cco_action.rules.tasks import not_ready, route_gate, unbound, unknown_route

# These say whether the task or route may be worked on at all.
TASK_RULES = (unbound.RULE, not_ready.RULE, unknown_route.RULE)

RULES = (
    policy_invalid.RULE,
    protected_ref.RULE,
    *TASK_RULES,
    route_gate.RULE,
    completion.RULE,
    stale.RULE,
    spec_drift.RULE,
    git_internals.RULE,
    protected_path.RULE,
    tampered.RULE,
    immutable_path.RULE,
    forbidden_path.RULE,
    forged.RULE,
    unsafe_symlink.RULE,
    human_gate.RULE,
    unclassified_path.RULE,
    route_output.RULE,
    agent_limits.RULE,
    outside_allowed.RULE,
    *on_content.RULES,
)


def rules_on_results() -> Sequence[Rule]:
    """These come last. A hook has no results, and imports none of them."""
    from cco_action.rules.retest import kinds

    return kinds.RULES
