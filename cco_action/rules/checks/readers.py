"""Each reader of content, and the files that give it something to do."""

from cco_action.content import sources
from cco_action.content.dependencies import files as manifests
from cco_action.content.settings import files as settings
from cco_action.rules.checks.reading import Reader

TESTS = Reader("cco_action.content.inventory.review", sources.may_hold_tests)
SETTINGS = Reader(
    "cco_action.content.settings.review", settings.may_weaken_when_changed, settings.may_weaken_when_added
)
SUPPRESSIONS = Reader("cco_action.content.suppressions", lambda path: sources.language_of(path) is not None)
DEPENDENCIES = Reader("cco_action.content.dependencies.review", manifests.is_manifest, manifests.among)
