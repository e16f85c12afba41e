"""What became of the base's tests, over the whole change."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.files import State
from cco_action.content.inventory.pairing import Pairing
from cco_action.content.inventory.removals import Removals, too_large, unreadable_before
from cco_action.content.inventory.skips import skips_for_other_files
from cco_action.content.inventory.successors import Successors
from cco_action.content.inventory.survivors import Survivors
from cco_action.content.inventory.uncollected import (
    moved_out_of_reach,
    moved_to_one_platform,
    no_longer_compiled,
)
from cco_action.content.sources import is_collected, language_of, may_hold_tests, platforms_of
from cco_action.model.finding import Finding


def findings(comparison: Comparison) -> list[Finding]:
    found: dict[object, Finding] = {}
    for finding in _review(comparison):
        found.setdefault(finding.key, finding)
    return sorted(found.values(), key=lambda finding: (finding.path, finding.line or 0))


def _review(comparison: Comparison) -> Iterator[Finding]:
    edited, added = _files_to_read(comparison)
    comparison.expect([*edited, *added])
    before = State(comparison.old_text, edited)
    after = State(comparison.new_text, [*edited, *added])
    for path in edited:
        if before.file(path).is_too_large or (before.file(path).tests and after.file(path).is_too_large):
            yield too_large(path)
        yield from unreadable_before(path, before, after)

    pairing = _pair(before, after)
    code = CodeUnderTest(comparison, before, after)
    survivors = Survivors(before, after, code, pairing.pairs, pairing.fresh)
    yield from survivors.findings()
    yield from skips_for_other_files(before, after)
    yield from moved_out_of_reach(pairing.pairs, before, after)
    yield from moved_to_one_platform(pairing.pairs)
    yield from no_longer_compiled(before, after)
    if pairing.missing:
        successors = Successors(survivors.changed, pairing.fresh)
        yield from Removals(after, code, successors).findings(pairing.missing)


def _pair(before: State, after: State) -> Pairing:
    """Files that had no test are searched only if a test is not where it was."""
    had_tests = dict.fromkeys(path for path in before.changed if before.file(path).tests)
    pairing = Pairing(before.tests_in(had_tests), after.tests_in(had_tests))
    pairing.by_place()
    if pairing.missing:
        pairing.also_consider(after.tests_in(path for path in after.changed if path not in had_tests))
        pairing.by_name_and_body()
    return pairing


def _files_to_read(comparison: Comparison) -> tuple[list[str], list[str]]:
    """The test files that were there and those that are new, without any that only moved."""
    diff = comparison.diff
    paths = [path for path in diff if may_hold_tests(path)]
    arrivals = defaultdict(list)
    for path in paths:
        old, new = diff[path]
        if new and new.is_file and not old:
            arrivals[new.oid, _how_it_runs(path)].append(path)
    edited = []
    for path in paths:
        old, new = diff[path]
        if not old or (new and new.is_file and new.oid == old.oid):
            continue
        if not new and (copies := arrivals.get((old.oid, _how_it_runs(path)))):
            copies.pop()
        else:
            edited.append(path)
    return edited, sorted(chain.from_iterable(arrivals.values()))


def _how_it_runs(path: str) -> Hashable:
    return language_of(path), is_collected(path), platforms_of(path)
