"""Which of the base's files a tool's patterns reach.

Tools spell patterns as globs, regular expressions or module names. All are read as globs, which is
close enough, and never runs a regular expression that the change supplied.
"""

import fnmatch
import re
from collections.abc import Iterable

from cco_action.content.formats.document import RegexLiteral
from cco_action.content.settings.model import CheckTool
from cco_action.content.settings.sides import BothSides

_MAX_ALTERNATIVES = 200
# For these tools, a pattern with a slash in it starts at the settings' folder.
_ANCHORED = ("eslint", "tsc", "ruff", "vitest", "biome", "pyright", "ty")
_GROUP = re.compile(r"[?@+]?\((?:\?:)?([^()]*)\)\??|\{([^{}]*)\}")
_AS_GLOB = (
    (r"^(<rootDir>|\.)?/|[\^$]|\\(?=[./-])", ""),
    (r"(?<!\*)\.[*+]|\[\^?/\][*+]|\*\*/|\*+", "*"),
    (r"\.class$", ".java"),
    (r"/$", ""),
)


def reached(patterns: Iterable[str], tool: CheckTool, folder: str, sides: BothSides) -> set[str]:
    """The base's source files that the patterns match. A pattern that starts with "!" takes files out again."""
    ending = re.compile(rf"\.({tool.files})$")
    files = [path for path in sides.kept_sources if path.startswith(folder) and ending.search(path)]
    found: set[str] = set()
    for pattern in patterns:
        is_anchored = tool.name in _ANCHORED and "/" in pattern.rstrip("/")
        matcher = _matcher(pattern, start="/" if is_anchored else "*/")
        matching = {path for path in files if matcher.match("/" + path.removeprefix(folder))}
        found = found - matching if pattern.startswith("!") else found | matching
    return found


def matches(pattern: str, path: str) -> bool:
    """Whether a pattern matches one path below the settings' folder. Here a glob's * stays within a name, and a
    folder matches all in it."""
    if isinstance(pattern, RegexLiteral) or re.search(r"[\\$]", pattern):
        return _matcher(pattern, start="*/").match(f"/{path}") is not None
    names = path.split("/")
    for glob in _alternatives(pattern.removeprefix("<rootDir>")[:2000]):
        matched = {0}  # how many of the names the glob's parts so far can account for
        for part in glob.split("/"):
            if part == "**" and matched:
                matched = set(range(min(matched), len(names) + 1))
            elif part not in ("", "."):
                matched = {n + 1 for n in matched if n < len(names) and fnmatch.fnmatchcase(names[n], part)}
        if matched:
            return True
    return False


def _matcher(pattern: str, start: str) -> re.Pattern[str]:
    globs: list[str] = []
    is_expression = isinstance(pattern, RegexLiteral) or "\\" in pattern or pattern.endswith("$")
    for glob in _alternatives(pattern.removeprefix("!")[:2000]):
        prefix = "*/" if glob.startswith("**/") else start
        glob = glob.removeprefix("**/")
        for spelling, replacement in _AS_GLOB:
            glob = re.sub(spelling, replacement, glob)
        if glob == ".":
            glob = "*"
        if is_expression and glob:
            globs.append(f"*{glob}*")
        globs += [prefix + glob + rest for rest in ("", "/*", ".*")]
        if "/" not in glob:
            module = glob.replace(".", "/")
            globs += [f"*/{module}.py", f"*/{module}/__init__.py"]
    return re.compile("|".join(map(fnmatch.translate, globs)))


def _alternatives(pattern: str) -> list[str]:
    """Expands the choices in a pattern: "a.{js,ts}" and "a.(js|ts)" give "a.js" and "a.ts"."""
    done: list[str] = []
    todo = [pattern]
    while todo and len(done) < _MAX_ALTERNATIVES:
        current = todo.pop()
        group = _GROUP.search(current)
        if not group:
            done += current.split("|")
            continue
        choices = re.split("[|,]", group[1] or group[2] or "")
        if group[0].startswith("?") or group[0].endswith("?"):
            choices.append("")
        todo += [current[: group.start()] + choice + current[group.end() :] for choice in choices]
    return done
