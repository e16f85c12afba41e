"""Which of the base's files a tool's patterns reach.

Tools spell patterns as globs, regular expressions or module names. All are read as globs, which is
close enough, and never runs a regular expression that the change supplied.
"""

import fnmatch
import re
from collections.abc import Iterable

from cco_action.content.settings.model import Tool
from cco_action.content.settings.state import States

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


def reached(patterns: Iterable[str], tool: Tool, folder: str, states: States) -> set[str]:
    """A pattern that starts with "!" takes files out again."""
    ending = re.compile(rf"\.({tool.files})$")
    files = [path for path in states.kept_sources if path.startswith(folder) and ending.search(path)]
    found: set[str] = set()
    for pattern in patterns:
        is_anchored = tool.name in _ANCHORED and "/" in pattern.rstrip("/")
        matcher = _matcher(pattern.removeprefix("!"), start="/" if is_anchored else "*/")
        matching = {path for path in files if matcher.match("/" + path.removeprefix(folder))}
        found = found - matching if pattern.startswith("!") else found | matching
    return found


def _matcher(pattern: str, start: str) -> re.Pattern[str]:
    globs: list[str] = []
    is_expression = "\\" in pattern or pattern.endswith("$")
    for glob in _alternatives(pattern[:2000]):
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
    """As "a.{js,ts}" and "a.(js|ts)" give "a.js" and "a.ts"."""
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
