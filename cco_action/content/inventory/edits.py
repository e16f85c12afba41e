"""Where a change edits the code under test, by lines and with no parser, so that any size costs little."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set

NAME = re.compile(r"[^\W\d]\w{2,}")
_DEFINITION = re.compile(
    r"\b(?:def|fn|function|func(?: \([^)]{0,80}\))?) +(\w+)"
    r"|^(?:export )?const (\w+) = .*=>"
    r"|^(?!(?:if|else|for|while|switch|catch|try|return|match)\b)(?:[\w<>\[\],.?]+ ){0,6}(\w+)\(.*\{$"
)
_DEFINITION_LENGTH = 200  # characters of a line that are searched


class Edits:
    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        """Takes each file's code before and after."""
        self._balance: Counter[tuple[str, str]] = Counter()  # how many fewer times a function has a line
        self._callees: dict[str, set[str]] = {}
        for old, new in files:
            before = list(_lines_by_function(old))
            self._balance.update(before)
            self._balance.subtract(_lines_by_function(new))
            for function, line in before:
                self._callees.setdefault(function, set()).update(NAME.findall(line))
        self._shrinkage: Counter[str] = Counter()
        self.names: set[str] = set()  # in the lines that came or went
        for (function, line), count in self._balance.items():
            if count:
                self._shrinkage[function] += count
                self.names.update(NAME.findall(line))

    def changes_any(self, calls: Set[str]) -> bool:
        return any(name in self._shrinkage for name in self._reached(calls))

    def most_lines_cut(self, calls: Set[str]) -> int:
        return max((self._shrinkage[name] for name in self._reached(calls)), default=0)

    def _reached(self, calls: Set[str]) -> set[str]:
        """These functions, and those that they name."""
        return set(calls).union(*(self._callees.get(name, ()) for name in calls))


def _lines_by_function(code: str) -> Iterator[tuple[str, str]]:
    """A line counts with the last function that was defined above it."""
    function = ""
    for line in filter(None, map(str.strip, code.splitlines())):
        if found := _DEFINITION.search(line[:_DEFINITION_LENGTH]):
            function = found[1] or found[2] or found[3]
        yield function, line
