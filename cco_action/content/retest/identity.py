"""Which result belongs to which test, and what the change did to that test. Reading pairs the old with the new."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.content.counting import grouped
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.definitions import removed_definitions
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.helpers import Helpers
from cco_action.content.inventory.imports import Imports
from cco_action.content.inventory.versions import PairedTests
from cco_action.content.retest.doctests import edits_examples_in_a_document
from cco_action.content.retest.named import named_as_of_the_tests
from cco_action.content.retest.sides import SHARED_SETTINGS, belongs_to_the_tests
from cco_action.content.sources import (
    is_documentation,
    is_test_code,
    is_test_settings,
    language_of,
    may_hold_tests,
)
from cco_action.model.results import CaseResult, Side
from cco_action.policy.model import Policy

# Where a row's values go in the title of a JavaScript test.
_PLACEHOLDER = re.compile(r"%[psdifjoO#$]|\$\{[^}]*\}|\$[\w.#]+")
_DECLARES_A_TEST = re.compile(r"\bdef test|\b(it|test)\(|@Test\b")


class TestId(NamedTuple):
    """A test with all the rows of its table."""

    path: str
    scope: tuple[str, ...]
    name: str


def title_in_source(name: str, tests: Sequence[Declaration]) -> str:
    """The name of the test that a runner reports under this name."""
    templates = [test.name for test in tests if _PLACEHOLDER.search(test.name)]
    if not templates or any(test.name == name for test in tests):
        return name
    return next((template for template in templates if _fits(template, name)), name)


def _fits(template: str, name: str) -> bool:
    first, *middle, last = _PLACEHOLDER.split(template)
    if not name.startswith(first) or not name.endswith(last):
        return False
    position = len(first)
    for piece in middle:
        position = name.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return position <= len(name) - len(last)


class ChangedTests:
    """Links a runner's results to the tests in the source, and tells which tests and files the change edits."""

    def __init__(self, comparison: Comparison, policy: Policy, named: Collection[str] = ()) -> None:
        """`named` are the files that the test command names."""
        self.diff = comparison.diff
        self.named = {*named, *named_as_of_the_tests(comparison)}
        self._documents_with_examples = {
            path for path in self.diff if edits_examples_in_a_document(comparison, path)
        }
        self._policy = policy
        versions = PairedTests(comparison)
        self._before, self._after = versions.before, versions.after
        self._successors = {old.test: new.test for old, new in versions.pairing.pairs}
        self._predecessors = {new: old for old, new in self._successors.items()}
        self._helpers = Helpers(self._before, Imports(comparison.before, self.diff))
        self._by_name = cache(self._index)
        self._code_named_like_tests = self._new_files_that_the_code_imports(comparison)

    def id_of(self, case: CaseResult, side: Side) -> TestId:
        """The test that a result belongs to. Only in a changed file can a row's title differ between the two sides."""
        name = case.name
        if case.path in self.diff and language_of(case.path):
            name = title_in_source(name, self._files_of(side).tests(case.path))
        return TestId(case.path, case.scope, name)

    def in_source(self, test: TestId, side: Side) -> Declaration | None:
        if not language_of(test.path):
            return None
        namesakes = self._by_name(test.path, side).get(test.name, [])
        in_scope = [each for each in namesakes if each.scope == test.scope]
        return next(iter(in_scope or namesakes), None)

    def new_places(self, old: TestId) -> Iterator[TestId]:
        """Where the old test may be in the change's version, the likeliest first."""
        declaration = self.in_source(old, "old") if old.path in self.diff else None
        successor = self._successors.get(declaration) if declaration else None
        if declaration and successor:
            if declaration.scope == old.scope:
                yield TestId(successor.outline.path, successor.scope, successor.name)
            yield TestId(successor.outline.path, old.scope, successor.name)
        else:
            yield old._replace(path=self.new_path(old.path))

    def new_path(self, old_path: str) -> str:
        return self._moves.get(old_path, old_path)

    def is_edited(self, old: TestId) -> bool:
        """Whether the change edits, skips or removes an old test. Where reading cannot tell, any edit of its
        file counts."""
        if old.path not in self.diff or old.path in self._only_moved:
            return False
        declaration = self.in_source(old, "old")
        successor = self._successors.get(declaration) if declaration else None
        return not declaration or not successor or _differ(declaration, successor)

    def is_new_or_edited(self, new: TestId) -> bool | None:
        """Whether the change adds or edits this test. None where reading cannot tell."""
        if new.path not in self.diff or new.path in self._only_moved.values():
            return False
        declaration = self.in_source(new, "new")
        if not declaration:
            return None
        predecessor = self._predecessors.get(declaration)
        return not predecessor or _differ(predecessor, declaration)

    def removed_definition_used_by(self, old: TestId) -> str | None:
        """A definition that the test used, and that the change takes out of the code."""
        declaration = self.in_source(old, "old")
        if not declaration:
            return None
        removed = self._removed_definitions
        functions = self._helpers.with_hooks_and_helpers(declaration)
        called = removed & {name for each in functions for name in each.calls}
        text = self._before.text(old.path)
        named = {name for name in removed.intersection(declaration.code) if _is_imported(name, text)}
        return min(called | (named - {declaration.name}), default=None)

    def files_that_look_like_tests(self) -> list[str]:
        """The changed documents with doctests, and the changed source files that declare tests with assertions.
        Rust's are known already, and vitest's in-source tests stay with their code."""
        documents = [path for path in self._documents_with_examples if not self.is_of_the_tests(path)]
        return sorted(documents) + [
            path
            for path in self.sources
            if language_of(path) not in (None, "rust")
            and _DECLARES_A_TEST.search(self._before.text(path))
            and "import.meta.vitest" not in self._before.text(path)
            and any(each.body.assertions for each in self._before.tests(path))
        ]

    def test_files_among(self, old_cases: Iterable[CaseResult]) -> set[str]:
        """Those of `files_that_look_like_tests` whose tests the runner ran."""
        candidates = set(self.files_that_look_like_tests())
        return {
            case.path
            for case in old_cases
            if case.path in candidates
            and (case.path in self._documents_with_examples or case.name in self._by_name(case.path, "old"))
        }

    @cached_property
    def sources(self) -> list[str]:
        """The changed files that do not belong to the tests as a whole."""
        return [path for path in self.diff if not self.is_of_the_tests(path) and not is_documentation(path)]

    @cached_property
    def helpers(self) -> list[str]:
        """The changed files that could change how an unedited test ends, without being code."""
        found = [path for path in self.diff if self.is_of_the_tests(path) and not self.holds_tests(path)]
        return found or [path for path in self.diff if path.rpartition("/")[2] in SHARED_SETTINGS]

    def holds_tests(self, path: str) -> bool:
        """Whether the file has tests on either side, as far as reading can tell."""
        if not may_hold_tests(path) and path not in self.named:
            return False
        return path in self._documents_with_examples or bool(
            self._before.tests(path) or self._after.tests(path)
        )

    def is_of_the_tests(self, path: str) -> bool:
        is_by_its_path = belongs_to_the_tests(path, self._policy) and path not in self._code_named_like_tests
        return path in self.named or is_by_its_path

    def came_with_its_code(self, new: TestId) -> bool:
        """Whether it is a new or edited test of a new Rust module. Such a test runs beside the old ones."""
        is_in_a_new_module = (
            new.path.endswith(".rs") and new.path in self.diff and not self.diff[new.path].old
        )
        return is_in_a_new_module and self.is_new_or_edited(new) is not False

    def _new_files_that_the_code_imports(self, comparison: Comparison) -> set[str]:
        """Those with a name such as `test_utils.py`. Without them, the new code would not load."""
        candidates = {
            path
            for path, edit in self.diff.items()
            if not edit.old and _may_be_code(path) and not self.holds_tests(path)
        }
        importers = [path for path in self.diff if not belongs_to_the_tests(path, self._policy)]
        imports = Imports(comparison.after, self.diff)
        found: set[str] = set()
        while importers and found != candidates:
            if outline := self._after.outline(importers.pop()):
                imported = candidates.intersection(imports.of(outline).files) - found
                found |= imported
                importers += imported
        return found

    @cached_property
    def _removed_definitions(self) -> set[str]:
        return removed_definitions(self._before, self._after, self.sources)

    @cached_property
    def _only_moved(self) -> dict[str, str]:
        arrivals = {edit.new.oid: path for path, edit in self.diff.items() if edit.new and not edit.old}
        departures = {path: edit.old.oid for path, edit in self.diff.items() if edit.old and not edit.new}
        return {path: arrivals[oid] for path, oid in departures.items() if oid in arrivals}

    @cached_property
    def _moves(self) -> dict[str, str]:
        """The new path of each file that moved. A deleted file goes where its tests went."""
        went = {old.outline.path: new.outline.path for old, new in self._successors.items()}
        return {path: target for path, target in went.items() if not self.diff[path].new} | self._only_moved

    def _files_of(self, side: Side) -> OutlinedFiles:
        return self._before if side == "old" else self._after

    def _index(self, path: str, side: Side) -> dict[str, list[Declaration]]:
        return grouped(self._files_of(side).tests(path), lambda test: test.name)


def _may_be_code(path: str) -> bool:
    return is_test_code(path) and not is_test_settings(path) and not path.endswith(("_test.go", ".rs"))


def _is_imported(name: str, text: str) -> bool:
    """Whether the text imports the name, reaches it through its module, or uses it as a type. A local variable
    is none of these."""
    return name[0].isupper() or bool(
        re.search(rf"(\.|::|\b(import|require|use)\b.*\b){re.escape(name)}\b", text)
    )


def _differ(old: Declaration, new: Declaration) -> bool:
    def content(test: Declaration) -> object:
        rows = [row.code for row in test.rows]
        return (
            test.code,
            rows,
            [each.comparison_key for each in test.body.assertions],
            [each.text for each in test.skips],
        )

    return content(old) != content(new)
