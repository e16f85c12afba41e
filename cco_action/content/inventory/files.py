"""The test files of one state, each read at most once. Only inventories are kept, never syntax trees."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib import import_module
from typing import NamedTuple

from cco_action.content.comparison import TooLarge
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.model import Helper, Inventory, Test
from cco_action.content.sources import language_of
from cco_action.model.finding import Finding

_READERS = {"typescript": "javascript", "tsx": "javascript"}
_MOST_HELPERS = 40  # followed from one test, so that a long chain of calls costs little
_LONGEST_TERM = 60
_DEFINITION = re.compile(r"\b(?:def|func|fn|function|const|void) +(\w+)")
_NOTHING = Inventory((), {}, has_errors=False)


class File:
    def __init__(self, path: str, inventory: Inventory, is_too_large: bool = False) -> None:
        self.path = path
        self.inventory = inventory
        self.is_too_large = is_too_large
        self.tests = [PlacedTest(self, test) for test in inventory.tests]

    @cached_property
    def name_counts(self) -> Counter[str]:
        return Counter(test.name for test in self.inventory.tests)

    @cached_property
    def word_counts(self) -> Counter[str]:
        """In how many tests each term stands."""
        return Counter(word for test in self.inventory.tests for word in terms(test.words))

    def helpers_behind(self, calls: Iterable[str]) -> dict[str, Helper]:
        """The helpers that these calls reach, directly or through each other."""
        helpers = self.inventory.helpers
        reached: dict[str, Helper] = {}
        todo = sorted(name for name in calls if name in helpers)
        for name in todo:
            if name not in reached and len(reached) < _MOST_HELPERS:
                reached[name] = helpers[name]
                todo += sorted(called for called in helpers[name].calls if called in helpers)
        return reached


class PlacedTest:
    """A test in its file."""

    def __init__(self, file: File, test: Test) -> None:
        self.file = file
        self.test = test

    @property
    def subject(self) -> str:
        name = self.test.name or "(unnamed)"
        if self.file.name_counts[self.test.name] == 1:
            return name
        return " > ".join((*self.test.scope, name))

    @property
    def helpers(self) -> dict[str, Helper]:
        return self.file.helpers_behind(self.test.calls)

    @property
    def is_off(self) -> bool:
        return any(not switch.condition and not switch.case for switch in self.test.switches)

    def calls_with(self, helpers: Mapping[str, Helper]) -> frozenset[str]:
        """What the test calls, and what these helpers call."""
        return self.test.calls.union(*(helper.calls for helper in helpers.values()))

    def finding(self, kind: str, what_happened: str, line: int | None = None) -> Finding:
        message = f"The test `{clipped(self.subject)}` {what_happened}."
        return Finding(kind, self.file.path, line=line, subject=self.subject, message=message)


class Pair(NamedTuple):
    old: PlacedTest
    new: PlacedTest


class State:
    """The files before the change, or after it."""

    def __init__(self, read: Callable[[str], str | None], changed: Sequence[str]) -> None:
        self._read = read
        self.changed = changed
        self._files: dict[str, File] = {}

    def text(self, path: str) -> str:
        """Empty if there is none to read."""
        with suppress(TooLarge):
            return self._read(path) or ""
        return ""

    def file(self, path: str) -> File:
        if path not in self._files:
            try:
                self._files[path] = File(path, _inventory(path, self._read(path)))
            except TooLarge:
                self._files[path] = File(path, _NOTHING, is_too_large=True)
        return self._files[path]

    def tests_in(self, paths: Iterable[str]) -> list[PlacedTest]:
        return [test for path in paths for test in self.file(path).tests]

    def helpers_elsewhere(self, name: str, caller: str) -> dict[str, Helper]:
        """What a call reaches in another changed file, or in a conftest.py above the caller."""
        places = [*_conftests_above(caller), *self._definitions.get(name, [])[:2]]
        for path in places:
            if path != caller and (helpers := self.file(path).helpers_behind([name])):
                return helpers
        return {}

    @cached_property
    def _definitions(self) -> dict[str, list[str]]:
        """The changed files that seem to define each name. This parses none."""
        paths = defaultdict(list)
        for path in self.changed:
            for name in set(_DEFINITION.findall(self.text(path))):
                paths[name].append(path)
        return paths


def terms(words: Iterable[str]) -> set[str]:
    """The words, with each long text taken apart, since a table often fills in parts of one."""
    found = set(words)
    texts = [word for word in found if len(word) > _LONGEST_TERM]
    return found.difference(texts).union(re.findall(r"\w+", " ".join(texts)))


@lru_cache(maxsize=32)  # what one change leaves, the next one starts from
def _inventory(path: str, text: str | None) -> Inventory:
    language = language_of(path)
    if not language or not text:
        return _NOTHING
    reader = import_module(f"{__package__}.languages.{_READERS.get(language, language)}")
    found: Inventory = reader.inventory(text, language)
    return found


def _conftests_above(path: str) -> list[str]:
    if language_of(path) != "python":
        return []
    folders = path.split("/")[:-1]
    return ["/".join([*folders[:depth], "conftest.py"]) for depth in range(len(folders), -1, -1)]
