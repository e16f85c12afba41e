"""Wire the pre-write hook into an agent's project settings, and take it out again, keeping all else."""

import json
import shlex
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks.agents import settings_file
from cco_action.hooks.launcher import launcher
from cco_action.text import encode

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
_MATCHERS = {"claude": "Write|Edit|MultiEdit|NotebookEdit", "codex": "apply_patch|Bash"}
# The files in which an agent's hooks can be switched off.
_SETTINGS_FILES = {"claude": (".claude/settings.local.json", FILES["claude"]), "codex": (FILES["codex"],)}

# opencode has no hook settings, so it gets a plugin.
_PLUGIN_MARKER = b"// Managed by cco"
_PLUGIN = """\
// Managed by cco: `cco install opencode` writes this file, `cco uninstall opencode` removes it.
import { spawnSync } from "node:child_process";

const COMMAND = %s;

export const CcoGate = async ({ directory }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (!["write", "edit", "multiedit", "patch", "apply_patch"].includes(tool)) return;
    const input = JSON.stringify({ cwd: directory, tool_name: tool, tool_input: args });
    const done = spawnSync("/bin/sh", ["-c", COMMAND], { input, encoding: "utf8" });
    if (done.status !== 0) throw new Error(done.stderr || "cco could not judge this write.");
  },
});
"""


def install(repo: Repo, agent: str) -> list[Path]:
    path = Path(repo.work_tree, FILES[agent])
    if agent == "opencode":
        _write_plugin(path)
    else:
        settings_file.add_hook(path, _MATCHERS[agent], _shell_command())
    return [path]


def uninstall(repo: Repo, agent: str) -> list[Path]:
    path = Path(repo.work_tree, FILES[agent])
    remove = _remove_plugin if agent == "opencode" else settings_file.remove_hook
    if remove(path):
        return [path]
    return []


def is_installed(repo: Repo, agent: str) -> bool:
    path = Path(repo.work_tree, FILES[agent])
    return path.is_file() and encode(settings_file.HOOK_COMMAND) in path.read_bytes()


def obstacle(repo: Repo, agent: str) -> tuple[str, str] | None:
    """What in the project keeps an installed hook from running, and the fix."""
    for name in _SETTINGS_FILES.get(agent, ()):
        try:
            settings = settings_file.read(Path(repo.work_tree, name)).settings
        except CcoError as error:
            return error.cause, error.fix
        if settings.get("disableAllHooks"):
            return f"{name} sets disableAllHooks, so the hook does not run.", "Remove that setting."
    return None


def _shell_command() -> str:
    """The settings get committed, so on a machine that lacks this install, cco comes from PATH."""
    start = launcher()
    python = shlex.quote(start[0])
    this_install = f"{shlex.join(start)} hook pre-write"
    # An agent takes only exit 2 as a denial, so every failure becomes that.
    return f"if [ -x {python} ]; then {this_install}; else {settings_file.HOOK_COMMAND}; fi || exit 2"


def _write_plugin(path: Path) -> None:
    if path.exists() and not _is_our_plugin(path):
        raise CcoError("install_failed", f"{path} is not cco's.", "Rename it, and install again.")
    write_atomic(path, encode(_PLUGIN % json.dumps(_shell_command())))


def _remove_plugin(path: Path) -> bool:
    if not _is_our_plugin(path):
        return False
    path.unlink()
    return True


def _is_our_plugin(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_PLUGIN_MARKER)
