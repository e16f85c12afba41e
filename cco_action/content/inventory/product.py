"""What a change takes out of the code under test. A test may go with the code that it tested."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.files import Placed, State
from cco_action.content.sources import language_of, may_hold_tests

_NAME = re.compile(r"[^\W\d]\w{2,}")
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//|/?\*).*", re.MULTILINE)
_TEST_AFFIX = re.compile(r"^tests?_?|[._-]?(tests?|spec)$", re.IGNORECASE)
_RUST_TESTS = re.compile(r"^[ \t]*#\[(cfg\(test\)\]\s*mod \w+ \{|(\w+::)?test\b)", re.MULTILINE)


class Product:
    def __init__(self, comparison: Comparison, before: State, after: State) -> None:
        self._comparison = comparison
        self._before = before
        self._after = after

    def lost_what_it_tested(self, gone: Placed) -> bool:
        if _stem(gone.file.path) in self._deleted_stems:
            return True
        words = [gone.test.name, *gone.test.words, *gone.test.calls]
        for helper in gone.helpers.values():
            words += helper.words[:200]
        still_tested = self._after.file(gone.file.path).word_counts
        return any(name not in still_tested for name in _names(words) & self._lost_names)

    def lost_any_of(self, texts: Iterable[str]) -> bool:
        return not self._lost_names.isdisjoint(_names(texts))

    @cached_property
    def _paths(self) -> list[str]:
        paths = [path for path in self._comparison.diff if _is_product(path)]
        self._comparison.expect(paths)
        return paths

    @cached_property
    def _deleted_stems(self) -> set[str]:
        diff = self._comparison.diff
        deleted = {_stem(path) for path in self._paths if not diff[path].new}
        return deleted - {_stem(path) for path in self._paths if diff[path].new}

    @cached_property
    def _lost_names(self) -> set[str]:
        """The names that left more files than they came to."""
        balance: Counter[str] = Counter()
        for path in self._paths:
            balance.update(_names([_code(path, self._before)]))
            balance.subtract(_names([_code(path, self._after)]))
        return {name for name, count in balance.items() if count > 0}


def _is_product(path: str) -> bool:
    if language_of(path) == "rust":
        return "tests" not in path.split("/")
    return language_of(path) is not None and not may_hold_tests(path)


def _code(path: str, state: State) -> str:
    text = state.text(path)
    if language_of(path) == "rust" and (tests := _RUST_TESTS.search(text)):
        text = text[: tests.start()]
    return _COMMENT_LINE.sub("", text)


def _names(texts: Iterable[str]) -> set[str]:
    return set(_NAME.findall(" ".join(texts)))


def _stem(path: str) -> str:
    """`cart` for cart.py, test_cart.py and CartTest.java."""
    return _TEST_AFFIX.sub("", PurePosixPath(path).stem).lower()
