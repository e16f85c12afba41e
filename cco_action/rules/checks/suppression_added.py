"""A file has more comments that silence a linter or a type checker."""

from cco_action.rules.checks.readers import SUPPRESSIONS
from cco_action.rules.checks.reading import AFTER_THE_WRITE, content_rule

RULE = content_rule(
    SUPPRESSIONS,
    kind="suppression_added",
    summary="A file has more comments that silence a linter or a type checker.",
    advice="Fix what the tool reports, and take the comment out. If it really must be so, stop and ask a person.",
    response="warn",
    stages=AFTER_THE_WRITE,
)
