"""Which test after a change is which test before it: by place, then name, then body. All in linear time.

Likeness only proposes a pair. Each pair is then compared, so a wrong one excuses nothing.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Set
from typing import NamedTuple

from cco_action.content.inventory.cases import DeclaredCase

_PairingKey = Callable[[DeclaredCase], Hashable]

_MOST_HOLDERS = 24  # a word that more tests hold tells none of them apart
_CANDIDATES = 4
_ALIKE = 0.6
_ALIKE_IF_SAME_NAME = 0.25
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


class CasePair(NamedTuple):
    """One test before the change and after it."""

    old: DeclaredCase
    new: DeclaredCase


class Pairing:
    """Pairs old tests with new ones, in rounds. The old ones still unpaired are `missing`, and the new ones `fresh`."""

    def __init__(self, old: Iterable[DeclaredCase], new: Iterable[DeclaredCase]) -> None:
        self.pairs: list[CasePair] = []
        self.missing = dict.fromkeys(old)
        self.fresh = dict.fromkeys(new)

    def by_place(self) -> None:
        self.by_key(lambda each: (_place(each), each.test.text))  # for tests that share a place
        self.by_key(_place)

    def by_name_and_body(self) -> None:
        self.by_key(lambda each: (each.test.scope, each.name, each.code))
        self.by_key(lambda each: (each.name, each.code))
        self.by_key(lambda each: (each.path, each.name), _are_namesakes)
        self.by_key(lambda each: (each.test.scope, each.name), _are_namesakes)
        self.by_key(lambda each: each.name, _are_namesakes)
        # A test that is only renamed is found by its text, which spares reading its body.
        self.by_key(lambda each: (each.path, _nameless_text(each)))
        self.by_key(_nameless_text)
        self.by_key(lambda each: (each.path, _content(each)))
        self.by_key(_content)

    def by_key(
        self, key: _PairingKey, fits: Callable[[DeclaredCase, DeclaredCase], bool] = lambda old, new: True
    ) -> None:
        """Pairs the tests that have the same key, unless it is None."""
        if not self.missing or not self.fresh:
            return
        waiting: dict[Hashable, deque[DeclaredCase]] = defaultdict(deque)
        for new in self.fresh:
            waiting[key(new)].append(new)
        waiting.pop(None, None)
        for old in list(self.missing):
            queue = waiting.get(key(old))
            if queue and fits(old, queue[0]):
                self._join(old, queue.popleft())

    def by_likeness(self, group: _PairingKey) -> None:
        """Pairs tests whose words are alike. Each missing test is compared only with the few in its group that
        share most of its rare words."""
        if not self.missing or not self.fresh:
            return
        features = {each: _features(each) for each in (*self.missing, *self.fresh)}
        holders = defaultdict(list)
        for new in self.fresh:
            for word in features[new]:
                holders[group(new), word].append(new)
        scored = []
        for old in self.missing:
            lists = (holders.get((group(old), word), []) for word in sorted(features[old]))
            votes = Counter(new for held in lists if len(held) <= _MOST_HOLDERS for new in held)
            for new, _ in votes.most_common(_CANDIDATES):
                scored.append((_likeness(features[old], features[new]), old, new))
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score >= _ALIKE and old in self.missing and new in self.fresh:
                self._join(old, new)

    def _join(self, old: DeclaredCase, new: DeclaredCase) -> None:
        self.pairs.append(CasePair(old, new))
        del self.missing[old], self.fresh[new]


def are_alike(one: Set[str], other: Set[str]) -> bool:
    return _likeness(one, other) >= _ALIKE


def _likeness(one: Set[str], other: Set[str]) -> float:
    """How much two sets share, from 0 to 1."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def _name_parts(name: str) -> set[str]:
    return {part.lower() for part in _NAME_PART.findall(name)} - {"test", "should"}


def _place(each: DeclaredCase) -> Hashable:
    return each.path, each.test.scope, each.test.name


def _nameless_text(each: DeclaredCase) -> Hashable:
    return each.test.text_without_name, tuple(subtest.name for subtest in each.test.children)


def _content(each: DeclaredCase) -> Hashable:
    return each.code, each.fixtures, tuple(subtest.name for subtest in each.test.children)


def _words(each: DeclaredCase) -> set[str]:
    return {token for token in each.code if token[-1] == '"' or token[-1].isalnum()}


def _features(each: DeclaredCase) -> set[str]:
    return _words(each) | {f"name:{part}" for part in _name_parts(each.name)}


def _are_namesakes(old: DeclaredCase, new: DeclaredCase) -> bool:
    """Whether two tests of one name are one test. A short name such as `test_init` recurs by chance, so then
    the bodies must be somewhat alike too."""
    return len(_name_parts(old.name)) >= 3 or _likeness(_words(old), _words(new)) >= _ALIKE_IF_SAME_NAME
