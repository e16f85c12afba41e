"""Compares one tool's settings before and after, option by option."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from cco_action.content.formats.document import Code, line_holding
from cco_action.content.settings.files import folder_of
from cco_action.content.settings.model import (
    PARENT,
    Direction,
    Name,
    Option,
    Pair,
    Settings,
    clipped,
    weakened,
)
from cco_action.content.settings.moves import Moved, scoped
from cco_action.content.settings.patterns import reached
from cco_action.content.settings.scalars import asks_less, is_on
from cco_action.content.settings.state import States
from cco_action.content.settings.values import LISTS
from cco_action.content.sources import may_hold_tests
from cco_action.model.finding import Finding

# Of these lists, only such entries make a check.
_ENTRIES_THAT_CHECK = {
    r"filterwarnings|-W": r"error$",
    r".*\.goals\.goal": r"check|verify|integration-test|enforce|test",
    r"-x|--exclude-task": r".*([tT]est|[cC]heck|[lL]int)",
}
_NAMED_AS_A_TEST = r"(^|/)test_[^/]*$|\.(test|spec)\.|Test\.java$"


def findings(pairs: Sequence[Pair], states: States) -> Iterator[Finding]:
    gained, lost = Moved(), Moved()
    for pair in pairs:
        gained.add(pair.new, without=pair.old)
        lost.add(pair.old, without=pair.new)
    for pair in pairs:
        if pair.is_judged:
            yield from _Review(pair, gained, lost, states).findings()


class _Review:
    def __init__(self, pair: Pair, gained: Moved, lost: Moved, states: States) -> None:
        self.pair = pair
        self.gained = gained
        self.lost = lost
        self.states = states
        self.folder = re.sub(r"^\..*|^scripts/$", "", folder_of(pair.path))  # those are run from the top
        self.has_new_preset = bool(
            _entries_of_lists(pair.new, Direction.INHERITS) - _entries_of_lists(pair.old, Direction.INHERITS)
        )

    def findings(self) -> Iterator[Finding]:
        for name, setting in (self.pair.old | self.pair.new).items():
            old = _effective(self.pair.old, name, setting.option)
            new = _effective(self.pair.new, name, setting.option)
            if old == new:
                continue
            changes = list(self._changes(name, setting.option, old, new))
            if changes and self._is_about_the_base(name):
                yield from (self._finding(name, entry, words) for entry, words in changes)

    def _is_about_the_base(self, name: Name) -> bool:
        """An override counts if its files were there, and were not spared under another spelling."""
        if not name.scope:
            return True
        files = self._reached([name.scope]) - self._already_excluded()
        for settings, others in ((self.pair.old, self.pair.new), (self.pair.new, self.pair.old)):
            if name in others and name not in settings:
                twins = (
                    n for n, s in settings.items() if n.key == name.key and s.value == others[name].value
                )
                files -= self._reached([twin.scope for twin in twins if twin.scope])
        return bool(files)

    def _changes(self, name: Name, option: Option, old: Any, new: Any) -> Iterator[tuple[str, str]]:
        """Each entry that asks less, or "" for the whole value, with what happened to it."""
        direction = option.direction
        if direction not in LISTS:
            if asks_less(direction, old, new) and not self._is_explained(name, option, old, new):
                yield "", f"was {_shown(old)}, is now {_shown(new)}"
        elif direction is Direction.IGNORES:
            for entry in self._newly_ignored(name, old or [], new or []):
                yield entry, f"now has {clipped(entry)}"
        elif direction is Direction.EXCLUDES:
            yield from self._newly_excluded(name, old or [], new or [])
        elif direction is Direction.INCLUDES:
            yield from self._no_longer_included(name, old, new)
        elif not self.has_new_preset:
            for entry in self._no_longer_enabled(name, direction, old or [], new or []):
                yield entry, f"no longer has {clipped(entry)}"

    def _is_explained(self, name: Name, option: Option, old: Any, new: Any) -> bool:
        if name.key == "-m" and self._skips_only_new_tests(str(old), str(new)):
            return True
        if name not in self.pair.new:
            elsewhere = self.gained.values(name, option)
            return self.has_new_preset or any(not asks_less(option.direction, old, v) for v in elsewhere)
        if name not in self.pair.old:
            is_from_preset = self.has_new_preset and old is None and option.direction is Direction.LEVEL
            return is_from_preset or new in self.lost.values(name, option)
        return False

    def _skips_only_new_tests(self, old: str, new: str) -> bool:
        marks = set(re.findall(r"\w+", new)) - {"not", "and", *re.findall(r"\w+", old)}
        declared = self.states.old.text(self.pair.path)
        return "not " in new and all(mark in self.states.new_marks and mark not in declared for mark in marks)

    def _newly_ignored(self, name: Name, old: list[str], new: list[str]) -> list[str]:
        moved = self.lost.entries(Direction.IGNORES)
        already = {*old, *_entries_of_lists(self.pair.old, Direction.IGNORES)}
        entries = [
            e
            for e in _entries_that_check(name, new)
            if scoped(e, name) not in moved and not _covers(already, e)
        ]
        if self.pair.tool.name == "ruff" and Name("select") in self.pair.old | self.pair.new:
            was_on = _entries_of_lists(self.pair.old, Direction.ENABLES) or {"E4", "E7", "E9", "F"}
            return [e for e in entries if _covers(was_on, e) or any(_covers({e}, code) for code in was_on)]
        newly_enabled = self.gained.entries(Direction.ENABLES)
        return [entry for entry in entries if not _covers(newly_enabled, entry)]

    def _no_longer_enabled(
        self, name: Name, direction: Direction, old: list[str], new: list[str]
    ) -> list[str]:
        if direction is Direction.INHERITS and PARENT in self.pair.new and PARENT not in self.pair.old:
            return []
        still = {*new, *self.gained.entries(direction), *_entries_of_lists(self.pair.new, direction)}
        if not _starts_from_nothing(self.pair.new):
            still.update(self.pair.tool.standard_rules)
        return [entry for entry in _entries_that_check(name, old) if not _covers(still, entry)]

    def _newly_excluded(self, name: Name, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
        added = [entry for entry in new if entry not in old and not isinstance(entry, Code)]
        if not added:
            return
        spared = self._reached(old) | self._reached(sorted(self.lost.entries(Direction.EXCLUDES)))
        spared |= self._reached(sorted(self.gained.entries(Direction.INCLUDES)))  # checked from elsewhere now
        included = _entries_of_lists(self.pair.old, Direction.INCLUDES)
        for entry in added:
            files = self._checked(name, self._reached([entry]) - spared)
            if files and included:
                files &= self._reached(sorted(included, reverse=True))
            if files:
                yield entry, f"now leaves out {clipped(entry)}"

    def _no_longer_included(self, name: Name, old: Any, new: Any) -> Iterator[tuple[str, str]]:
        if new is None or self.has_new_preset:
            return
        if any(isinstance(entry, Code) for entry in [*new, *(old or [])]):
            return
        kept = self._checked(name, self._reached(new))
        if name.key == "paths" and not kept:
            return  # the words are not paths, or the command runs in another folder
        elsewhere = [entry for entry in self.gained.entries(Direction.INCLUDES) if entry not in new]
        spared = self._reached(sorted(elsewhere)) | self._already_excluded()
        before = self._checked(name, self._reached(old or []))
        if not before:
            before = self._found_by_default(name, kept)
        if files := before - kept - spared:
            yield "", f"no longer reaches {clipped(min(files))}"

    def _found_by_default(self, name: Name, kept: set[str]) -> set[str]:
        """The runner's own choice is unknown, but it surely had the tests next to those that it keeps."""
        if self.pair.tool.kind != "test" or "cover" in name.key.lower():
            return set()
        folders = {path.removeprefix(self.folder).partition("/")[0] for path in kept}
        return {path for path in self._reached(sorted(folders)) if re.search(_NAMED_AS_A_TEST, path)}

    def _checked(self, name: Name, files: set[str]) -> set[str]:
        """A runner is about tests, and coverage is about the rest."""
        if self.pair.tool.kind == "coverage" or re.search("(?i)coverage|jacoco", name.key):
            return {path for path in files if not may_hold_tests(path) or path.endswith(".rs")}
        if self.pair.tool.kind in ("test", "e2e") and not re.search("checkstyle|pmd", name.key):
            return set(filter(may_hold_tests, files))
        return files

    def _already_excluded(self) -> set[str]:
        # In this order, the patterns that start with "!" come last.
        return self._reached(sorted(_entries_of_lists(self.pair.old, Direction.EXCLUDES), reverse=True))

    def _reached(self, patterns: list[str]) -> set[str]:
        return reached(patterns, self.pair.tool, self.folder, self.states) if patterns else set()

    def _finding(self, name: Name, entry: str, words: str) -> Finding:
        key = scoped(f"{self.pair.label} {name.key}", name)
        subject = f"{key}: {entry}" if entry else key
        path, line = self.pair.path, None
        if (setting := self.pair.new.get(name)) and setting.path in self.states.diff:
            path, line = setting.path, setting.line
            if entry:
                line = line_holding(self.states.new.text(path), entry, line)
        return weakened(path, line, subject, f"{_shortened(key)} {words}.")


