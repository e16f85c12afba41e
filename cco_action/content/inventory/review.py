"""What became of the base's tests, over the whole change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.files import State
from cco_action.content.inventory.pairing import Pairing
from cco_action.content.inventory.product import Product
from cco_action.content.inventory.removals import Removals
from cco_action.content.inventory.survivors import Survivors
from cco_action.content.sources import is_collected, language_of, may_hold_tests
from cco_action.model.finding import Finding


def findings(comparison: Comparison) -> list[Finding]:
    found: dict[object, Finding] = {}
    for finding in _review(comparison):
        found.setdefault(finding.key, finding)
    return sorted(found.values(), key=lambda finding: (finding.path, finding.line or 0))


def _review(comparison: Comparison) -> Iterator[Finding]:
    edited, added = _files_to_read(comparison)
    comparison.expect(edited)
    before = State(comparison.old_text, edited)
    after = State(comparison.new_text, [*edited, *added])
    # Most Rust files hold no test, and then their new text matters only if a test is missing.
    with_tests = [path for path in edited if before.file(path).tests]
    pairing = Pairing(
        (test for path in with_tests for test in before.file(path).tests),
        (test for path in with_tests for test in after.file(path).tests),
    )
    pairing.by_place()
    if pairing.missing:
        comparison.expect(added)
        for path in [*(path for path in edited if not before.file(path).tests), *added]:
            pairing.fresh |= dict.fromkeys(after.file(path).tests)
        pairing.by_name_and_body()

    product = Product(comparison, before, after)
    survivors = Survivors(before, after, product, pairing.pairs, pairing.fresh)
    yield from survivors.findings()
    if pairing.missing:
        yield from Removals(after, product, survivors.changed, pairing.fresh).findings(pairing.missing)


def _files_to_read(comparison: Comparison) -> tuple[list[str], list[str]]:
    """The test files that were there and those that are new, without any that only moved."""
    diff = comparison.diff
    paths = [path for path in diff if may_hold_tests(path)]
    arrivals = defaultdict(list)
    for path in paths:
        old, new = diff[path]
        if new and new.is_file and not old:
            arrivals[new.oid, language_of(path), is_collected(path)].append(path)
    edited = []
    for path in paths:
        old, new = diff[path]
        if not old or (new and new.is_file and new.oid == old.oid):
            continue
        if not new and (copies := arrivals.get((old.oid, language_of(path), is_collected(path)))):
            copies.pop()
        else:
            edited.append(path)
    return edited, _joined(arrivals.values())


def _joined(lists: Iterable[list[str]]) -> list[str]:
    return sorted(path for paths in lists for path in paths)
