"""What a change adds to, or takes from, all its settings together. A setting that is in both has only moved."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from cco_action.content.settings.model import Direction, Option, SettingName, Settings
from cco_action.content.settings.scalars import asks_less
from cco_action.content.settings.values import LISTS


class SettingsDelta:
    """The settings that a change adds anywhere, or those that it takes away. It shows which ones only moved."""

    def __init__(self, pairs: Iterable[tuple[Settings, Settings]]) -> None:
        """Collects what the first of each two has, and the second lacks."""
        self._entries: dict[Direction, set[str]] = {}
        self._values: dict[str, list[Any]] = {}
        self._rules: set[str] = set()
        for settings, without in pairs:
            keys = {name.key for name in without}
            for name, (option, value, _, _) in settings.items():
                if option.direction in LISTS:
                    others = without[name].value if name in without else []
                    # An entry that was for some files has not moved when it comes back for all of them.
                    entries = {scoped(entry, name) for entry in set(value) - set(others)}
                    self._entries.setdefault(option.direction, set()).update(entries)
                elif name not in without:
                    self._values.setdefault(_group(name, option), []).append(value)
                if (
                    option.direction is Direction.LEVEL
                    and name.key not in keys
                    and asks_less(Direction.LEVEL, value, "off")
                ):
                    self._rules.add(_rule(name.key))

    def entries(self, direction: Direction) -> set[str]:
        return self._entries.get(direction, set())

    def values(self, name: SettingName, option: Option) -> list[Any]:
        """The values that a setting has here, with those of the switch that implies it."""
        return self._values.get(_group(name, option), []) + self._values.get(option.implied_by, [])

    def turns_on(self, rule: str) -> bool:
        return _rule(rule) in self._rules or overlaps(self.entries(Direction.ENABLES), rule)


def _group(name: SettingName, option: Option) -> str:
    """A name that the spellings of one option share, such as `--strict` and `mypy.strict`."""
    if option.direction is Direction.FLOOR:
        return "threshold"
    bare_key = re.sub(r"[-_]|extend", "", name.key.rpartition(".")[2]).lower()
    return scoped(option.names if option.are_synonyms else bare_key, name)


def _rule(key: str) -> str:
    """A rule's own name: `panic` for both `lints.clippy.panic.level` and `clippy::panic`."""
    return re.split(r"\.|::", key.removesuffix(".level"))[-1]


def scoped(text: str, name: SettingName) -> str:
    return f"{text} for {name.scope}" if name.scope else text


def covers(entries: Collection[str], entry: str) -> bool:
    """Whether the entries include this one, as the code "E5" includes "E501" and "ALL" every code."""
    if not re.fullmatch(r"[A-Z]+\d{0,6}", entry):
        return entry in entries
    letters = entry.rstrip("0123456789")
    groups = {entry[:length] for length in range(len(letters), len(entry) + 1)}
    if letters.startswith("PL"):
        groups.add("PL")
    return any(group in entries for group in {"ALL", *groups})


def overlaps(entries: Collection[str], entry: str) -> bool:
    return covers(entries, entry) or any(covers({entry}, other) for other in entries)
