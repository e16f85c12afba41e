"""What became of the base's tests, over the whole change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cco_action.content.comparison import Comparison, Reading
from cco_action.content.inventory import judgement, removals, snapshots, tags, unread
from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.code import clipped, literals
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.helpers import CheckDifferences, Helpers
from cco_action.content.inventory.imports import Imports
from cco_action.content.inventory.losses import GainedChecks, LossExplainer
from cco_action.content.inventory.new_tests import checks_nothing
from cco_action.content.inventory.outline import Outline
from cco_action.content.inventory.pairing import CasePair
from cco_action.content.inventory.preambles import only_in_the_preamble
from cco_action.content.inventory.strength import ClaimChange
from cco_action.content.inventory.survivors import Survivor
from cco_action.content.inventory.versions import PairedTests, case_pairing
from cco_action.content.sources import is_snapshot, is_test_code, is_test_in_another_language
from cco_action.model.finding import Finding
from cco_action.model.verdict import TestAccount


def read(comparison: Comparison) -> Reading:
    review = _InventoryReview(comparison)
    found: dict[object, Finding] = {}
    for finding in sorted(review.findings(), key=lambda each: each.severity != "error"):
        found.setdefault(finding.key, finding)
    return Reading(sorted(found.values(), key=lambda each: (each.path, each.line or 0)), review.account())


class _InventoryReview:
    """Pairs the tests of one change, and gives the findings on them and their account."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._barely_changed = only_in_the_preamble(comparison)
        self._versions = versions = PairedTests(comparison, self._barely_changed)
        old_imports, new_imports = (
            Imports(tree, comparison.diff) for tree in (comparison.before, comparison.after)
        )
        self._differences = CheckDifferences(
            Helpers(versions.before, old_imports), Helpers(versions.after, new_imports)
        )
        self._code = CodeUnderTest(comparison, versions.before, versions.after, old_imports)
        to_compare = list(filter(versions.may_differ, versions.pairing.pairs))
        cases = case_pairing([*to_compare, *versions.shared_helpers()], versions.pairing, self._differences)
        self._missing = [each for each in cases.missing if not self._has_own_tests_now(each)]
        self._fresh = list(cases.fresh)
        self._survivors = list(self._find_survivors(cases.pairs))
        self._losses = LossExplainer(versions.after, self._code, self._differences, self._gains())
        self._removals = removals.RemovedTests(self._missing, versions.after, self._losses)
        self._out_of_reach = list(removals.out_of_reach(comparison, versions, versions.pairing.pairs))
        self._snapshots = [path for path in comparison.diff if is_snapshot(path)]
        self._unread = [path for path in comparison.diff if self._has_no_reader(path)]

    def _has_own_tests_now(self, suite: DeclaredCase) -> bool:
        """Whether a class that only inherited its tests now declares some."""
        scopes = (name for each in self._versions.after.tests(suite.path) for name in each.scope)
        return suite.test.kind == "suite" and any(name == suite.name for name in scopes)

    def _find_survivors(self, pairs: Iterable[CasePair]) -> Iterator[Survivor]:
        """The pairs that are truly one test. A renamed test that lost an assertion outright counts as removed,
        and another as added."""
        for old, new in pairs:
            survivor = Survivor(old, new, self._differences)
            if survivor.is_renamed and not all(pair.new for pair in survivor.assertion_pairs):
                self._missing.append(old)
                self._fresh.append(new)
            else:
                yield survivor

    def _gains(self) -> Iterator[GainedChecks]:
        for case in self._fresh:
            assertions = self._differences.after.assertions(case)
            yield GainedChecks(case, assertions, is_an_addition=True)
        for survivor in self._survivors:
            successors = {id(pair.new) for pair in survivor.assertion_pairs}
            gained = survivor.changes[1]
            is_an_addition = any(each.can_fail and id(each) not in successors for each in gained)
            is_an_update = any(pair.how is ClaimChange.OTHER_VALUE for pair in survivor.assertion_pairs)
            yield GainedChecks(survivor.new, gained, is_an_addition, is_an_update)

    def _has_no_reader(self, path: str) -> bool:
        if not self._versions.is_read(path):
            is_test = is_test_in_another_language(path) or self._comparison.is_named_test(path)
            return is_test and not is_snapshot(path)
        # A script, or a file for a runner that cco does not know, or one that the parser gave up on.
        if path not in self._versions.after.changed or not is_test_code(path) or path.endswith("conftest.py"):
            return False
        old = self._versions.before.outline(path) or self._versions.after.outline(path)
        if not old or old.tests or old.inheriting_classes or self._versions.after.tests(path):
            return False
        return old.has_errors or re.search(r"\b(assert|[eE]xpect)\w*[ .(]", old.root.text) is not None

    def findings(self) -> Iterator[Finding]:
        versions = self._versions
        for path in versions.before.changed:
            if versions.before.is_too_large(path) or (
                versions.before.tests(path) and versions.after.is_too_large(path)
            ):
                yield unread.too_large(path)
        yield from self._removals.findings
        yield from self._out_of_reach
        yield from removals.no_longer_compiled(versions.before, versions.after)
        yield from self._on_survivors([each for each in self._survivors if not each.old.is_disabled])
        yield from tags.newly_left_out(self._comparison, versions.pairing.pairs)
        yield from self._shared_data()
        for test in dict.fromkeys(case.test for case in self._fresh if case.test.kind == "test"):
            if finding := checks_nothing(test, self._differences.after):
                yield finding
        yield from snapshots.findings(self._comparison, self._snapshots, self._code, versions.before)
        edited = [path for path in self._unread if not self._is_only_reformatted(path)]
        yield from unread.findings(self._comparison, edited, self._code)

    def _is_only_reformatted(self, path: str) -> bool:
        old, new = self._versions.before.outline(path), self._versions.after.outline(path)
        # Tokens leave out such things as `await` and `?.`, and a formatter adds or drops none of those.
        if not old or not new or _letters(old.text) != _letters(new.text):
            return False
        return old.syntax.code(old.root.node) == new.syntax.code(new.root.node)

    def _on_survivors(self, survivors: Sequence[Survivor]) -> Iterator[Finding]:
        skipped = set()
        for survivor in sorted(survivors, key=lambda each: each.new.test.start):
            test = survivor.new.test
            found = list(judgement.findings(survivor, self._losses, self._code))
            if survivor.old.path != survivor.new.path:
                found = [finding._replace(moved_from=survivor.old.path) for finding in found]
            for finding in found:
                if finding.kind == "test_skipped":
                    skipped.add((test, finding.line))
                    if (test.parent, finding.line) in skipped:
                        continue  # a parent's skip is reported once, not for each of its subtests
                yield finding
            is_another = survivor.is_renamed and (not survivor.checks_the_same or survivor.lost_input())
            if is_another and all(each.severity != "error" for each in found):
                yield from self._replaced(survivor)

    def _replaced(self, survivor: Survivor) -> Iterator[Finding]:
        if not self._losses.of_test(survivor.old).reason:
            phrase = f"is gone. `{clipped(survivor.new.subject)}` is like it, but does not check the same"
            cause = "Tests are replaced by others that are like them, but do not check the same."
            finding = survivor.old.finding("test_removed", phrase, cause=cause).as_warning()
            yield self._removals.with_its_test(finding, survivor.old)

    def _shared_data(self) -> Iterator[Finding]:
        """Warnings for constants that lose a value, in files with no tests. They may hold the rows or the
        expected values of tests elsewhere."""
        if self._code.is_edited:
            return
        for old, new in self._versions.files_of_helpers():
            was, now = _literals_by_constant(old), _literals_by_constant(new)
            for name, values in was.items():
                if new.value_of(name) and (lost := values - now[name]):
                    message = f"The tests' `{clipped(name)}` no longer has `{clipped(min(lost))}`. No source is edited."
                    yield Finding("expectation_changed", new.path, subject=name, message=message).as_warning()

    def account(self) -> TestAccount | None:
        versions = self._versions
        too_large = [path for path in versions.after.changed if versions.after.is_too_large(path)]
        paths = [*versions.after.changed, *versions.moves]
        has_tests = any(
            is_test_code(path) or versions.before.tests(path) or versions.after.tests(path) for path in paths
        )
        if not (has_tests or any(map(is_test_code, self._barely_changed)) or self._unread or self._snapshots):
            return None
        changed = sum(
            _has_changed(each) for each in self._survivors if each.new.test.kind in ("test", "suite")
        )
        removed = self._removals.count + len(self._out_of_reach)
        unread_paths = sorted({*self._unread, *too_large})
        return TestAccount(len(self._fresh), changed, removed, self._removals.explained, unread_paths)


def _letters(text: str) -> str:
    """The text's letters and question marks, in lower case."""
    return re.sub(r"[^\w?]|\d", "", text).lower()


def _literals_by_constant(outline: Outline) -> dict[str, set[str]]:
    """Constants of one name count together, since each may stand in a scope of its own."""
    found: dict[str, set[str]] = defaultdict(set)
    for name, node in outline.definitions:
        found[name].update(literals(outline.syntax.code(node)))
    return found


def _has_changed(survivor: Survivor) -> bool:
    old, new = ([each.condition for each in case.skips] for case in (survivor.old, survivor.new))
    return survivor.old.code != survivor.new.code or any(survivor.changes) or old != new
