"""The files before a change or after it, each read at most once."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from weakref import WeakValueDictionary

from cco_action.content.comparison import TooLarge
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.outline import Outline
from cco_action.content.sources import language_of

_LATEST: WeakValueDictionary[str, Outline] = (
    WeakValueDictionary()
)  # the version of each file that was read last


class OutlinedFiles:
    """The text, outline and tests of any file on one side of a change."""

    def __init__(self, read: Callable[[str], str | None], changed: Sequence[str] = ()) -> None:
        """`changed` are the test files whose outlines stay in memory. An outline holds its syntax tree."""
        self._read = read
        self.changed = changed
        self._kept: dict[str, Outline | None] = dict.fromkeys(changed)
        self.text = lru_cache(maxsize=256)(self._text)

    def _text(self, path: str) -> str:
        """The file's text. Empty if it is absent or too large."""
        with suppress(TooLarge):
            return self._read(path) or ""
        return ""

    def is_too_large(self, path: str) -> bool:
        try:
            return not self.text(path) and bool(self._read(path))
        except TooLarge:
            return True

    def outline(self, path: str) -> Outline | None:
        """The file's outline. None for a file that is empty, absent, too large, or in a language that cco
        cannot read."""
        found = self._kept.get(path)
        if not found and language_of(path) and (text := self.text(path)):
            found = _outline(path, text)
        if path in self._kept:
            self._kept[path] = found
        return found

    def tests(self, path: str) -> Sequence[Declaration]:
        # Most Rust files have none, and need no parser to tell.
        outline = None if path.endswith(".rs") and "test" not in self.text(path) else self.outline(path)
        return outline.tests if outline else ()

    def tests_in(self, paths: Iterable[str]) -> list[Declaration]:
        return [test for path in paths for test in self.tests(path)]


@lru_cache(maxsize=64)  # what one change leaves, the next one starts from
def _outline(path: str, text: str) -> Outline:
    outline = _LATEST[path] = Outline(path, text, _LATEST.get(path))
    return outline
