"""Whether a test with no partner lives on in others: split, merged, or folded into a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set

from cco_action.content.inventory.files import Pair, PlacedTest, terms
from cco_action.content.inventory.pairing import name_parts
from cco_action.content.inventory.strength import is_trivial

_MOST_HOLDERS = 24  # a word that more files gained points to none of them
_OTHER_FILES = 2
_SHARE_OF_ALL = 0.6
_SHARE_OF_OWN = 0.5
_SHARE_OF_NAME = 0.4


class Successors:
    """It goes by the words that the new and changed tests of each file hold."""

    def __init__(self, changed: Sequence[Pair], fresh: Iterable[PlacedTest]) -> None:
        self._held: dict[str, set[str]] = defaultdict(set)
        self._gained: dict[str, set[str]] = defaultdict(set)
        self._row_names: dict[str, set[str]] = defaultdict(set)
        self._helpers_seen: set[tuple[str, str]] = set()
        self._in_new_tests: dict[str, set[str]] = defaultdict(set)
        self._in_new_names: dict[str, set[str]] = defaultdict(set)
        for new in fresh:
            self._note(new, None)
        for old, new in changed:
            self._note(new, old)
        self._holders = defaultdict(list)
        for path, words in self._gained.items():
            for word in words:
                self._holders[word].append(path)

    def carry_on(self, gone: PlacedTest) -> bool:
        """Most of its words must be there, and half of those that set it apart from its old neighbours."""
        if " " in gone.test.name and gone.test.name in self._row_names[gone.file.path]:
            return True  # its title now names a row
        words, own = terms(gone.test.words), _own_words(gone)
        return any(
            _share(words, self._held[path]) >= _SHARE_OF_ALL
            and _share(own, self._gained[path]) >= _SHARE_OF_OWN
            for path in [gone.file.path, *self._likely_files(own)]
        )

    def on_the_same_topic(self, gone: PlacedTest) -> bool:
        """Whether new tests in its file cover the same ground, though perhaps with other cases."""
        by_words = _share(terms(gone.test.words), self._in_new_tests[gone.file.path])
        by_name = _share(name_parts(gone.test.name), self._in_new_names[gone.file.path])
        return by_words >= _SHARE_OF_ALL or by_name >= _SHARE_OF_NAME

    def _note(self, new: PlacedTest, old: PlacedTest | None) -> None:
        if new.is_off:
            return
        path = new.file.path
        words = terms(new.test.words)
        if new.test.is_table:
            self._row_names[path] |= set(new.test.words) - set(old.test.words if old else ())
        self._held[path] |= words
        if (not old or old.test.name != new.test.name) and not _checks_next_to_nothing(new):
            self._in_new_tests[path] |= words
            self._in_new_names[path] |= name_parts(new.test.name)
        if old and (old.test.is_table or not new.test.is_table):
            words -= terms(old.test.words)
        self._gained[path] |= words
        for name, helper in new.helpers.items():
            if (path, name) not in self._helpers_seen:
                self._helpers_seen.add((path, name))
                self._held[path].update(terms(helper.words))
                earlier = old and old.file.inventory.helpers.get(name)
                self._gained[path] |= terms(helper.words) - terms(earlier.words if earlier else ())

    def _likely_files(self, words: Set[str]) -> list[str]:
        lists = (self._holders.get(word, []) for word in sorted(words))
        votes = Counter(path for paths in lists if len(paths) <= _MOST_HOLDERS for path in paths)
        return [path for path, _ in votes.most_common(_OTHER_FILES)]


def _checks_next_to_nothing(new: PlacedTest) -> bool:
    assertions = new.test.assertions
    return bool(assertions) and not new.helpers and all(map(is_trivial, assertions))


def _own_words(gone: PlacedTest) -> set[str]:
    """Those that the fewest other tests of the file share. A name that recurs is most likely a variable."""
    test, counts = gone.test, gone.file.word_counts
    variables = {word for word, uses in Counter(test.words).items() if uses > 1 and word.isidentifier()}
    quoted = set(re.findall(r'"(\w+)"', " ".join(each.subject + each.expected for each in test.assertions)))
    words = terms(test.words) - (variables - test.calls - quoted)
    fewest = min((counts[word] for word in words), default=0)
    return {word for word in words if counts[word] == fewest}


def _share(words: Set[str], among: Set[str]) -> float:
    return sum(word in among for word in words) / max(len(words), 1)
