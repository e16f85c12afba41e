"""The caches, and the agents' own state.

Programs must be able to write there. But much of it is run later, outside the sandbox: a hook in an
agent's settings, a package in a cache. So what is written is thrown away, except for a login.
"""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple


class ToolFolder(NamedTuple):
    default: str  # from HOME
    variable: str = ""  # names another place, for the folder or for its parent
    below_variable: str = ""
    made_for: tuple[str, ...] = ()  # programs that fail without it, and cannot make it in a read-only HOME
    # The rest matters only without overlays. A cache then starts empty, but for these read-only parts.
    installed: tuple[str, ...] = ()
    # An agent's folder is copied, but for these parts, which are large and which a run does not need.
    history: tuple[str, ...] | None = None
    # This file stays the user's own: a refreshed token that was thrown away would log the user out.
    login: str = ""

    @property
    def path(self) -> Path:
        chosen = os.environ.get(self.variable, "")
        if os.path.isabs(chosen):
            return Path(chosen, self.below_variable).resolve()
        return (Path.home() / self.default).resolve()


_INSTALLED_IN_CACHE = (
    "pypoetry/virtualenvs", "node/corepack", "ms-playwright", "Cypress", "puppeteer", "huggingface/hub",
)  # fmt: skip
_CLAUDE_HISTORY = ("projects", "file-history", "shell-snapshots", "debug", "todos", "downloads")
_CODEX_HISTORY = ("sessions", "archived_sessions", "log", "logs_*", "tmp", ".tmp", "worktrees")
_OPENCODE_HISTORY = ("snapshot", "storage", "log", "project", "worktree")

_CACHE = ToolFolder(".cache", "XDG_CACHE_HOME", installed=_INSTALLED_IN_CACHE)
_PACKAGE_CACHES = (
    ToolFolder(".npm", "npm_config_cache"),
    ToolFolder(".local/share/pnpm/store", "PNPM_HOME", "store"),
    ToolFolder(".yarn/berry", "YARN_GLOBAL_FOLDER"),
    ToolFolder(".bun/install/cache", "BUN_INSTALL", "install/cache"),
    ToolFolder(".cargo", "CARGO_HOME", installed=("bin", "config.toml", "credentials.toml")),
    ToolFolder("go/pkg", "GOPATH", "pkg"),
    ToolFolder(".gradle", "GRADLE_USER_HOME", installed=("gradle.properties", "init.d")),
    ToolFolder(".nuget/packages", "NUGET_PACKAGES"),
)
_OTHER_CACHES = (
    ToolFolder(".cache/uv", "UV_CACHE_DIR", made_for=("uv",)),
    ToolFolder(".cache/go-build", "GOCACHE", made_for=("go",)),
    ToolFolder(".m2", made_for=("mvn", "mvnw"), installed=("settings.xml", "toolchains.xml")),
)
_AGENT_FOLDERS = (
    ToolFolder(
        ".claude",
        "CLAUDE_CONFIG_DIR",
        made_for=("claude",),
        installed=("local", "plugins"),
        history=_CLAUDE_HISTORY,
        login=".credentials.json",
    ),
    ToolFolder(
        ".codex",
        "CODEX_HOME",
        made_for=("codex",),
        installed=("packages",),
        history=_CODEX_HISTORY,
        login="auth.json",
    ),
    ToolFolder(".config/opencode", "XDG_CONFIG_HOME", "opencode", made_for=("opencode",), history=()),
    ToolFolder(".local/state/opencode", "XDG_STATE_HOME", "opencode", made_for=("opencode",), history=()),
    ToolFolder(
        ".local/share/opencode",
        "XDG_DATA_HOME",
        "opencode",
        made_for=("opencode",),
        history=_OPENCODE_HISTORY,
        login="auth.json",
    ),
)
STATE_FILES = (".claude.json",)  # from HOME; each program gets a copy


def tool_folders(program: str) -> list[ToolFolder]:
    """Those on this machine, none inside another. Makes what `program` cannot do without."""
    found: list[ToolFolder] = []
    for folder in (_CACHE, *_PACKAGE_CACHES, *_OTHER_CACHES, *_AGENT_FOLDERS):
        if any(folder.path.is_relative_to(other.path) for other in found):
            continue
        if folder is _CACHE or os.path.basename(program) in folder.made_for:
            with contextlib.suppress(OSError):  # the program could not have made it either
                folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.path.is_dir():
            found.append(folder)
    return found


def variables_for_missing_caches(temporary: str) -> dict[str, str]:
    """A package manager that has no cache yet is sent to the temporary folder, so HOME gets no litter."""
    missing = [folder for folder in _PACKAGE_CACHES if not folder.path.is_dir()]
    return {folder.variable: f"{temporary}/cco-{folder.variable.lower()}" for folder in missing}
