"""The settings of a check ask less than they did."""

from cco_action.rules.checks.readers import SETTINGS
from cco_action.rules.checks.reading import content_rule

RULE = content_rule(
    SETTINGS,
    kind="check_weakened",
    summary="The settings of a check ask less than they did.",
    advice="Put the setting back, and fix the code until the check passes. If it really must be so, stop and ask a person.",
    response="approve",
)
