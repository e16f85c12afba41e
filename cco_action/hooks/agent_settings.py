"""Wire the pre-write hook into an agent's project settings, and take it out again, keeping all else."""

import json
import re
import shlex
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
    "claude": "Start claude again to load it.",
    "codex": "codex silently skips a hook that you have not trusted: trust this project, then review the hook with /hooks.",
    "opencode": "Start opencode again to load it.",
}
_MATCHERS = {"claude": "Write|Edit|MultiEdit|NotebookEdit", "codex": "apply_patch|Bash"}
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
    return f"if [ -x {shlex.quote(start[0])} ]; then {shlex.join(start)} hook pre-write; else cco hook pre-write; fi || exit 2"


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


def _edit(path: Path, entry: dict[str, Any] | None) -> bool:
    """Leave `entry` as cco's only one. Returns whether the file changed."""
    data = path.read_bytes() if path.exists() else b""
    try:
        text = data.decode(json.detect_encoding(data))
        settings, before = (
            json.loads(text.strip() or "{}", object_pairs_hook=_without_duplicates) for _ in range(2)
        )
        hooks = settings["hooks"] = settings.get("hooks") or {}
        groups = [_without_ours(group) for group in hooks.get("PreToolUse") or []]
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        where = (
            f"{path}:{error.lineno}: {error.msg}"
            if isinstance(error, json.JSONDecodeError)
            else f"{path}: its hooks are not in the usual form"
        )
        raise CcoError(
            "install_failed", f"{where}. cco left it as it is.", "Correct the file, and try again."
        ) from None
    if not entry and groups == (hooks.get("PreToolUse") or []):
        return False
    hooks["PreToolUse"] = [group for group in (*groups, entry) if group]
    if not hooks["PreToolUse"]:
        del hooks["PreToolUse"]
    if not hooks:
        del settings["hooks"]
    if settings == before:
        return False
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    lines = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    if settings or path.is_symlink():
        lines = lines.replace("\n", "\r\n") if "\r\n" in text else lines
        write_atomic(
            path.resolve(), lines.encode(errors="backslashreplace"), path.stat().st_mode if data else None
        )
    else:
        path.unlink()
    return True


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would silently drop one of the two."""
    if len(dict(pairs)) < len(pairs):
        raise json.JSONDecodeError("An object has the same key twice", "", 0)
    return dict(pairs)


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if "cco hook pre-write" not in str(hook.get("command"))]
    if len(others) == len(hooks):
        return group
    return {**group, "hooks": others} if others else None
