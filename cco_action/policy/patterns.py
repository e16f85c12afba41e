"""Lists of patterns, matched against many paths at once.

Each pattern is filed under a literal that every matching path must hold. Most paths hold none,
so a few set operations rule them out before any pattern is tried.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.model.paths import PathSet
from cco_action.model.spelling import fold
from cco_action.policy.glob import ANY_DEPTH, Dialect, Glob, alternatives, is_wild

__all__ = ["BUILT_IN", "Dialect", "PathSet", "Pattern", "PatternList"]

BUILT_IN = "built-in"

# The work that one list may take, in Glob.steps. It grows with the paths, so size alone is never refused.
_STEPS_AT_FIRST = 4_000_000
_STEPS_PER_PATH = 1_000
_FEW = 64  # up to here, trying each in turn beats the index


class Pattern(NamedTuple):
    text: str
    source: str = BUILT_IN  # or file:line


class _Rule(NamedTuple):
    glob: Glob
    pattern: Pattern
    negated: bool


class _Index:
    """Rule numbers by a whole segment, by a segment's extension, or by any run of text."""

    def __init__(self, patterns: Iterable[Pattern], dialect: Dialect) -> None:
        self.rules: list[_Rule] = []
        self.by_name: dict[str, list[int]] = {}
        self.by_extension: dict[str, list[int]] = {}
        self.by_text: dict[str, list[int]] = {}
        self.by_start: dict[str, list[int]] = {}  # for links, which may stand for a rule's first folders
        for pattern in patterns:
            for body in dict.fromkeys(alternatives(pattern.text)):
                glob = Glob(body, dialect)
                if (start := glob.parts[0]) != ANY_DEPTH:
                    self.by_start.setdefault("*" if is_wild(start) else start, []).append(len(self.rules))
                table, key = self._key(glob)
                table.setdefault(key if glob.denies else fold(key), []).append(len(self.rules))
                self.rules.append(_Rule(glob, pattern, pattern.text.startswith("!")))

    def _key(self, glob: Glob) -> tuple[dict[str, list[int]], str]:
        parts = glob.written
        if glob.across and any("[" in part and is_wild(part) for part in parts):
            parts = parts[
                : next(n for n, part in enumerate(parts) if "[" in part)
            ]  # a class may span segments
        literals = [part for part in reversed(parts) if not is_wild(part)]
        if literals:
            return self.by_name, min(literals[:8], key=lambda part: len(self.by_name.get(part, ())))
        for part in reversed(parts):
            extension = part.rpartition(".")[2]
            if extension.isascii() and extension.isalnum():
                return self.by_extension, extension
        runs = (run for part in parts for run in re.findall("[A-Za-z0-9_-]+", part.partition("[")[0]))
        return self.by_text, max(runs, key=len, default="") if glob.denies else ""

    def candidates(self, folded: str, link: bool) -> list[int]:
        found: list[int] = []
        if link:
            found = [*self.by_start.get("*", ()), *self.by_start.get(folded.partition("/")[0], ())]
            folded += "/x"  # the name that Glob.starts_below tries
        found += [number for text, numbers in self.by_text.items() if text in folded for number in numbers]
        for name in set(folded.split("/")):
            found += self.by_name.get(name, ())
            found += self.by_extension.get(name.rpartition(".")[2], ())
        return sorted(set(found), reverse=True)

    def suspects(self, paths: PathSet) -> list[str]:
        if "" in self.by_text or len(self.by_text) > _FEW:
            return paths.paths
        names = self.by_name.keys() & paths.names
        extensions = self.by_extension.keys() & paths.extensions
        if extensions:
            names.update(name for name in paths.names if name.rpartition(".")[2] in extensions)
        for text in self.by_text:
            if text in paths.text:
                names.update(name for name in paths.names if text in name)
        return paths.holding(names)


class PatternList:
    """Patterns in order: the last that matches decides, and one that starts with `!` decides against."""

    def __init__(self, patterns: Iterable[Pattern], dialect: Dialect) -> None:
        self.patterns = tuple(patterns)
        self.dialect = dialect
        self._steps_left = _STEPS_AT_FIRST
        self._steps: dict[tuple[int, int, int], int] = {}
        self._compiled: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self.patterns)

    @property
    def texts(self) -> list[str]:
        return [pattern.text for pattern in self.patterns]

    @cached_property
    def _index(self) -> _Index:
        return _Index(self.patterns, self.dialect)

    def match(self, path: str, link: bool = False) -> Pattern | None:
        """The pattern that takes `path` in. A link also matches in place of a denied folder or its parent."""
        folded = fold(path)
        denies = self.dialect.denies
        segments = (folded if denies else path).split("/")
        rules = self._index.rules
        link = link and denies
        candidates = self._index.candidates(folded, link)
        self._steps_left += _STEPS_PER_PATH
        self._steps_left -= len(candidates) // 4 + len(self._index.by_text) * (64 + len(folded)) // 512
        depth, length = len(segments), len(folded) | 63
        for number in candidates:
            glob, pattern, negated = rules[number]
            self._steps_left -= self._steps.get((number, depth, length)) or self._price(number, depth, length)
            if self._steps_left < 0:
                raise _too_slow(pattern, path)
            if negated:
                if glob.matches(segments) or (link and glob.matches([*segments, "\0"])):
                    return None
            elif glob.matches(segments) or (link and glob.starts_below(segments)):
                return pattern
        if self._steps_left < 0:
            raise _too_slow(self.patterns[-1], path)
        return None

    def _price(self, number: int, depth: int, length: int) -> int:
        glob = self._index.rules[number].glob
        steps = self._steps[number, depth, length] = glob.steps(depth, length)
        if number in self._compiled:
            return steps
        self._compiled.add(number)
        return steps + glob.steps_to_compile()

    def select(self, paths: PathSet) -> dict[str, Pattern]:
        """Every path that the list takes in, with the deciding pattern."""
        if not self.patterns:
            return {}
        suspects = {*self._index.suspects(paths), *paths.links}
        return {path: found for path in suspects if (found := self.match(path, path in paths.links))}

    def outside(self, paths: PathSet) -> list[str]:
        """Every path that this allowing list leaves out."""
        rules = self._index.rules
        folders: tuple[str, ...] = ()
        if not any(rule.negated for rule in rules):
            plain = (rule.glob.parts[:-1] for rule in rules if rule.glob.parts[-1] == "**")
            folders = tuple(
                "".join(f"{p}/" for p in parts) for parts in plain if not any(map(is_wild, parts))
            )[:_FEW]
        return [path for path in paths.paths if not path.startswith(folders) and not self.match(path)]


def _too_slow(pattern: Pattern, path: str) -> CcoError:
    return CcoError(
        "too_large",
        f"Matching '{path[:80]}' against the list that has '{pattern.text[:80]}' ({pattern.source}) "
        "would take too long.",
        "Shorten the name, or give that list fewer and simpler wildcards.",
    )
