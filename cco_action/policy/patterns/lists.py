"""A list of patterns, matched against one path or many."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.model.paths import PathSet
from cco_action.model.spelling import fold
from cco_action.policy.patterns.glob import Dialect, Glob
from cco_action.policy.patterns.index import Index
from cco_action.policy.patterns.syntax import ANY_DEPTH, alternatives, is_wild, longest_fixed_text

BUILT_IN = "built-in"

# A pattern with no fixed text, such as *[0-9]?, is tried on every path.
# A list with more of them than this judges only a small change.
MAX_WITHOUT_FIXED_TEXT = 5_000
SMALL_CHANGE = 100  # paths

_MAX_PREFIXES = 64  # past this, the index is faster than str.startswith


class Pattern(NamedTuple):
    """A pattern as it is written, and where."""

    text: str
    source: str = BUILT_IN  # or file:line


class _Alternative(NamedTuple):
    """One choice of a pattern's braces."""

    glob: Glob
    pattern: Pattern
    is_negated: bool

    def covers_link(self, path: str) -> bool:
        """A link in place of a folder could hold anything, so a `!` must cover all of it."""
        if self.is_negated:
            return self.glob.matches(path + "/\0")  # a name that only a wildcard matches
        return self.glob.starts_below(path)


class PatternList:
    """Patterns in order: the last that matches decides, and one that starts with `!` decides against."""

    def __init__(self, patterns: Iterable[Pattern], dialect: Dialect) -> None:
        self.patterns = tuple(patterns)
        self.dialect = dialect

    def __bool__(self) -> bool:
        return bool(self.patterns)

    @property
    def texts(self) -> list[str]:
        return [pattern.text for pattern in self.patterns]

    def match(self, path: str, link: bool = False) -> Pattern | None:
        """The pattern that takes `path` in. A link also matches in place of a denied folder or its parent."""
        entry = self._last_match(path, link)
        if entry is None or entry.is_negated:
            return None
        return entry.pattern

    def select(self, paths: PathSet) -> dict[str, Pattern]:
        """Every path that the list takes in, with the deciding pattern."""
        if not self.patterns or self._is_plainly_apart_from(paths):
            return {}
        self._check_size(paths)
        selected = {}
        for path in {*self._suspects(paths), *paths.links}:
            if pattern := self.match(path, path in paths.links):
                selected[path] = pattern
        return selected

    def outside(self, paths: PathSet) -> list[str]:
        """Every path that this allowing list leaves out."""
        self._check_size(paths)
        folders = self._whole_folders()
        return [path for path in paths.paths if not path.startswith(folders) and not self.match(path)]

    def _is_plainly_apart_from(self, paths: PathSet) -> bool:
        """Most commits are small and have no text of any pattern, which spares them building the index."""
        if not self.dialect.denies or paths.links or len(paths.paths) > SMALL_CHANGE:
            return False
        groups = (texts for start, texts in self._fixed_texts_by_start.items() if start in paths.text)
        return not any(any(map(paths.text.__contains__, texts)) for texts in groups)

    @cached_property
    def _fixed_texts_by_start(self) -> dict[str, list[str]]:
        """The longest of each pattern. One search for their first letters rules out a whole group."""
        groups: dict[str, list[str]] = {}
        for text in {longest_fixed_text(fold(each)) for each in self.texts if not each.startswith("!")}:
            groups.setdefault(text[:2], []).append(text)
        return groups

    @cached_property
    def _entries(self) -> list[_Alternative]:
        entries = []
        for pattern in self.patterns:
            for body in dict.fromkeys(alternatives(pattern.text)):
                entries.append(_Alternative(Glob(body, self.dialect), pattern, pattern.text.startswith("!")))
        return entries

    @cached_property
    def _index(self) -> Index:
        return Index([entry.glob for entry in self._entries])

    def _suspects(self, paths: PathSet) -> list[str]:
        if self.dialect.denies:
            return self._index.suspects(paths)
        return self._index.suspects_as_spelt(paths)

    def _last_match(self, path: str, link: bool) -> _Alternative | None:
        if self.dialect.denies:
            path = fold(path)
            if link:
                return self._last_match_for_link(path)
        for position in self._index.candidates(path):
            entry = self._entries[position]
            if entry.glob.matches(path):
                return entry
        return None

    def _last_match_for_link(self, path: str) -> _Alternative | None:
        for position in self._index.candidates_for_link(path):
            entry = self._entries[position]
            if entry.glob.matches(path) or entry.covers_link(path):
                return entry
        return None

    def _whole_folders(self) -> tuple[str, ...]:
        """Folders of which the list takes in everything, as prefixes such as `src/`."""
        if any(entry.is_negated for entry in self._entries):
            return ()
        folders = []
        for entry in self._entries:
            *names, last = entry.glob.segments
            if last == ANY_DEPTH and not any(map(is_wild, names)):
                folders.append("".join(name + "/" for name in names))
        return tuple(folders[:_MAX_PREFIXES])

    def _check_size(self, paths: PathSet) -> None:
        if len(paths.paths) <= SMALL_CHANGE:
            return
        positions = self._index.without_fixed_text()
        if len(positions) > MAX_WITHOUT_FIXED_TEXT:
            example = self._entries[positions[-1]].pattern
            raise CcoError(
                "too_large",
                f"The list that has '{example.text[:80]}' ({example.source}) would take too long: it has "
                f"over {MAX_WITHOUT_FIXED_TEXT:,} patterns with no fixed text, for over {SMALL_CHANGE} paths.",
                "Give those patterns a folder or an extension, or split the change.",
            )
