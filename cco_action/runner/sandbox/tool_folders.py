"""The caches, and the agents' own state.

Programs must be able to write there. But much of it is run later, outside the sandbox: a hook in an
agent's settings, a package in a cache. So what is written is thrown away, except for a login.
"""

import os
import shutil
from pathlib import Path
from typing import NamedTuple


class ToolFolder(NamedTuple):
    default: str  # from HOME
    program: str  # the folder is made if it is missing and this is on PATH
    variable: str = ""  # names another place, for the folder or for its parent
    below_variable: str = ""
    # The rest matters only without overlays. A cache then starts empty, but for these parts.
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
_CLAUDE_HISTORY = ("projects", "file-history", "shell-snapshots", "debug", "todos", "local", "downloads")
_CODEX_HISTORY = ("sessions", "archived_sessions", "log", "logs_*", "tmp", ".tmp", "worktrees")
_OPENCODE_HISTORY = ("snapshot", "storage", "log", "project", "worktree")

_ALL = (
    ToolFolder(".cache", "sh", "XDG_CACHE_HOME", installed=_INSTALLED_IN_CACHE),
    ToolFolder(".cache/uv", "", "UV_CACHE_DIR"),
    ToolFolder(".cache/go-build", "", "GOCACHE"),
    ToolFolder(".npm", "npm", "npm_config_cache"),
    ToolFolder(".local/share/pnpm/store", "pnpm", "PNPM_HOME", "store"),
    ToolFolder(".yarn/berry", "yarn", "YARN_GLOBAL_FOLDER"),
    ToolFolder(".bun/install/cache", "bun", "BUN_INSTALL", "install/cache"),
    ToolFolder(".cargo", "cargo", "CARGO_HOME", installed=("bin", "config.toml", "credentials.toml")),
    ToolFolder("go/pkg", "go", "GOPATH", "pkg"),
    ToolFolder(".m2/repository", "mvn"),
    ToolFolder(".m2/wrapper", ""),
    ToolFolder(".gradle", "java", "GRADLE_USER_HOME", installed=("gradle.properties", "init.d")),
    ToolFolder(".nuget/packages", "dotnet", "NUGET_PACKAGES"),
    ToolFolder(".claude", "claude", "CLAUDE_CONFIG_DIR", history=_CLAUDE_HISTORY, login=".credentials.json"),
    ToolFolder(".codex", "codex", "CODEX_HOME", history=_CODEX_HISTORY, login="auth.json"),
    ToolFolder(".config/opencode", "opencode", "XDG_CONFIG_HOME", "opencode", history=()),
    ToolFolder(".local/state/opencode", "opencode", "XDG_STATE_HOME", "opencode", history=()),
    ToolFolder(
        ".local/share/opencode",
        "opencode",
        "XDG_DATA_HOME",
        "opencode",
        history=_OPENCODE_HISTORY,
        login="auth.json",
    ),
)
STATE_FILES = (".claude.json",)  # from HOME; each program gets a copy


def tool_folders() -> list[ToolFolder]:
    """Those on this machine, none inside another. A program cannot make its own, in a read-only HOME."""
    found: list[ToolFolder] = []
    for folder in _ALL:
        if any(folder.path.is_relative_to(other.path) for other in found):
            continue
        if folder.program and shutil.which(folder.program):
            _make_if_possible(folder.path)
        if folder.path.is_dir():
            found.append(folder)
    return found


def _make_if_possible(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return  # the program could not have made it either
