"""The tests that nothing pairs with, and whether the change shows why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.files import Pair, Placed, State
from cco_action.content.inventory.product import Product
from cco_action.model.finding import Finding


class Removals:
    def __init__(
        self, after: State, product: Product, changed: Sequence[Pair], fresh: Iterable[Placed]
    ) -> None:
        self._after = after
        self._product = product
        self._new_words: dict[str, set[str]] = defaultdict(set)
        for each in [*fresh, *(pair.new for pair in changed)]:
            self._new_words[each.file.path].update(each.test.words)

    def findings(self, missing: Iterable[Placed]) -> Iterator[Finding]:
        for gone in missing:
            if gone.is_off or self._lives_on(gone) or self._product.lost_what_it_tested(gone):
                continue
            message = f"The test `{clipped(gone.subject)}` is gone."
            yield Finding("test_removed", gone.file.path, subject=gone.subject, message=message)

    def _lives_on(self, gone: Placed) -> bool:
        words = set(gone.test.words)
        return len(words & self._new_words[gone.file.path]) >= 0.8 * len(words)
