"""A change to a human-gated path needs a person's approval."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

# Someone whose every commit is co-authored, and who has no approver yet, has no other way.
_CHANGE_THE_POLICY = (
    "Ask a person to approve this. Or a person can commit the policy change alone, as their own "
    "(from their own shell, with no agent as co-author), and push it to the default branch first."
)


def gated(paths: PathSet, policy: Policy) -> dict[str, Pattern]:
    return policy.human_gated.select(paths)


def check(case: Case) -> Iterator[Finding]:
    found = gated(case.change.paths, case.policy)
    for path in case.context.ungated:
        found.pop(path, None)
    for finding in RULE.on_any_edit(case, found, "A change to this path needs a person's approval."):
        if finding.path in names.POLICY_FILES and finding.seen != "merge":
            finding = finding._replace(advice=_CHANGE_THE_POLICY)
        yield finding


RULE = Rule(
    kind="human_gate_required",
    summary="The change needs a person's approval.",
    advice="Ask a person to approve this, or to make the change on the default branch and push it first.",
    check=check,
    response="approve",
    watches=gated,
    spares_evidence=True,
)
