"""Finds the settings that each tool really reads in a folder, before and after."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from cco_action.content.formats.document import as_list
from cco_action.content.settings import values, versions
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import PARENT, CheckTool, Direction, Home, Settings, SettingsPair
from cco_action.content.settings.sides import BothSides, ChangeSide, folders_above
from cco_action.content.settings.tools import TOOLS

_MAX_PARENTS = 5
_MAX_ENTRIES = 3000
# Where a project shows that it uses a tool for which it has no settings.
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "tox.ini",
    "Makefile",
    "requirements-dev.txt",
    "requirements.txt",
)
_NEEDS_NO_MENTION = ("pytest", ".eslintignore", "eslint-suppressions", "cargo test", "clippy", "rspec")
# These read one file at the top, or each file on its own: a folder takes nothing from the one above.
_NOT_INHERITED = ("cargo", "maven", "cibuildwheel", ".eslintignore", "eslint-suppressions")


class ToolConfig(NamedTuple):
    """A tool's settings, and the file that they come from."""

    path: str
    settings: Settings


class _ToolInFolder(NamedTuple):
    """One tool's settings in one folder, before and after."""

    tool: CheckTool
    folder: str
    old: ToolConfig | None
    new: ToolConfig | None


def pairs(paths: Sequence[str], sides: BothSides) -> Iterator[SettingsPair]:
    places = list(_places(paths, sides))
    arrivals = [place for place in places if place.new and not place.old]
    for place in places:
        old, new = place.old, place.new
        stands_for_itself = place.tool != TOOLS[place.tool.name]  # so it overrides no other file
        if new and not old and not stands_for_itself:
            old = _settings_overridden_by(place, new, sides)
        elif old and not new and not stands_for_itself:
            new = _settings_after_removal(place, arrivals, sides)
        changed = [config.path for config in (place.new, place.old) if config and config.path in sides.diff]
        if changed:
            before, after = old.settings if old else {}, new.settings if new else {}
            yield SettingsPair(
                place.tool, changed[0], place.tool.name, before, after, is_judged=bool(old and new)
            )


def _places(paths: Sequence[str], sides: BothSides) -> Iterator[_ToolInFolder]:
    touched: dict[tuple[str, str, tuple[Home, ...]], CheckTool] = {}
    for path in paths:
        for tool in _tools_of(name_of(path)):
            touched[tool.name, folder_of(path), tool.homes] = tool
    for (_, folder, _), tool in touched.items():
        old, new = _config(tool, folder, sides.old), _config(tool, folder, sides.new)
        homes = (folder + name for home in tool.homes for name in home.names)
        if old != new and not any(path in sides.diff and sides.is_unreadable(path) for path in homes):
            yield _ToolInFolder(tool, folder, old, new)


def _tools_of(name: str) -> list[CheckTool]:
    """The tools that read a file of this name. Where a pattern such as tsconfig*.json names it, the file is the
    tool's only home."""
    tools = []
    for tool in TOOLS.values():
        names = [each for home in tool.homes for each in home.names]
        if name in names:
            tools.append(tool)
        elif any("*" in each and fnmatchcase(name, each) for each in names):
            tools.append(tool._replace(homes=(Home((name,)),)))
    return tools


def nearest(tool: CheckTool, path: str, side: ChangeSide) -> ToolConfig | None:
    """The settings in the closest folder above a file or folder."""
    configs = (_config(tool, folder, side) for folder in folders_above(path))
    return next(filter(None, configs), None)


def variant_configs(tool: CheckTool, folder: str, side: ChangeSide) -> Iterator[ToolConfig]:
    """The tool's other settings files in the folder, such as vitest.e2e.config.ts."""
    for name in side.names_in(folder):
        if tool.name not in name:
            continue
        for variant in _tools_of(name):
            if variant.name == tool.name and variant != tool and (config := _config(variant, folder, side)):
                yield config


def is_mentioned(name: str, folder: str, side: ChangeSide) -> bool:
    return any(name in side.text(folder + manifest) for manifest in _MANIFESTS)


def _config(tool: CheckTool, folder: str, side: ChangeSide) -> ToolConfig | None:
    for home in tool.homes:
        for name in home.names:
            settings = _settings(tool, folder + name, home.key, side, _MAX_PARENTS)
            if settings is not None:
                return ToolConfig(folder + name, settings)
    return None


def _settings(
    tool: CheckTool, path: str, key: tuple[str, ...], side: ChangeSide, parents: int
) -> Settings | None:
    """A tool's settings in a file, with those of the file that it extends if that is in the repository."""
    document = side.document(path)
    settings = values.of_document(tool, document, key, path) if document else None
    if settings and _size(settings) > _MAX_ENTRIES:
        side.problems[path] = f"it has more than {_MAX_ENTRIES:,} settings for {tool.name}"
        return None
    if not settings or not parents:
        return settings
    for name, setting in list(settings.items()):
        if name.key not in ("extend", "extends") or len(setting.value) != 1:
            continue
        parent = posixpath.normpath(folder_of(path) + setting.value[0])
        parent_key = ("tool", tool.name) if name_of(parent) == "pyproject.toml" else ()
        inherited = _settings(tool, parent, parent_key, side, parents - 1)
        if inherited is not None:
            settings[PARENT] = settings.pop(name)._replace(value=[])
            paths = (Direction.INCLUDES, Direction.EXCLUDES)  # they are relative to the other file
            settings = {n: s for n, s in inherited.items() if s.option.direction not in paths} | settings
    return settings


def _size(settings: Settings) -> int:
    return sum(len(as_list(setting.value)) for setting in settings.values())


def _inherited(place: _ToolInFolder, side: ChangeSide) -> ToolConfig | None:
    return None if place.tool.name in _NOT_INHERITED else nearest(place.tool, place.folder, side)


def _settings_overridden_by(place: _ToolInFolder, new: ToolConfig, sides: BothSides) -> ToolConfig | None:
    """What a new file overrides. None for a new package, and for a tool that is new to the project."""
    name = place.tool.name
    if not sides.old.has_folder(place.folder) or name in ("cargo", "maven"):
        return None
    if inherited := _inherited(place, sides.old):
        if name == "eslint" and not _replaces_eslint_config(new.path, sides.new):
            return ToolConfig(
                inherited.path, {n: s for n, s in inherited.settings.items() if n in new.settings}
            )
        return inherited
    if name in _NEEDS_NO_MENTION or is_mentioned(name, place.folder, sides.old):
        return ToolConfig("", {})
    return None


def _replaces_eslint_config(path: str, side: ChangeSide) -> bool:
    """Whether the file takes the place of the settings above it. An .eslintrc adds to those above it. ESLint 10
    is the first to look for an eslint.config.js below the top."""
    return "eslint.config." in path and versions.is_at_least("eslint", (10, 0), path, side) is not False


def _settings_after_removal(
    place: _ToolInFolder, arrivals: list[_ToolInFolder], sides: BothSides
) -> ToolConfig | None:
    """What holds once the settings are gone. None if their package went too, or another tool took over."""
    tool = place.tool
    if tool.name in _NOT_INHERITED or sides.is_gone(place.folder):
        return None
    for arrival in arrivals:
        if arrival.tool.name == tool.name:
            return arrival.new
    if any(_can_replace(arrival.tool, tool) for arrival in arrivals):
        return None
    return _inherited(place, sides.new) or ToolConfig("", {})


def _can_replace(new: CheckTool, old: CheckTool) -> bool:
    kinds = {new.kind, old.kind}
    return new.files == old.files and (len(kinds) == 1 or kinds == {"test", "coverage"})
