"""Which patterns of a list are worth trying on a path.

Most patterns have fixed text that every matching path must hold: a whole name, an extension, or a
part of a name. Each pattern is filed under the text that the fewest others share.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cco_action.model.paths import PathSet
from cco_action.model.spelling import fold
from cco_action.policy.patterns.glob import Glob
from cco_action.policy.patterns.syntax import ANY_DEPTH, is_wild

_EXTENSION = "*."  # starts the key of an extension
_NO_KEY = ""
_MAX_SEARCHES = 64  # past this, searching all paths for each text costs more than it saves


class _FixedText(NamedTuple):
    """The text that every path which a pattern matches must hold."""

    keys: list[str]  # whole names, and extensions
    fragments: list[str]  # every run of text between wildcards and slashes


class _IndexedFragment(NamedTuple):
    """A piece of fixed text, and its pattern's place in the list."""

    fragment: str
    position: int  # in the list


class Index:
    """Finds the few patterns that could match a path, and the few paths that a list could match."""

    def __init__(self, globs: Sequence[Glob]) -> None:
        fixed_texts = [_fixed_text(glob) for glob in globs]
        key_uses = Counter(key for fixed in fixed_texts for key in fixed.keys)
        fragment_uses = Counter(fragment for fixed in fixed_texts for fragment in fixed.fragments)
        self._by_key: dict[str, list[_IndexedFragment]] = defaultdict(list)
        self._by_first_segment: dict[str, list[int]] = defaultdict(list)
        for position, fixed in enumerate(fixed_texts):
            key = min(fixed.keys, key=key_uses.__getitem__, default=_NO_KEY)
            fragment = min(fixed.fragments, key=fragment_uses.__getitem__, default="")
            self._by_key[key].append(_IndexedFragment(fragment, position))
        for position, glob in enumerate(globs):
            first = glob.segments[0]
            if first != ANY_DEPTH:
                self._by_first_segment["*" if is_wild(first) else first].append(position)

    def candidates(self, path: str) -> list[int]:
        """The positions of the patterns that may match, the last first."""
        names = path.split("/")
        extensions = [_EXTENSION + name.rpartition(".")[2] for name in names]
        positions = []
        for key in self._by_key.keys() & {_NO_KEY, *names, *extensions}:
            positions += [position for fragment, position in self._by_key[key] if fragment in path]
        return sorted(positions, reverse=True)

    def candidates_for_link(self, path: str) -> list[int]:
        """A link may also stand for a pattern's first folders."""
        positions = set(self.candidates(path + "/x"))  # the name that Glob.starts_below tries
        for first in ("*", path.partition("/")[0]):
            positions.update(self._by_first_segment.get(first, ()))
        return sorted(positions, reverse=True)

    def without_fixed_text(self) -> list[int]:
        """The positions of the patterns that must be tried on every path."""
        return [filed.position for filed in self._by_key.get(_NO_KEY, ()) if not filed.fragment]

    def suspects(self, paths: PathSet) -> list[str]:
        """The paths that a denying list may match. Set operations rule most out at once."""
        fragments = {filed.fragment for filed in self._by_key.get(_NO_KEY, ())}
        if "" in fragments or len(fragments) > _MAX_SEARCHES:
            return paths.paths
        names = self._by_key.keys() & paths.names
        extensions = {each for each in paths.extensions if _EXTENSION + each in self._by_key}
        if extensions:
            names.update(name for name in paths.names if name.rpartition(".")[2] in extensions)
        for fragment in fragments:
            if fragment in paths.text:
                names.update(name for name in paths.names if fragment in name)
        return paths.holding(names)

    def suspects_as_spelt(self, paths: PathSet) -> list[str]:
        """The same for an allowing list. Its text is not folded, and only whole names fold alike."""
        if any(key == _NO_KEY or is_wild(key) for key in self._by_key):
            return paths.paths
        return paths.holding(set(map(fold, self._by_key)) & paths.names)


def _fixed_text(glob: Glob) -> _FixedText:
    """Of equally rare texts, the one that comes first here is chosen: a deep name, a long fragment."""
    whole = "/".join(glob.written)
    if is_wild(whole) and "[" in whole:
        whole = re.sub(r"\[.*\]", "?", whole)  # a character class fixes no text
    names, extensions = [], []
    for segment in reversed(whole.split("/")):
        extension = segment.rpartition(".")[2]
        if not is_wild(segment):
            names.append(segment)
        elif extension.isascii() and extension.isalnum():
            extensions.append(_EXTENSION + extension)
    fragments = re.findall(r"[^/*?]+", whole)
    return _FixedText(names + extensions, sorted(fragments, key=len, reverse=True))
