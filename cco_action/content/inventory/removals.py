"""The tests that no longer run anywhere, unless the change shows why."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from posixpath import basename

from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.code_under_test import CodeUnderTest
from cco_action.content.inventory.files import File, PlacedTest, State
from cco_action.content.inventory.model import Assertion, Matcher
from cco_action.content.inventory.successors import Successors
from cco_action.model.finding import Finding

_COMMENT = re.compile(r"^[ \t]*(?:#(?!\[)|//).*|^[ \t]*/\*[\s\S]*?(?:\*/|\Z)", re.MULTILINE)
_TITLE_OR_NAME = re.compile(r"""(?<=\()\s*(["'`])(.{1,300}?)\1|(\w+)""")
_DECLARATION = re.compile(
    r"^[ \t]*(?:(?:async )?def test|func Test|#\[(?:\w+::)?test\b|@Test\b|(?:it|test)\()", re.MULTILINE
)
_TESTS_OF_A_FEATURE = 10
_EXPLAINED_FOR_EACH_OTHER = 3


class Removals:
    def __init__(self, after: State, code: CodeUnderTest, successors: Successors) -> None:
        self._after = after
        self._code = code
        self._successors = successors
        self._remains: dict[str, _Remains] = {}
        self._with_their_code: set[PlacedTest] = set()

    def findings(self, missing: Collection[PlacedTest]) -> Iterator[Finding]:
        parents = {(each.file.path, *each.test.scope, each.test.name) for each in missing}
        unexplained = [each for each in missing if not self._code.lost_what_it_tested(each)]
        explained = len(missing) - len(unexplained)
        # When a large feature goes, not every one of its tests names a part of it.
        is_sweep = explained >= max(_TESTS_OF_A_FEATURE, _EXPLAINED_FOR_EACH_OTHER * len(unexplained))
        self._with_their_code = set(missing).difference(unexplained)
        if is_sweep and self._code.is_rewritten:
            self._with_their_code.update(filter(self._code.edits_a_name_of, unexplained))
        for gone in missing:
            is_subtest_of_missing = (gone.file.path, *gone.test.scope) in parents
            if not gone.is_off and not is_subtest_of_missing and (fate := self._fate(gone)):
                yield gone.finding("test_removed", fate)

    def _fate(self, gone: PlacedTest) -> str:
        """Empty if there is an honest reason."""
        path, name, body = gone.file.path, gone.test.name, tuple(gone.test.words)
        if path not in self._remains:
            self._remains[path] = _Remains(self._after.file(path), self._after.text(path))
        remains = self._remains[path]
        if remains.file.is_too_large:
            return ""  # one finding names the whole file
        if remains.hides(name):
            return "can't be found any more, because the file has a syntax error"
        if body in remains.test_bodies or self._successors.carry_on(gone):
            return ""
        if helper := remains.uncalled_helpers.get(body):
            return f"is now `{clipped(helper)}`, which is not collected as a test"
        if gone in self._with_their_code or self._follows_new_behaviour(gone):
            return ""
        if name in remains.in_comments:
            return "is commented out"
        if not gone.test.assertions:
            return "is gone"
        return f"is gone. It checked `{clipped(_most_telling(gone.test.assertions).text)}`"

    def _follows_new_behaviour(self, gone: PlacedTest) -> bool:
        is_row = bool(gone.test.scope) and not gone.test.assertions and not gone.test.calls
        if is_row and self._code.edits_a_name_of(gone):
            return True
        if not self._successors.on_the_same_topic(gone):
            return False
        return self._code.reworked_what_it_tested(gone) or (is_row and self._code.has_changed)


class _Remains:
    """What a file still has of the tests that it lost."""

    def __init__(self, file: File, text: str) -> None:
        self.file = file
        self.in_comments = _titles_and_names("\n".join(_COMMENT.findall(text)))
        self.in_code = _titles_and_names(_COMMENT.sub("", text)) if file.inventory.has_errors else set()

    def hides(self, name: str) -> bool:
        """Whether the name is still in the code, where a syntax error keeps it from being read as a test."""
        return self.file.inventory.has_errors and name in self.in_code and not self.file.name_counts[name]

    @cached_property
    def test_bodies(self) -> set[tuple[str, ...]]:
        return {tuple(each.test.words) for each in self.file.tests if not each.is_off}

    @cached_property
    def uncalled_helpers(self) -> dict[tuple[str, ...], str]:
        tests, helpers = self.file.inventory.tests, self.file.inventory.helpers
        called = {name for test in tests for name in test.calls}
        return {
            tuple(each.words): name for name, each in helpers.items() if each.words and name not in called
        }


def too_large(path: str) -> Finding:
    message = (
        f"The file is over {MAX_FILE_BYTES >> 20} MiB, so cco can't tell whether it still has its tests."
    )
    return Finding("test_removed", path, subject=basename(path), message=message)


def unreadable_before(path: str, before: State, after: State) -> Iterator[Finding]:
    """With no inventory to go by, it passes only if the file can now be read and declares as many tests."""
    old = before.file(path)
    if old.tests or not old.inventory.has_errors:
        return
    had, has = (len(_DECLARATION.findall(state.text(path))) for state in (before, after))
    if had and (has < had or not after.file(path).tests):
        message = "The base's file can't be parsed, so cco can't tell whether it still has its tests."
        yield Finding("test_removed", path, subject=basename(path), message=message)


def _most_telling(assertions: Sequence[Assertion]) -> Assertion:
    """A test ends with its point, unless that only checks that a step worked."""
    telling = [each for each in assertions if each.matcher is not Matcher.EXISTS and each.expected != "nil"]
    return (telling or assertions)[-1]


def _titles_and_names(text: str) -> set[str]:
    return {title or name for _, title, name in _TITLE_OR_NAME.findall(text)}
