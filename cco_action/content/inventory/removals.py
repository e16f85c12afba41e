"""The findings on tests that no longer run anywhere."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.bodies import Assertion
from cco_action.content.inventory.cases import DeclaredCase
from cco_action.content.inventory.code import NULL, clipped
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.losses import LossExplainer
from cco_action.content.inventory.pairing import CasePair
from cco_action.content.inventory.versions import PairedTests
from cco_action.model.finding import Finding
from cco_action.model.verdict import ExplainedTest

_COMMENT = re.compile(
    r"^[ \t]*(?:#(?!\[)|//).*|^[ \t]*/\*[\s\S]*?(?:\*/|\Z)|/\* ?(?:it|test)\(.*", re.MULTILINE
)
_RUST_MODULE = re.compile(r"[ \t]*(?:#\[.{0,80}\] *)?(?:pub\S* +)?mod +(\w+);")


class RemovedTests:
    """Sorts the tests that are gone into `findings` and those that are `explained`."""

    def __init__(self, missing: Iterable[DeclaredCase], after: OutlinedFiles, losses: LossExplainer) -> None:
        self._after = after
        self._comments = cache(lambda path: "\n".join(_COMMENT.findall(after.text(path))))
        self._names = {test.name for test in after.tests_in(after.changed)}
        self.findings: list[Finding] = []
        self.explained: list[ExplainedTest] = []
        gone = [each for each in missing if not after.is_too_large(each.path)]
        rows_gone = Counter(each.test for each in gone)
        self._wholly_gone = {test for test, count in rows_gone.items() if count >= len(test.rows)}
        # A test that only holds subtests goes by what becomes of them.
        gone = [
            each
            for each in gone
            if each.test.body.assertions or not each.test.children or not each.test.is_function
        ]
        self.count = len(gone)
        for case in gone:
            explanation = losses.of_test(case)
            if explanation.reason:
                self.explained.append(ExplainedTest(case.path, case.subject, explanation.reason))
            else:
                self.findings.append(explanation.apply(self._outermost_finding(case)))

    def _outermost_finding(self, gone: DeclaredCase) -> Finding:
        """The finding for a case that is gone. If its whole test went, one finding stands for all the rows and
        subtests."""
        around = [each for each in (*gone.test.ancestors, gone.test) if each.kind == "test"]
        for test in around:
            if test in self._wholly_gone and not (test.rows and test.name in self._names):
                return self._finding(DeclaredCase(test))
        return self.with_its_test(self._finding(gone), gone)

    def with_its_test(self, finding: Finding, gone: DeclaredCase) -> Finding:
        """Puts the test's name before the title of a subtest or a row, if that test is gone too."""
        name = next(
            (each.name for each in (*gone.test.ancestors, gone.test) if each.kind == "test"), gone.name
        )
        if name in self._names or name in gone.subject:
            return finding
        return finding._replace(subject=f"{name} > {gone.subject}")

    def _finding(self, gone: DeclaredCase) -> Finding:
        test, text = gone.test, self._after.text(gone.path)
        if not text:
            return gone.finding(
                "test_removed", _is_gone(test.body.assertions), cause="The file is deleted with its tests."
            )
        if gone.row:
            return gone.finding("test_removed", "is gone from its table")
        outline = self._after.outline(gone.path)
        assert outline
        if test.name in self._comments(gone.path):
            return gone.finding("test_removed", "is commented out")
        if outline.has_errors and test.name in text and not outline.name_counts[test.name]:
            phrase = "can't be found any more, because the file has a syntax error"
            return gone.finding(
                "test_removed", phrase, cause="The file has a syntax error, which hides tests."
            )
        for helper in outline.declarations:
            is_new_helper = helper.kind == "helper" and helper.name not in test.outline.helpers
            if is_new_helper and test.code and helper.code == test.code:
                phrase = f"is now a plain function, `{clipped(helper.name)}`, which does not run as a test"
                return gone.finding("test_removed", phrase)
        return gone.finding("test_removed", _is_gone(test.body.assertions))


def _is_gone(assertions: Sequence[Assertion]) -> str:
    """Words the loss of a test, with its last assertion that does more than check that a step worked."""
    telling = [each for each in assertions if each.claim.expected != NULL] or assertions
    return f"is gone. It checked `{clipped(telling[-1].text)}`" if telling else "is gone"


def out_of_reach(
    comparison: Comparison, versions: PairedTests, pairs: Iterable[CasePair]
) -> Iterator[Finding]:
    """Tests that moved to a file which the runner does not load."""
    moved = [(old, new.path) for old, new in pairs if old.path != new.path]
    if not moved and not versions.moves:
        return
    from cco_action.content.settings.reach import leaves_the_runners_reach

    leaves = cache(
        lambda old, new: leaves_the_runners_reach(comparison, old, new) and not _is_shared(new, versions)
    )
    moved += [
        (DeclaredCase(test), new)
        for old, new in versions.moves.items()
        if leaves(old, new)
        for test in versions.before.tests(old)
    ]
    for old, path in moved:
        if leaves(old.path, path) and not old.is_disabled and not versions.before.tests(path):
            place = f"to `{clipped(path)}`, where the runner does not look"
            yield old.finding("test_removed", f"moved {place}", cause=f"Tests moved {place}.")


def _is_shared(path: str, versions: PairedTests) -> bool:
    """Whether a changed test file imports this one. Then it is a shared suite or a mixin, whose tests still run."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    others = (versions.after.text(each) for each in versions.after.changed if each != path)
    if "shared_examples" in versions.after.text(path):  # RSpec finds these by name
        return any(re.search(r"\b(it_behaves_like|include_examples)\b", text) for text in others)
    return any(
        re.search(rf"^.*\b(import|from|mod|require\w*|extends)\b.*\b{re.escape(stem)}\b", text, re.M)
        for text in others
    )


def no_longer_compiled(before: OutlinedFiles, after: OutlinedFiles) -> Iterator[Finding]:
    """Findings for Rust tests whose file lost its `mod` line, without which it is not compiled."""
    paths = [path for path in after.changed if path.endswith(".rs")]
    declared = {name for path in paths for name in _modules_in(after.text(path))}
    for path in paths:
        for name in sorted(_modules_in(before.text(path)) - declared):
            from cco_action.content.inventory.languages.rust.syntax import module_folder

            stem = module_folder(path) + name
            tests = [
                each for each in after.tests_in([f"{stem}.rs", f"{stem}/mod.rs"]) if not each.is_disabled
            ]
            if tests:
                message = f"`mod {name};` is gone, so the tests in `{clipped(tests[0].outline.path)}` no longer run."
                yield Finding("test_removed", path, subject=name, message=message)


def _modules_in(text: str) -> set[str]:
    """The names in a Rust file's `mod name;` lines."""
    lines = (line for line in text.split("\n") if "mod " in line)
    return {found[1] for line in lines if (found := _RUST_MODULE.match(line))}
