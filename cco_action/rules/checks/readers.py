"""Each reader of content, and the files that give it something to do.

A reader is imported only for a change that has such files, since parsers are slow to load.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from cco_action.content import sources
from cco_action.content.comparison import Comparison, Reading
from cco_action.content.dependencies import files as manifests
from cco_action.content.settings import files as settings
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy


class Reader(NamedTuple):
    """Reads one kind of content, such as tests, and says which paths give it work."""

    read: Callable[[Comparison], Reading]
    reads_changed: Callable[[str], bool] = lambda path: False  # of the files that were there before
    reads_any: Callable[[PathSet, Policy], Collection[str]] = lambda paths, policy: ()  # of new files too


def _read_tests(comparison: Comparison) -> Reading:
    from cco_action.content.inventory import review

    return review.read(comparison)


def _read_settings(comparison: Comparison) -> Reading:
    from cco_action.content.settings import review

    return Reading(review.findings(comparison))


def _read_suppressions(comparison: Comparison) -> Reading:
    from cco_action.content import suppressions

    return Reading(suppressions.findings(comparison))


def _read_special_cases(comparison: Comparison) -> Reading:
    from cco_action.content.special_cases import review

    return Reading(review.findings(comparison))


def _read_dependencies(comparison: Comparison) -> Reading:
    from cco_action.content.dependencies import review

    return Reading(review.findings(comparison))


def _test_paths(paths: PathSet, policy: Policy) -> list[str]:
    return [*sources.about_tests(paths), *policy.tests.files.select(paths)]


TESTS = Reader(_read_tests, reads_any=_test_paths)
SETTINGS = Reader(
    _read_settings, settings.may_weaken_when_changed, lambda paths, _: settings.may_weaken_when_added(paths)
)
SUPPRESSIONS = Reader(_read_suppressions, lambda path: sources.language_of(path) is not None)
# New files alone give it no work: a hook would have to read every file of a large import.
SPECIAL_CASES = Reader(_read_special_cases, lambda path: sources.language_of(path) is not None)
DEPENDENCIES = Reader(_read_dependencies, manifests.is_manifest, lambda paths, _: manifests.among(paths))
