"""What a change takes out of the code under test. A test may go with the code that it tested."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, splitext
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.content.inventory.edits import NAME, Edits
from cco_action.content.inventory.files import File, PlacedTest, State
from cco_action.content.inventory.pairing import name_parts
from cco_action.content.sources import language_of, may_hold_tests

_VALUE = re.compile(r"""["']([^"'\n]{4,200})["']|\b(?!True|False|None)([A-Z]\w{3,})""")
_COMMENT_LINE = re.compile(r"^[ \t]*(#(?!\[)|//|/?\*).*", re.MULTILINE)
# Code that stops using a function has not removed it.
_USE = re.compile(r"^[ \t]*(import|from|use) .*|(\.|= |return |await |\()\w+(?=\()", re.MULTILINE)
_TEST_AFFIX = re.compile(r"^tests?_?|[._-]?(tests?|spec)$", re.IGNORECASE)
_TEST_MATERIAL = re.compile(r"test|spec|fixture|snap|golden", re.IGNORECASE)
_RUST_TESTS = re.compile(r"^[ \t]*#\[(cfg\(test\)\]\s*mod \w+ \{|(\w+::)?test\b)", re.MULTILINE)
_LINES_OF_A_FEATURE = 4
_LINES_OF_A_REWRITE = 100
_TOPIC_LETTERS = 4  # so that `hashing` is about `__hash__`
_HELPER_WORDS = 200
# They come and go in any edit, and in the name of any test.
_COMMON = frozenset({
    "and", "are", "bool", "const", "def", "dict", "does", "else", "err", "error", "false", "for", "from", "func",
    "has", "int", "len", "let", "list", "new", "nil", "none", "not", "null", "result", "return", "returns", "self",
    "str", "string", "that", "the", "this", "true", "value", "when", "with", "without",
})  # fmt: skip


class _Losses(NamedTuple):
    names: set[str]  # that left more files than they came to
    topics: set[str]  # that the code now mentions less often, if it lost several lines
    kept_names: set[str]  # that the changed files still have
    lines: Counter[str]  # how many fewer times each stands in the code


class CodeUnderTest:
    def __init__(self, comparison: Comparison, before: State, after: State) -> None:
        self._comparison = comparison
        self._before = before
        self._after = after
        self._names_explain: dict[File, bool] = {}
        self._topic_counts: dict[File, Counter[str]] = {}

    @cached_property
    def is_rewritten(self) -> bool:
        return self._lines_changed >= _LINES_OF_A_REWRITE

    def reworked_what_it_tested(self, gone: PlacedTest) -> bool:
        """Several lines changed, and some are in what the test calls or hold a name that it uses."""
        if self._lines_changed < _LINES_OF_A_FEATURE:
            return False
        calls = gone.calls_with(gone.helpers)
        return self.is_rewritten or self._edits.changes_any(calls) or self.edits_a_name_of(gone)

    def edits_a_name_of(self, gone: PlacedTest) -> bool:
        return not self._edits.names.isdisjoint(_names(gone.test.words))

    def lost_what_it_tested(self, gone: PlacedTest) -> bool:
        if _stem(gone.file.path) in self._deleted_stems:
            return True
        if self._cut_what_it_ran(gone) and not self._explains_another(gone.file):
            return True
        words = [gone.test.name, *gone.test.words, *gone.test.calls]
        for helper in gone.helpers.values():
            words += helper.words[:_HELPER_WORDS]
        if any(word.rpartition("/")[2] in self._deleted_files for word in words):
            return True
        still_tested = self._after.file(gone.file.path).word_counts
        if any(name not in still_tested for name in _names(words) & self._losses.names):
            return True
        return not self._losses.topics.isdisjoint(self._own_topics(gone))

    @property
    def has_changed(self) -> bool:
        return bool(self._paths)

    def gives_less_often(self, expected: str) -> bool:
        """Whether a text, constant or type that a test expected now stands in fewer places."""
        return any(self._value_balance[value] > 0 for value in _values(expected))

    @cached_property
    def _value_balance(self) -> Counter[str]:
        balance: Counter[str] = Counter()
        for path in self._paths:
            balance.update(_values(_code(path, self._before)))
            balance.subtract(_values(_code(path, self._after)))
        return balance

    def lost_any_of(self, texts: Iterable[str]) -> bool:
        return not self._losses.names.isdisjoint(_names(texts))

    def _cut_what_it_ran(self, gone: PlacedTest) -> bool:
        """Its module was rewritten, or lost a branch of a function that the test reaches."""
        lost = self._lines_lost_by_stem[_stem(gone.file.path)]
        if lost >= _LINES_OF_A_REWRITE:
            return True
        calls = gone.calls_with(gone.helpers)
        return lost >= _LINES_OF_A_FEATURE and self._edits.most_lines_cut(calls) >= _LINES_OF_A_FEATURE

    def _explains_another(self, file: File) -> bool:
        """Whether a lost name shows which of the file's tests the lost code was for. The others must stay."""
        if file not in self._names_explain:
            still_tested = self._after.file(file.path).word_counts
            calls = {name for each in file.tests for name in each.test.calls if name not in still_tested}
            self._names_explain[file] = not calls.isdisjoint(self._losses.names)
        return self._names_explain[file]

    def _own_topics(self, gone: PlacedTest) -> set[str]:
        """What its name is about, other than a function that is still there, or what most remaining tests are about."""
        file = self._after.file(gone.file.path)
        if file not in self._topic_counts:
            names = (each.test.name for each in file.tests)
            self._topic_counts[file] = Counter(topic for name in names for topic in _topics(name))
        counts = self._topic_counts[file]
        still_there = _topics(" ".join(gone.test.calls & self._losses.kept_names))
        topics = _topics(gone.test.name) - still_there
        return {topic for topic in topics if counts[topic] * 2 <= len(file.tests)}

    @cached_property
    def _paths(self) -> list[str]:
        paths = [path for path in self._comparison.diff if _is_code_under_test(path)]
        self._comparison.expect(paths)
        return paths

    @cached_property
    def _deleted_stems(self) -> set[str]:
        diff = self._comparison.diff
        deleted = {_stem(path) for path in self._paths if not diff[path].new}
        return deleted - {_stem(path) for path in self._paths if diff[path].new}

    @cached_property
    def _lines_lost_by_stem(self) -> Counter[str]:
        """Code that moved to another file does not count."""
        lost: Counter[str] = Counter()
        for path in self._paths:
            gone = _lines(_code(path, self._before)) - _lines(_code(path, self._after))
            lost[_stem(path)] += sum(count for line, count in gone.items() if self._losses.lines[line] > 0)
        return lost

    @cached_property
    def _lines_changed(self) -> int:
        return sum(map(abs, self._losses.lines.values()))

    @cached_property
    def _edits(self) -> Edits:
        return Edits((_code(path, self._before), _code(path, self._after)) for path in self._paths)

    @cached_property
    def _deleted_files(self) -> set[str]:
        """The names of scripts, templates and the like, which a test can open or run."""
        diff = self._comparison.diff
        paths = [path for path in diff if not _TEST_MATERIAL.search(path)]
        deleted = {basename(path) for path in paths if not diff[path].new}
        return deleted - {basename(path) for path in diff if not diff[path].old}

    @cached_property
    def _losses(self) -> _Losses:
        names: Counter[str] = Counter()
        lines: Counter[str] = Counter()  # over all files, so that code that only moved is not lost
        kept: set[str] = set()
        for path in self._paths:
            old, new = _code(path, self._before), _code(path, self._after)
            defined = _names([_USE.sub(" ", new)])
            names.update(_names([_USE.sub(" ", old)]) - _names([new]))
            names.subtract(defined - _names([old]))
            kept |= defined
            lines.update(_lines(old))
            lines.subtract(_lines(new))
        return _Losses(set(+names), _thinned_topics(lines), kept, lines)


