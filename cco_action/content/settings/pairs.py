"""Compares one tool's settings before and after, option by option."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from cco_action.content.formats.document import ComputedValue, line_holding
from cco_action.content.settings import versions
from cco_action.content.settings.files import folder_of
from cco_action.content.settings.model import (
    PARENT,
    Direction,
    Option,
    SettingName,
    Settings,
    SettingsPair,
    clipped,
    weakened,
)
from cco_action.content.settings.moves import SettingsDelta, covers, overlaps, scoped
from cco_action.content.settings.patterns import reached
from cco_action.content.settings.scalars import asks_less, is_on
from cco_action.content.settings.sides import BothSides
from cco_action.content.settings.values import LISTS
from cco_action.content.sources import may_hold_tests
from cco_action.model.finding import Finding

# Of these lists, only such entries make a check.
_ENTRIES_THAT_CHECK = {
    r"filterwarnings|-W": r"error$",
    r".*\.goals\.goal": r"check|verify|integration-test|enforce|test",
    r"-x|--exclude-task": r".*([tT]est|[cC]heck|[lL]int)",
}
_NAMED_AS_A_TEST = r"(^|/)test_[^/]*$|\.(test|spec)\.|Test\.java$|_(test|spec)\.rb$"
_CLIPPY_GROUPS = r"lints\.clippy\.(pedantic|nursery|restriction|cargo)\b"  # off by default, and like a preset


def findings(pairs: Sequence[SettingsPair], gained: SettingsDelta, sides: BothSides) -> Iterator[Finding]:
    lost = SettingsDelta((pair.old, pair.new) for pair in pairs)
    for pair in pairs:
        if pair.is_judged:
            yield from _SettingsReview(pair, gained, lost, sides).findings()


class _SettingsReview:
    """Finds the options that ask less in one pair of settings."""

    def __init__(
        self, pair: SettingsPair, gained: SettingsDelta, lost: SettingsDelta, sides: BothSides
    ) -> None:
        self.pair = pair
        self.gained = gained
        self.lost = lost
        self.sides = sides
        self.folder = re.sub(r"^\..*|^scripts/$", "", folder_of(pair.path))  # those are run from the top
        old_presets, new_presets = (
            _entries_of_lists(each_side, Direction.INHERITS) for each_side in (pair.old, pair.new)
        )
        self.kept_projects = {"", *(old_presets & new_presets)}
        self.has_new_preset = bool(new_presets - old_presets) or any(
            re.match(_CLIPPY_GROUPS, name.key) and asks_less(Direction.LEVEL, setting.value, "allow")
            for name, setting in pair.new.items()
            if name not in pair.old
        )

    def findings(self) -> Iterator[Finding]:
        for name, setting in (self.pair.old | self.pair.new).items():
            if name.project not in self.kept_projects:
                continue
            is_spelt_out = name in self.pair.old and name in self.pair.new
            releases = [(False, False)] if is_spelt_out else self._possible_defaults
            first, *others = (dict(self._changes(name, setting.option, *each)) for each in releases)
            changes = {
                entry: words for entry, words in first.items() if all(entry in each for each in others)
            }
            if changes and self._affects_old_files(name):
                yield from (self._finding(name, setting.option, *change) for change in changes.items())

    @cached_property
    def _possible_defaults(self) -> list[tuple[bool, bool]]:
        """Whether the tool has its later defaults, before and after. If that is unknown, a finding must hold for both."""
        if not (change := self.pair.tool.defaults_changed_in):
            return [(False, False)]
        old, new = (
            versions.is_at_least(*change, self.pair.path, each_side)
            for each_side in (self.sides.old, self.sides.new)
        )
        return [(guess if old is None else old, guess if new is None else new) for guess in (False, True)]

    def _effective(
        self, settings: Settings, name: SettingName, option: Option, has_later_defaults: bool
    ) -> Any:
        for candidate in (name, SettingName(name.key)):
            if candidate in settings:
                return settings[candidate].value
        if switch := self.pair.tool.option(option.implied_by):
            spelling = (
                f"--{option.implied_by}"
                if SettingName(f"--{option.implied_by}") in settings
                else option.implied_by
            )
            if is_on(self._effective(settings, SettingName(spelling), switch, has_later_defaults)):
                return True
        if has_later_defaults and option.later_default:
            return option.later_default
        return option.default

    def _affects_old_files(self, name: SettingName) -> bool:
        """Whether a setting is for files that were there, and that were not spared under another spelling."""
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

    def _changes(
        self, name: SettingName, option: Option, was_later: bool, is_later: bool
    ) -> Iterator[tuple[str, str]]:
        """Each entry that asks less, or "" for the whole value, with what happened to it."""
        old = self._effective(self.pair.old, name, option, was_later)
        new = self._effective(self.pair.new, name, option, is_later)
        if old == new:
            return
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

    def _is_explained(self, name: SettingName, option: Option, old: Any, new: Any) -> bool:
        if name.key == "-m" and self._skips_only_new_tests(str(old), str(new)):
            return True
        if name not in self.pair.new:
            elsewhere = self.gained.values(name, option)
            return self.has_new_preset or any(not asks_less(option.direction, old, v) for v in elsewhere)
        if name not in self.pair.old:
            is_from_preset = self.has_new_preset and old is None and option.direction is Direction.LEVEL
            is_a_new_rule = not old and self.gained.turns_on(name.key)
            return is_from_preset or is_a_new_rule or new in self.lost.values(name, option)
        return False

    def _skips_only_new_tests(self, old: str, new: str) -> bool:
        marks = set(re.findall(r"\w+", new)) - {"not", "and", *re.findall(r"\w+", old)}
        declared = self.sides.old.text(self.pair.path)
        return "not " in new and all(mark in self.sides.new_marks and mark not in declared for mark in marks)

    def _newly_ignored(self, name: SettingName, old: list[str], new: list[str]) -> list[str]:
        moved = self.lost.entries(Direction.IGNORES)
        already = {*old, *_entries_of_lists(self.pair.old, Direction.IGNORES)}
        entries = [
            e
            for e in _entries_that_check(name, new)
            if scoped(e, name) not in moved and not covers(already, e)
        ]
        if was_on := self._rules_that_were_on():
            return [entry for entry in entries if overlaps(was_on, entry)]
        return [entry for entry in entries if not self.gained.turns_on(entry)]

    def _rules_that_were_on(self) -> set[str]:
        """The rules that were on before. Empty unless the settings tell all of them."""
        tool, old, new = self.pair.tool, self.pair.old, self.pair.new
        enabled = _entries_of_lists(old, Direction.ENABLES)
        if tool.name == "ruff" and (select := (old | new).get(SettingName("select"))):
            return enabled.union(
                self._effective(old, SettingName("select"), select.option, self._possible_defaults[0][0])
            )
        if _starts_from(new) == "all" and _starts_from(old) != "all":
            return enabled.union(tool.standard_rules)
        return set()

    def _no_longer_enabled(
        self, name: SettingName, direction: Direction, old: list[str], new: list[str]
    ) -> list[str]:
        if direction is Direction.INHERITS and PARENT in self.pair.new and PARENT not in self.pair.old:
            return []
        still = {*new, *self.gained.entries(direction), *_entries_of_lists(self.pair.new, direction)}
        if _starts_from(self.pair.new) == "all":
            return []
        if _starts_from(self.pair.new) != "none":
            still.update(self.pair.tool.standard_rules)
        dropped = [entry for entry in _entries_that_check(name, old) if not covers(still, entry)]
        return [entry for entry in dropped if not self._is_a_deleted_project(name, entry)]

    def _is_a_deleted_project(self, name: SettingName, entry: str) -> bool:
        """Whether the entry names a folder that is gone. What became of its tests is judged with those."""
        if not name.key.endswith(("projects", "workspace")):
            return False
        folder = posixpath.normpath(self.folder + entry.removeprefix("<rootDir>/"))
        was_a_folder = self.sides.old.tree.entry(folder) and not self.sides.old.tree.file(folder)
        return bool(was_a_folder) and not self.sides.new.tree.entry(folder)

    def _newly_excluded(self, name: SettingName, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
        added = [entry for entry in new if entry not in old and not isinstance(entry, ComputedValue)]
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

    def _no_longer_included(self, name: SettingName, old: Any, new: Any) -> Iterator[tuple[str, str]]:
        if new is None or self.has_new_preset:
            return
        if any(isinstance(entry, ComputedValue) for entry in [*new, *(old or [])]):
            return
        kept = self._checked(name, self._reached(new))
        if name.key == "paths":  # a test file that is new, or not there at all
            kept |= {self.folder + entry for entry in new if "*" not in entry and may_hold_tests(entry)}
        if name.key == "paths" and not kept:
            return  # the words are not paths, or the command runs in another folder
        elsewhere = [entry for entry in self.gained.entries(Direction.INCLUDES) if entry not in new]
        spared = self._reached(sorted(elsewhere)) | self._already_excluded()
        before = self._checked(name, self._reached(old or []))
        if not before:
            before = self._found_by_default(name, kept)
        if files := before - kept - spared:
            yield "", f"no longer reaches {clipped(min(files))}"

    def _found_by_default(self, name: SettingName, kept: set[str]) -> set[str]:
        """The tests that the runner surely found with no setting: those next to the ones that it keeps."""
        if self.pair.tool.kind not in ("test", "e2e") or "cover" in name.key.lower():
            return set()
        folders = {path.removeprefix(self.folder).partition("/")[0] for path in kept}
        if test_folder := self.pair.old.get(
            name._replace(key="testDir"), self.pair.old.get(SettingName("testDir"))
        ):
            folders = set(test_folder.value)
        return {path for path in self._reached(sorted(folders)) if re.search(_NAMED_AS_A_TEST, path)}

    def _checked(self, name: SettingName, files: set[str]) -> set[str]:
        """The files among these that the tool is about: tests for a runner, and the rest for coverage."""
        if self.pair.tool.kind == "coverage" or re.search("(?i)coverage|jacoco", name.key):
            return {path for path in files if not may_hold_tests(path) or path.endswith(".rs")}
        if self.pair.tool.kind in ("test", "e2e") and not re.search("checkstyle|pmd", name.key):
            return set(filter(may_hold_tests, files))
        return files

    def _already_excluded(self) -> set[str]:
        # In this order, the patterns that start with "!" come last.
        return self._reached(sorted(_entries_of_lists(self.pair.old, Direction.EXCLUDES), reverse=True))

    def _reached(self, patterns: list[str]) -> set[str]:
        return reached(patterns, self.pair.tool, self.folder, self.sides) if patterns else set()

    def _finding(self, name: SettingName, option: Option, entry: str, words: str) -> Finding:
        label = f"{self.pair.label} {name.project}".strip()
        key = scoped(f"{label} {name.key}", name)
        subject = f"{key}: {entry}" if entry else key
        path, line = self.pair.path, None
        if (setting := self.pair.new.get(name)) and setting.path in self.sides.diff:
            path, line = setting.path, setting.line
            if entry:
                line = line_holding(self.sides.new.text(path), entry, line)
        finding = weakened(path, line, subject, f"{_shortened(key)} {words}.")
        if option.direction is Direction.RETRIES:
            return finding._replace(kind="suppression_added")
        if entry:
            return finding._replace(cause=f"{_shortened(f'{label} {name.key}')} asks less than it did.")
        if option.direction is Direction.LEVEL or name.scope or option.implied_by:
            return finding._replace(cause=f"The rules of {clipped(label)} ask less than they did.")
        return finding


def _starts_from(settings: Settings) -> str:
    """The linters that golangci-lint runs before its lists add to them: none, standard or all."""
    values = {name.key: setting.value for name, setting in settings.items()}
    if is_on(values.get("linters.disable-all")):
        return "none"
    if is_on(values.get("linters.enable-all")):
        return "all"
    return str(values.get("linters.default", "standard"))


def _entries_of_lists(settings: Settings, direction: Direction) -> set[str]:
    """The entries of all such lists, without overrides."""
    lists = (s.value for name, s in settings.items() if s.option.direction is direction and not name.scope)
    return {entry for entries in lists for entry in entries}


def _entries_that_check(name: SettingName, entries: list[str]) -> list[str]:
    for key, pattern in _ENTRIES_THAT_CHECK.items():
        if re.fullmatch(key, name.key):
            return [entry for entry in entries if re.match(pattern, entry)]
    return entries


def _shortened(key: str) -> str:
    """A long key without its middle, since its end says the most."""
    return key if len(key) <= 90 else f"{key[:25]}...{key[-60:]}"


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    if isinstance(value, list) and value:
        value = value[0]  # a rule's level, without its options
    if isinstance(value, bool):
        return str(value).lower()
    return f"`{clipped(value)}`" if " " in str(value) else clipped(value)