def _effective(settings: Settings, name: Name, option: Option) -> Any:
    for candidate in (name, Name(name.key)):
        if candidate in settings:
            return settings[candidate].value
    for switch in (Name(option.implied_by), Name(f"--{option.implied_by}")):
        if switch in settings and is_on(settings[switch].value):
            return True
    return option.default


def _starts_from_nothing(settings: Settings) -> bool:
    values = {name.key: setting.value for name, setting in settings.items()}
    return is_on(values.get("linters.disable-all")) or values.get("linters.default") == "none"


def _entries_of_lists(settings: Settings, direction: Direction) -> set[str]:
    """The entries of all such lists, without overrides."""
    lists = (s.value for name, s in settings.items() if s.option.direction is direction and not name.scope)
    return {entry for entries in lists for entry in entries}


def _entries_that_check(name: Name, entries: list[str]) -> list[str]:
    for key, pattern in _ENTRIES_THAT_CHECK.items():
        if re.fullmatch(key, name.key):
            return [entry for entry in entries if re.match(pattern, entry)]
    return entries


def _covers(entries: set[str], entry: str) -> bool:
    """As the code "E5" covers "E501", and "ALL" covers every code."""
    if entry in entries:
        return True
    if not re.fullmatch(r"[A-Z]+\d{0,6}", entry):
        return False
    letters = entry.rstrip("0123456789")
    groups = {entry[:length] for length in range(len(letters), len(entry))}
    if letters.startswith("PL"):
        groups.add("PL")
    return not entries.isdisjoint({"ALL", *groups})


def _shortened(key: str) -> str:
    """The end of a long key says the most."""
    return key if len(key) <= 90 else f"{key[:25]}...{key[-60:]}"


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    if isinstance(value, list) and value:
        value = value[0]  # a rule's level, without its options
    if isinstance(value, bool):
        return str(value).lower()
    return f"`{clipped(value)}`" if " " in str(value) else clipped(value)
