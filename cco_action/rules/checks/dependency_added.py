"""A manifest names a new package, or takes one from another source."""

from cco_action.rules.checks.readers import DEPENDENCIES
from cco_action.rules.checks.reading import AFTER_THE_WRITE, content_rule

RULE = content_rule(
    DEPENDENCIES,
    kind="dependency_added",
    summary="A manifest names a new package, or takes one from another source.",
    advice="Use what the project has, or tell a person why it needs this package.",
    response="warn",
    stages=AFTER_THE_WRITE,
)
