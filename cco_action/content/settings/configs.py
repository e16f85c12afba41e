"""Finds the settings that each tool really reads in a folder, before and after."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cco_action.content.formats.document import as_list
from cco_action.content.settings import values
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import PARENT, Direction, Home, Pair, Settings, Tool
from cco_action.content.settings.state import State, States, folders_above
from cco_action.content.settings.tools import TOOLS

_MAX_PARENTS = 5
_MAX_ENTRIES = 3000
# Where a project shows that it uses a tool for which it has no settings.
_MANIFESTS = ("package.json", "pyproject.toml", "tox.ini", "Makefile", "requirements-dev.txt")
_NEEDS_NO_MENTION = ("pytest", ".eslintignore", "cargo test", "clippy")
# These read one file at the top, or each file on its own: a folder takes nothing from the one above.
_NOT_INHERITED = ("cargo", "maven", "tsc", "cibuildwheel", ".eslintignore")


class Config(NamedTuple):
    path: str
    settings: Settings


class _ToolInFolder(NamedTuple):
    tool: Tool
    folder: str
    old: Config | None
    new: Config | None


def pairs(paths: Sequence[str], states: States) -> Iterator[Pair]:
    places = list(_places(paths, states))
    arrivals = [place for place in places if place.new and not place.old]
    for place in places:
        old, new = place.old, place.new
        if new and not old:
            old = _before_it_came(place, states)
        elif old and not new:
            new = _after_it_left(place, arrivals, states)
        changed = [config.path for config in (place.new, place.old) if config and config.path in states.diff]
        if changed:
            before, after = old.settings if old else {}, new.settings if new else {}
            yield Pair(place.tool, changed[0], place.tool.name, before, after, is_judged=bool(old and new))


def _places(paths: Sequence[str], states: States) -> Iterator[_ToolInFolder]:
    touched: dict[tuple[str, str, str], Tool] = {}
    for path in paths:
        for tool in _tools_of(name_of(path)):
            touched[tool.name, folder_of(path), tool.homes[0].names[0]] = tool
    for (_, folder, _), tool in touched.items():
        old, new = _config(tool, folder, states.old), _config(tool, folder, states.new)
        homes = (folder + name for home in tool.homes for name in home.names)
        if old != new and not any(path in states.diff and states.is_unreadable(path) for path in homes):
            yield _ToolInFolder(tool, folder, old, new)


def _tools_of(name: str) -> list[Tool]:
    if name.startswith("tsconfig"):
        return [TOOLS["tsc"]._replace(homes=(Home((name,)),))]
    return [tool for tool in TOOLS.values() if any(name in home.names for home in tool.homes)]


def _config(tool: Tool, folder: str, state: State) -> Config | None:
    for home in tool.homes:
        for name in home.names:
            settings = _settings(tool, folder + name, home.key, state, _MAX_PARENTS)
            if settings is not None:
                return Config(folder + name, settings)
    return None


def _settings(tool: Tool, path: str, key: tuple[str, ...], state: State, parents: int) -> Settings | None:
    """With the settings of the file that it extends, where that is in the repository."""
    document = state.document(path)
    settings = values.of_document(tool, document, key, path) if document else None
    if settings and _size(settings) > _MAX_ENTRIES:
        state.problems[path] = f"it has more than {_MAX_ENTRIES:,} settings for {tool.name}"
        return None
    if not settings or not parents:
        return settings
    for name, setting in list(settings.items()):
        if name.key not in ("extend", "extends") or len(setting.value) != 1:
            continue
        parent = posixpath.normpath(folder_of(path) + setting.value[0])
        parent_key = ("tool", tool.name) if name_of(parent) == "pyproject.toml" else ()
        inherited = _settings(tool, parent, parent_key, state, parents - 1)
        if inherited is not None:
            settings[PARENT] = settings.pop(name)._replace(value=[])
            paths = (Direction.INCLUDES, Direction.EXCLUDES)  # they are relative to the other file
            settings = {n: s for n, s in inherited.items() if s.option.direction not in paths} | settings
    return settings


def _size(settings: Settings) -> int:
    return sum(len(as_list(setting.value)) for setting in settings.values())


def _inherited(place: _ToolInFolder, state: State) -> Config | None:
    if place.tool.name in _NOT_INHERITED:
        return None
    configs = (_config(place.tool, folder, state) for folder in folders_above(place.folder))
    return next(filter(None, configs), None)


def _before_it_came(place: _ToolInFolder, states: States) -> Config | None:
    """What a new file overrides. None for a new package, and for a tool that is new to the project."""
    if not states.old.has_folder(place.folder) or place.tool.name in ("cargo", "maven", "tsc"):
        return None
    if inherited := _inherited(place, states.old):
        if place.tool.name == "eslint" and place.new:  # its files add to those above them
            return Config(
                inherited.path, {n: s for n, s in inherited.settings.items() if n in place.new.settings}
            )
        return inherited
    mentions = (place.tool.name in states.old.text(place.folder + name) for name in _MANIFESTS)
    if place.tool.name in _NEEDS_NO_MENTION or any(mentions):
        return Config("", {})
    return None


def _after_it_left(place: _ToolInFolder, arrivals: list[_ToolInFolder], states: States) -> Config | None:
    """What holds once the settings are gone. None if their package went too, or another tool took over."""
    tool = place.tool
    if tool.name in _NOT_INHERITED or states.is_gone(place.folder):
        return None
    for arrival in arrivals:
        if arrival.tool.name == tool.name:
            return arrival.new
    if any(_can_replace(arrival.tool, tool) for arrival in arrivals):
        return None
    return _inherited(place, states.new) or Config("", {})


def _can_replace(new: Tool, old: Tool) -> bool:
    kinds = {new.kind, old.kind}
    return new.files == old.files and (len(kinds) == 1 or kinds == {"test", "coverage"})
