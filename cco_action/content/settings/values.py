"""From a parsed file or a command's flags to the settings that the tool's table knows."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from cco_action.content.formats.document import (
    ComputedValue,
    Key,
    ParsedFile,
    RegexLiteral,
    as_list,
    as_table,
)
from cco_action.content.settings.model import CheckTool, Direction, Option, OptionValue, SettingName, Settings

LISTS = {Direction.IGNORES, Direction.ENABLES, Direction.EXCLUDES, Direction.INCLUDES, Direction.INHERITS}
_SWITCHES = {Direction.STRICT, Direction.LAX}
_MAX_ARGUMENTS = 100_000  # characters; splitting takes quadratic time
_SUBCOMMANDS = ("run", "test", "check")
_OVERRIDES = ("-o", "--override-ini")  # pytest's way to give any setting as a flag
# In a list of tables, these keys say which files an entry is for, or give it a name.
_SCOPE_KEYS = ("files", "module", "path", "include", "includes")
_NAME_KEYS = ("id", "name")
_XML_NAME_KEYS = ("artifactId", "counter")  # an element that stands alone is not in a list
_TARGETS = SettingName("targets")
_FLAT_CONFIGS = ("eslint",)  # whose entries have a name only for people


def of_document(tool: CheckTool, document: ParsedFile, key: tuple[str, ...], path: str) -> Settings | None:
    """A tool's settings in a parsed file. None if the file has no section for the tool."""
    sections = list(_sections(document, key))
    if not sections:
        return None
    collector = _Collector(tool, document, path)
    for place, name in sections:
        collector.walk(document.get(*place), place, name)
    return collector.settings


def of_flags(tool: CheckTool, words: Sequence[str], path: str, line: int | None) -> Settings:
    settings: Settings = {}
    for word, following in pairwise([*words, ""]):
        if word.partition("=")[0] in _OVERRIDES and tool.name == "pytest":
            word = word.partition("=")[2] or following
        elif not word.startswith("-") and not re.match("[A-Z]+=", word):
            continue
        flag, has_value, value = word.partition("=")
        option = tool.option(flag)
        if not option and (option := tool.option(word[:2])):  # as in -Dwarnings and -k"not slow"
            flag, has_value, value = word[:2], "=", word[2:]
        if not option or (option.direction in _SWITCHES and not word.startswith(f"{flag}=") and has_value):
            continue
        if not has_value:
            value = following
        if option.direction is Direction.ARGUMENTS:
            settings |= of_flags(tool, _words(value), path, line)
        elif option.direction is Direction.TARGETS:
            earlier = settings[_TARGETS].value if _TARGETS in settings else ""
            settings[_TARGETS] = OptionValue(option, f"{earlier} {flag}".strip(), path, line)
        else:
            _add(
                settings,
                SettingName(flag),
                OptionValue(option, _flag_value(option, value, bool(has_value)), path, line),
            )
    return settings


def _flag_value(option: Option, value: str, is_attached: bool) -> str:
    """The value that a flag gives its option. A switch or a number of retries can stand alone, and then the
    next word is not its value."""
    is_computed = is_attached and "$" in value
    if option.direction in _SWITCHES and not is_computed:
        return "false" if value.lower() in ("false", "0") else "true"
    if option.direction is Direction.RETRIES and not is_computed and not value.isdigit():
        return "1"
    return value


def of_command(tool: CheckTool, words: Sequence[str], path: str, line: int | None) -> Settings:
    """The settings that a command gives: its flags, and under "paths" the words that may name what it checks."""
    settings = of_flags(tool, words, path, line)
    paths = []
    for before, word in pairwise(words):
        flag = settings.get(SettingName(before))
        if before == "test" and word.replace("::", "_").isidentifier() and (option := tool.option("filter")):
            settings[SettingName("filter")] = OptionValue(option, word, path, line)
        is_value = flag and flag.option.direction not in _SWITCHES
        if not is_value and not word.startswith("-") and word not in _SUBCOMMANDS:
            paths.append(
                ComputedValue(word) if re.search(r"[$`]|\{\w*(:|\})", word) else word.replace("...", "*")
            )
    if paths and (option := tool.option("paths")):
        settings[SettingName("paths")] = OptionValue(option, paths, path, line)
    return settings


def _sections(document: ParsedFile, key: tuple[str, ...]) -> Iterator[tuple[Key, SettingName]]:
    if not key or document.get(*key) is not None:
        yield key, SettingName("")
    if len(key) != 1:
        return
    for section in as_table(document.data):  # INI files spell nesting in the section's name
        if section.startswith(f"{key[0]}:"):
            yield (section,), SettingName(section.partition(":")[2])
        elif key[0] == "mypy" and section.startswith("mypy-"):
            for module in section.removeprefix("mypy-").split(","):
                yield (section,), SettingName("", module.strip())