def _thinned_topics(lost_lines: Counter[str]) -> set[str]:
    if (+lost_lines).total() < _LINES_OF_A_FEATURE:
        return set()
    mentions: Counter[str] = Counter()
    for line, count in lost_lines.items():
        if count:
            mentions.update(dict.fromkeys(_topics(line), count))
    return set(+mentions)


def _topics(text: str) -> set[str]:
    return {part[:_TOPIC_LETTERS] for part in name_parts(text) - _COMMON if len(part) > 2}


def _is_code_under_test(path: str) -> bool:
    if language_of(path) == "rust":
        return not re.search(r"(^|/)tests(/|\.rs$)", path)
    return language_of(path) is not None and not may_hold_tests(path)


def _code(path: str, state: State) -> str:
    text = state.text(path)
    if language_of(path) == "rust" and (tests := _RUST_TESTS.search(text)):
        text = text[: tests.start()]
    return _COMMENT_LINE.sub("", text)


def _values(code: str) -> list[str]:
    return [text or name for text, name in _VALUE.findall(code)]


def _lines(code: str) -> Counter[str]:
    return Counter(filter(None, map(str.strip, code.splitlines())))


def _names(texts: Iterable[str]) -> set[str]:
    return {name for name in set(NAME.findall(" ".join(texts))) if name.lower() not in _COMMON}


def _stem(path: str) -> str:
    """The same for cart.py and test_cart.py, or for Cart.java and CartTest.java."""
    stem, suffix = splitext(basename(path))
    return _TEST_AFFIX.sub("", stem).lower() + suffix.rstrip("x")
