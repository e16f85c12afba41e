"""What is known of a tool's options, and what a file sets them to."""

import re
from enum import Enum, auto
from typing import Any, NamedTuple

from cco_action.content.reporting import one_line
from cco_action.model.finding import Finding


class Direction(Enum):
    """Which change of an option asks less."""

    FLOOR = auto()  # a lower number
    CEILING = auto()  # a higher number
    STRICT = auto()  # turned off
    LAX = auto()  # turned on
    LEVEL = auto()  # a milder word: error, warn, off
    IGNORES = auto()  # one more name
    ENABLES = auto()  # one name fewer
    EXCLUDES = auto()  # patterns that match more files
    INCLUDES = auto()  # patterns that match fewer files; with none, all are included
    FILTER = auto()  # an expression that picks tests, where there was none or a shorter one
    SKIPS = auto()  # an expression that leaves tests out, with one more alternative
    PREFIXES = auto()  # the starts of tests' names: one fewer
    TARGETS = auto()  # Cargo's flags for kinds of target: one fewer; with none, all are tested
    RETRIES = auto()  # more attempts for a test that fails
    INHERITS = auto()  # presets, whose content is unknown: one fewer, with no other in its place
    ARGUMENTS = auto()  # flags, each of which is an option of its own


class Option(NamedTuple):
    """One option of a tool: how it is spelt, its default, and which change of it asks less."""

    direction: Direction
    names: str  # a regular expression for the dotted key or the flag; "_" also stands for "-"
    default: Any = None
    implied_by: str = ""  # a switch that turns this one on too
    later_default: Any = None  # from the release that the tool's `defaults_changed_in` names
    are_synonyms: bool = False  # all the names spell one setting


class Home(NamedTuple):
    """Files that can hold a tool's settings, and the key under which they stand."""

    names: tuple[str, ...]  # a * stands for any text
    key: tuple[str, ...] = ()


class CheckTool(NamedTuple):
    """A runner, linter, type checker or coverage tool, with its options and where it reads them."""

    name: str
    kind: str  # test, e2e, coverage, lint, types or build
    files: str  # a regular expression for the endings of the files that it checks
    options: tuple[Option, ...]
    homes: tuple[Home, ...] = ()  # the first that exists is the one that the tool reads
    optional_prefix: str = ""  # a regular expression for a start of keys that makes no difference
    standard_rules: tuple[str, ...] = ()  # on without being named, until a switch turns all rules off
    defaults_changed_in: tuple[str, tuple[int, int]] | None = None  # a package and its version

    def option(self, name: str) -> Option | None:
        spelling = name.replace("-", "_")
        for option in self.options:
            if re.fullmatch(option.names, spelling, re.IGNORECASE):
                return option
        return None


class OptionValue(NamedTuple):
    """What a file or a command sets an option to, and where."""

    option: Option
    value: Any
    path: str
    line: int | None


class SettingName(NamedTuple):
    """Tells a tool's settings apart: the key, and the files or the project that it is for."""

    key: str
    scope: str = ""  # the pattern of the files that an override is for
    project: str = ""  # the entry of a runner's `projects` that it stands in


Settings = dict[SettingName, OptionValue]
PARENT = SettingName("a file of the repository")  # stands for an `extends` whose settings were filled in


class SettingsPair(NamedTuple):
    """One tool's settings in one place, before and after."""

    tool: CheckTool
    path: str  # where a removal is reported
    label: str
    old: Settings
    new: Settings
    is_judged: bool = True  # the others only show where a setting moved to or from


def clipped(value: object, width: int = 60) -> str:
    return one_line(str(value), width)


def weakened(path: str, line: int | None, subject: str, message: str) -> Finding:
    return Finding("check_weakened", path, line=line, subject=clipped(subject, 200), message=message)