class _Collector:
    """Walks a parsed file, and collects the values of the options that one tool has."""

    def __init__(self, tool: CheckTool, document: ParsedFile, path: str) -> None:
        self.settings: Settings = {}
        self._tool = tool
        self._document = document
        self._path = path

    def walk(self, value: Any, place: Key, name: SettingName) -> None:
        if re.search(r"per.file.ignores$", name.key) and not name.scope:
            for pattern, codes in _per_file(value).items():
                self._note(codes, (*place, pattern), name._replace(scope=pattern))
        elif self._tool.name == "eslint-suppressions":
            for file, rules in as_table(value).items():
                for rule, entry in as_table(rules).items():
                    self._note(as_table(entry).get("count"), (file, rule), SettingName(rule, scope=file))
        elif re.fullmatch(r"(test\.)?(projects|workspace)", name.key) and isinstance(value, list):
            self._projects(value, place, name)
        elif isinstance(value, dict):
            for key in _XML_NAME_KEYS:
                if name.key and key in value:
                    name = name._replace(key=f"{name.key}.{value[key]}")
            for key, inner in value.items():
                if key.startswith("..."):
                    self._note(inner, place, SettingName("extends"))
                else:
                    self.walk(inner, (*place, key), name._replace(key=f"{name.key}.{key}".lstrip(".")))
        elif not name.key and isinstance(value, ComputedValue):
            self._note(value, place, SettingName("extends"))
        elif not self._note(value, place, name) and isinstance(value, list):
            for index, item in enumerate(value):
                for item_name in self._names_of(as_table(item), name):
                    self.walk(self._without_own_exclusions(item), (*place, index), item_name)

    def _projects(self, projects: list[Any], place: Key, name: SettingName) -> None:
        """Notes a runner's list of projects by their names, and the settings of each that is written out."""
        for index, project in enumerate(projects):
            if isinstance(project, dict):
                own = project | as_table(project.get("test"))
                title = str(own.get("name") or own.get("displayName") or f"project {index + 1}")
                self.walk(project, (*place, index), SettingName("", project=title))
                project = title
            self._note([project], place, name)

    def _names_of(self, item: dict[str, Any], name: SettingName) -> list[SettingName]:
        if "text" in item or "source" in item:  # it silences one message, not a rule
            return []
        for key in _NAME_KEYS:
            if isinstance(item.get(key), str) and self._tool.name not in _FLAT_CONFIGS:
                return [name._replace(key=f"{name.key}.{item[key]}".lstrip("."))]
        for key in _SCOPE_KEYS:
            if key in item and name.key != "references":
                return [name._replace(scope=str(pattern)) for pattern in as_list(item[key])]
        return [name]

    def _without_own_exclusions(self, item: Any) -> Any:
        """An entry without ESLint's `ignores`, which beside other keys only narrows that one entry."""
        if isinstance(item, dict) and item.keys() - {"name", "ignores"}:
            return {key: value for key, value in item.items() if key != "ignores"}
        return item

    def _note(self, value: Any, place: Key, name: SettingName) -> bool:
        """Records a value. Returns False if the tool has no such option."""
        if self._tool.optional_prefix:
            name = name._replace(key=re.sub(f"^{self._tool.optional_prefix}", "", name.key))
        option = self._tool.option(name.key)
        if option is None or value is None:
            return option is not None
        line = self._document.line(*place)
        if option.direction is Direction.ARGUMENTS:
            self.settings |= of_flags(self._tool, _words(value), self._path, line)
        else:
            _add(self.settings, name, OptionValue(option, value, self._path, line))
        return True


def _words(value: Any) -> list[str]:
    """Splits arguments into words. An entry of a list is one word, or a flag with its value, as "-m 'not slow'" is."""
    if isinstance(value, list):
        entries = map(str, value)
        return [word for entry in entries for word in (_words(entry) if entry.startswith("-") else [entry])]
    try:
        return shlex.split(str(value)[:_MAX_ARGUMENTS])
    except ValueError:  # a quote is not closed
        return str(value).split()


def _per_file(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    parts = re.split(r"(?<!\S)([^\s:]+):", str(value))  # as in "a.py:E1,E2 b.py:F4"
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _add(settings: Settings, name: SettingName, setting: OptionValue) -> None:
    if setting.option.direction in LISTS:
        earlier = settings[name].value if name in settings else []
        setting = setting._replace(value=earlier + _entries(setting.value))
    settings[name] = setting


def _entries(value: Any) -> list[str]:
    if isinstance(value, ComputedValue | RegexLiteral):
        return [value]
    if isinstance(value, list):
        return [item if isinstance(item, str) else str(item) for item in value if item != ""]
    text = str(value)
    if text.startswith("(?x)"):  # a regular expression that is spread over lines
        return [re.sub(r"#.*|\s", "", text[4:])]
    return [entry for entry in re.split(r"\s+" if "{" in text else r"[\s,]+", text) if entry]
