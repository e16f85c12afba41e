"""A file has more comments that silence a linter or a type checker."""

from collections.abc import Iterator

from cco_action.model.finding import Finding
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import SUPPRESSIONS
from cco_action.rules.checks.reading import findings_of
from cco_action.rules.rule import Rule


def check(case: Case) -> Iterator[Finding]:
    return findings_of(RULE, SUPPRESSIONS, case)


RULE = Rule(
    kind="suppression_added",
    summary="A file has more comments that silence a linter or a type checker.",
    advice="Fix what the tool reports, and take the comment out. If it really must be so, stop and ask a person.",
    check=check,
    response="warn",
    is_configurable=True,
    in_version_1="absent",
    stages=("run", "commit", "push", "merge"),
    watches=SUPPRESSIONS.watches,
)
