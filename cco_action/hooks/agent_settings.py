"""Wire the pre-write hook into an agent's project settings, and take it out again, keeping all else."""

import json
import re
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks.launcher import launcher

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "opencode": ".opencode/plugins/cco.js",
}
NOTES = {
    "claude": "Start claude again, in the repository's root: from a subfolder it does not load this file.",
    "codex": "codex silently skips a hook that you have not trusted: trust this project, then review the hook with /hooks.",
    "opencode": "Start opencode again to load it.",
}
_CLAUDE_LOCAL = ".claude/settings.local.json"
_MATCHERS = {"claude": "Write|Edit|MultiEdit|NotebookEdit", "codex": "apply_patch|Bash"}
_OUR_COMMAND = "cco hook pre-write"
_PLUGIN_MARKER = "// Managed by cco"
_PLUGIN = f"""{_PLUGIN_MARKER}: `cco install opencode` writes this file, `cco uninstall opencode` removes it.
import {{ spawnSync }} from "node:child_process";

const COMMAND = %s;

export const CcoGate = async ({{ directory }}) => ({{
  "tool.execute.before": async ({{ tool }}, {{ args }}) => {{
    if (!["write", "edit", "multiedit", "patch", "apply_patch"].includes(tool)) return;
    const input = JSON.stringify({{ cwd: directory, tool_name: tool, tool_input: args }});
    const done = spawnSync("/bin/sh", ["-c", COMMAND], {{ input, encoding: "utf8" }});
    if (done.status !== 0) throw new Error(done.stderr || "cco could not judge this write.");
  }},
}});
"""


def _command() -> str:
    """Only exit 2 denies, so every failure becomes that. On a teammate's machine, cco comes from PATH."""
    start = launcher()
    return f"if [ -x {shlex.quote(start[0])} ]; then {shlex.join(start)} hook pre-write; else {_OUR_COMMAND}; fi || exit 2"


def install(repo: Repo, agent: str) -> list[Path]:
    path = Path(repo.work_tree, FILES[agent])
    if agent != "opencode":
        entry = {"matcher": _MATCHERS[agent], "hooks": [{"type": "command", "command": _command()}]}
        _edit(path, entry)
    elif path.exists() and not _is_our_plugin(path):
        raise CcoError("install_failed", f"{path} is not cco's.", "Rename it, and install again.")
    else:
        write_atomic(path, (_PLUGIN % json.dumps(_command())).encode())
    return [path]


def uninstall(repo: Repo, agent: str) -> list[Path]:
    path = Path(repo.work_tree, FILES[agent])
    if agent != "opencode":
        return [path] if path.exists() and _edit(path, None) else []
    if not _is_our_plugin(path):
        return []
    path.unlink()
    return [path]


def _is_our_plugin(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_PLUGIN_MARKER.encode())


def is_installed(repo: Repo, agent: str) -> bool:
    path = Path(repo.work_tree, FILES[agent])
    return path.is_file() and _OUR_COMMAND.encode() in path.read_bytes()


def obstacle(repo: Repo, agent: str) -> tuple[str, str] | None:
    """What in the project keeps an installed hook from running, and the fix."""
    if agent == "opencode":
        return None
    for name in (_CLAUDE_LOCAL, FILES[agent]) if agent == "claude" else (FILES[agent],):
        try:
            settings = _read(Path(repo.work_tree, name))[1]
        except CcoError as error:
            return error.cause, error.fix
        if settings.get("disableAllHooks"):
            return f"{name} sets disableAllHooks, so the hook does not run.", "Remove that setting."
    return None


def _read(path: Path) -> tuple[str, dict[str, Any]]:
    """The file's text, and its settings."""
    data = path.read_bytes() if path.exists() else b""
    try:
        text = data.decode(json.detect_encoding(data))
        settings = json.loads(text.rstrip() or "{}", object_pairs_hook=_without_duplicates)
        if _has_usual_form(settings):
            return text, settings
        problem = f"{path}: its hooks are not in the usual form"
    except json.JSONDecodeError as error:
        problem = f"{path}:{error.lineno}: {error.msg}"
    except (ValueError, RecursionError) as error:
        problem = f"{path}: {error}"
    raise CcoError("install_failed", f"{problem}. cco left it as it is.", "Correct the file, and try again.")


def _has_usual_form(settings: Any) -> bool:
    def is_objects(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(each, dict) for each in value)

    hooks = (settings.get("hooks") or {}) if isinstance(settings, dict) else None
    groups = (hooks.get("PreToolUse") or []) if isinstance(hooks, dict) else None
    return is_objects(groups) and all(is_objects(group.get("hooks", [])) for group in groups or ())


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would silently drop one of the two."""
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f"an object has the key '{key}' twice")
    return dict(pairs)


def _edit(path: Path, entry: dict[str, Any] | None) -> bool:
    """Leave `entry` as cco's only one. Returns whether the file changed."""
    text, settings = _read(path)
    hooks = settings["hooks"] = settings.get("hooks") or {}
    before = hooks.get("PreToolUse") or []
    # An entry that is already right keeps its place: codex trusts a hook by its position.
    groups = [group if group == entry else _without_ours(group) for group in before]
    groups += [entry] if entry not in groups else []
    hooks["PreToolUse"] = [group for group in groups if group is not None]
    if hooks["PreToolUse"] == before:
        return False
    if not hooks["PreToolUse"]:
        del hooks["PreToolUse"]
    if not hooks:
        del settings["hooks"]
    if settings or path.is_symlink():
        write_atomic(path.resolve(), _in_the_style_of(text, settings), path.stat().st_mode if text else None)
    else:
        path.unlink()
    return True


def _in_the_style_of(old: str, settings: dict[str, Any]) -> bytes:
    indent = re.search(r"^[ \t]+", old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return (text.replace("\n", "\r\n") if "\r\n" in old else text).encode(errors="backslashreplace")


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if _OUR_COMMAND not in str(hook.get("command"))]
    if len(others) == len(hooks):
        return group
    return {**group, "hooks": others} if others else None
