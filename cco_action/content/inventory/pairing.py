"""Which test after a change is which test before it: by place, then name, then body. All in linear time."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Set

from cco_action.content.inventory.files import Pair, PlacedTest

Key = Callable[[PlacedTest], Hashable]

_MOST_HOLDERS = 24  # a word that more tests hold tells none of them apart
_CANDIDATES = 4
_ALIKE = 0.6
_ALIKE_IF_SAME_NAME = 0.25
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


class Pairing:
    def __init__(self, old: Iterable[PlacedTest], new: Iterable[PlacedTest]) -> None:
        self.pairs: list[Pair] = []
        self.missing = dict.fromkeys(old)
        self.fresh = dict.fromkeys(new)

    def also_consider(self, new: Iterable[PlacedTest]) -> None:
        self.fresh |= dict.fromkeys(new)

    def by_place(self) -> None:
        self._by(lambda each: (_place(each), _body(each)))  # for tests that share a place
        self._by(_place)

    def by_name_and_body(self) -> None:
        self._by(lambda each: (each.test.scope, each.test.name, _body(each)))
        self._by(lambda each: (each.test.name, _body(each)))
        self._by(lambda each: (each.file.path, each.test.name), _are_namesakes)
        self._by(lambda each: (each.test.scope, each.test.name), _are_namesakes)
        self._by(lambda each: each.test.name, _are_namesakes)
        self._by(lambda each: (each.file.path, _body(each)))
        self._by(_body)
        self._by_likeness(lambda each: each.file.path)
        self._by_likeness(lambda each: None)

    def _by(self, key: Key, fits: Callable[[PlacedTest, PlacedTest], bool] = lambda old, new: True) -> None:
        waiting: dict[Hashable, deque[PlacedTest]] = defaultdict(deque)
        for new in self.fresh:
            waiting[key(new)].append(new)
        for old in list(self.missing):
            queue = waiting.get(key(old))
            if queue and fits(old, queue[0]):
                self._join(old, queue.popleft())

    def _by_likeness(self, group: Key) -> None:
        """Each missing test is compared only with the few that share most of its rare words."""
        if not self.missing:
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
                scored.append((likeness(features[old], features[new]), old, new))
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score >= _ALIKE and old in self.missing and new in self.fresh:
                self._join(old, new)

    def _join(self, old: PlacedTest, new: PlacedTest) -> None:
        self.pairs.append(Pair(old, new))
        del self.missing[old], self.fresh[new]


def likeness(one: Set[str], other: Set[str]) -> float:
    """From 0, for nothing in common, to 1."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def name_parts(name: str) -> set[str]:
    return {part.lower() for part in _NAME_PART.findall(name)} - {"test", "should"}


def _place(each: PlacedTest) -> Hashable:
    return each.file.path, each.test.scope, each.test.name


def _body(each: PlacedTest) -> Hashable:
    return tuple(each.test.words)


def _features(each: PlacedTest) -> set[str]:
    return {*each.test.words, *(f"name:{part}" for part in name_parts(each.test.name))}


def _are_namesakes(old: PlacedTest, new: PlacedTest) -> bool:
    """A short name such as `test_init` recurs by chance, so then the bodies must be somewhat alike too."""
    if len(name_parts(old.test.name)) >= 3:
        return True
    return likeness(set(old.test.words), set(new.test.words)) >= _ALIKE_IF_SAME_NAME
