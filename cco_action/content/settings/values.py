"""From a parsed file or a command's flags to the settings that the tool's table knows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from cco_action.content.formats.document import Code, Document, Key, as_list, as_table
from cco_action.content.settings.commands import shell
from cco_action.content.settings.model import Direction, Name, Setting, Settings, Tool

LISTS = {Direction.IGNORES, Direction.ENABLES, Direction.EXCLUDES, Direction.INCLUDES, Direction.INHERITS}
_SWITCHES = {Direction.STRICT, Direction.LAX}
_SUBCOMMANDS = ("run", "test", "check")
# In a list of tables, these keys say which files an entry is for, or give it a name.
_SCOPE_KEYS = ("files", "module", "path", "include", "includes")
_NAME_KEYS = ("id", "name")
_XML_NAME_KEYS = ("artifactId", "counter")  # an element that stands alone is not in a list
_FLAT_CONFIGS = ("eslint",)  # whose entries have a name only for people


def of_document(tool: Tool, document: Document, key: tuple[str, ...], path: str) -> Settings | None:
    """None if the file has no section for the tool."""
    sections = list(_sections(document, key))
    if not sections:
        return None
    collector = _Collector(tool, document, path)
    for place, name in sections:
        collector.walk(document.get(*place), place, name)
    return collector.settings


def of_flags(tool: Tool, words: Sequence[str], path: str, line: int | None) -> Settings:
    settings: Settings = {}
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, has_value, value = word.partition("=")
        if not flag.startswith("-"):
            continue
        option = tool.option(flag)
        if not option and tool.option(word[:2]) and word[1] in "DAW":  # as in -Dwarnings
            flag, has_value, value = word[:2], "=", word[2:]
            option = tool.option(flag)
        if option:
            if not has_value:
                value = "true" if option.direction in _SWITCHES else following
            _add(settings, Name(flag), Setting(option, value, path, line))
    return settings


def of_command(tool: Tool, words: Sequence[str], path: str, line: int | None) -> Settings:
    """Its flags, and under "paths" the words that may name what it checks."""
    settings = of_flags(tool, words, path, line)
    paths = []
    for before, word in pairwise(words):
        flag = settings.get(Name(before))
        is_value = flag and flag.option.direction not in _SWITCHES
        if not is_value and not word.startswith("-") and word not in _SUBCOMMANDS:
            paths.append(Code(word) if re.search(r"[$`]|\{\w*(:|\})", word) else word.replace("...", "*"))
    if paths and (option := tool.option("paths")):
        settings[Name("paths")] = Setting(option, paths, path, line)
    return settings


def _sections(document: Document, key: tuple[str, ...]) -> Iterator[tuple[Key, Name]]:
    if not key or document.get(*key) is not None:
        yield key, Name("")
    if len(key) != 1:
        return
    for section in as_table(document.data):  # INI files spell nesting in the section's name
        if section.startswith(f"{key[0]}:"):
            yield (section,), Name(section.partition(":")[2])
        elif key[0] == "mypy" and section.startswith("mypy-"):
            for module in section.removeprefix("mypy-").split(","):
                yield (section,), Name("", module.strip())


class _Collector:
    def __init__(self, tool: Tool, document: Document, path: str) -> None:
        self.settings: Settings = {}
        self._tool = tool
        self._document = document
        self._path = path

    def walk(self, value: Any, place: Key, name: Name) -> None:
        if re.search(r"per.file.ignores$", name.key) and not name.scope:
            for pattern, codes in _per_file(value).items():
                self._note(codes, (*place, pattern), name._replace(scope=pattern))
        elif isinstance(value, dict):
            for key in _XML_NAME_KEYS:
                if name.key and key in value:
                    name = name._replace(key=f"{name.key}.{value[key]}")
            for key, inner in value.items():
                if key.startswith("..."):
                    self._note(inner, place, Name("extends"))
                else:
                    self.walk(inner, (*place, key), name._replace(key=f"{name.key}.{key}".lstrip(".")))
        elif not name.key and isinstance(value, Code):
            self._note(value, place, Name("extends"))
        elif not self._note(value, place, name) and isinstance(value, list):
            for index, item in enumerate(value):
                for item_name in self._names_of(as_table(item), name):
                    self.walk(self._without_own_exclusions(item), (*place, index), item_name)

    def _names_of(self, item: dict[str, Any], name: Name) -> list[Name]:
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
        """Beside other keys, ESLint's `ignores` only narrows that one entry."""
        if isinstance(item, dict) and item.keys() - {"name", "ignores"}:
            return {key: value for key, value in item.items() if key != "ignores"}
        return item

    def _note(self, value: Any, place: Key, name: Name) -> bool:
        """False if the tool has no such option."""
        if self._tool.optional_prefix:
            name = name._replace(key=re.sub(f"^{self._tool.optional_prefix}", "", name.key))
        option = self._tool.option(name.key)
        if option is None or value is None:
            return option is not None
        line = self._document.line(*place)
        if option.direction is Direction.ARGUMENTS:
            self.settings |= of_flags(self._tool, _words(value), self._path, line)
        else:
            _add(self.settings, name, Setting(option, value, self._path, line))
        return True


def _words(value: Any) -> list[str]:
    """An entry of a list is one word, or a flag with its value, as "-m 'not slow'" is."""
    if not isinstance(value, list):
        return shell.words(str(value))
    words: list[str] = []
    for entry in map(str, value):
        words += shell.words(entry) if entry.startswith("-") else [entry]
    return words


def _per_file(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    parts = re.split(r"(?<!\S)([^\s:]+):", str(value))  # as in "a.py:E1,E2 b.py:F4"
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _add(settings: Settings, name: Name, setting: Setting) -> None:
    if setting.option.direction in LISTS:
        earlier = settings[name].value if name in settings else []
        setting = setting._replace(value=earlier + _entries(setting.value))
    settings[name] = setting


def _entries(value: Any) -> list[str]:
    if isinstance(value, Code):
        return [value]
    if isinstance(value, list):
        return [item if isinstance(item, str) else str(item) for item in value if item != ""]
    text = str(value)
    if text.startswith("(?x)"):  # a regular expression that is spread over lines
        return [re.sub(r"#.*|\s", "", text[4:])]
    return [entry for entry in re.split(r"\s+" if "{" in text else r"[\s,]+", text) if entry]
