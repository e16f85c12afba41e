"""An agent leaves trusted branches and tags alone."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

# Replace refs change what other tools show, and a remote-tracking ref could pass for the default branch.
_PEOPLE_ONLY = ("refs/tags/", "refs/replace/", "refs/remotes/")


def check(case: Case) -> Iterator[Finding]:
    ref = case.context.pushed_ref
    if ref and (ref.is_trusted or ref.name.startswith(_PEOPLE_ONLY)):
        yield RULE.finding(Pattern(ref.name), f"An agent may not create, update or delete {ref.name}.")


RULE = Rule(
    kind="protected_ref",
    summary="An agent pushes to a trusted branch or a tag.",
    advice="Push the work to an agent branch, such as agent/my-change, and ask a person to merge or tag it.",
    check=check,
    stages=("push",),
    needs_work=False,
)
