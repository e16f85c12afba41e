"""Settings that only moved: gone from one place of a change, and new in another."""

import re
from typing import Any

from cco_action.content.settings.model import Direction, Name, Option, Settings
from cco_action.content.settings.values import LISTS


def _bare_key(name: Name) -> str:
    """The same for `--strict` and `mypy.strict`."""
    return re.sub(r"[-_]|extend", "", name.key.rpartition(".")[2]).lower()


class Moved:
    """What appears, or disappears, anywhere in the change."""

    def __init__(self) -> None:
        self._entries: dict[Direction, set[str]] = {}
        self._values: dict[str, list[Any]] = {}

    def add(self, settings: Settings, without: Settings) -> None:
        for name, setting in settings.items():
            direction = setting.option.direction
            if direction in LISTS:
                others = without[name].value if name in without else []
                # An entry that was for some files has not moved when it comes back for all of them.
                entries = {scoped(entry, name) for entry in set(setting.value) - set(others)}
                self._entries.setdefault(direction, set()).update(entries)
            elif name not in without:
                self._values.setdefault(self._group(name, setting.option), []).append(setting.value)

    def entries(self, direction: Direction) -> set[str]:
        return self._entries.get(direction, set())

    def values(self, name: Name, option: Option) -> list[Any]:
        return self._values.get(self._group(name, option), [])

    def _group(self, name: Name, option: Option) -> str:
        return "threshold" if option.direction is Direction.FLOOR else scoped(_bare_key(name), name)


def scoped(text: str, name: Name) -> str:
    return f"{text} for {name.scope}" if name.scope else text
