"""Wire the pre-write hook into an agent's project settings, and take it out again, keeping all else."""

import shlex
import subprocess
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.hooks.agents import opencode_plugin, settings_file
from cco_action.hooks.agents.settings_file import HOOK_COMMAND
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
# Delete is a tool of Cursor's, which reads claude's settings too.
_MATCHERS = {"claude": "Write|Edit|MultiEdit|NotebookEdit|Delete", "codex": "apply_patch|Bash"}
# The files in which an agent's hooks can be switched off.
_SETTINGS_FILES = {"claude": (".claude/settings.local.json", FILES["claude"]), "codex": (FILES["codex"],)}

# The agents' files get committed, so how to start this machine's cco is kept in the clone's git config.
# An agent takes only exit 2 as a denial, so every failure becomes that.
_SETTING = "cco.preWriteCommand"
_READ_SETTING = f'git -C "${{CLAUDE_PROJECT_DIR:-.}}" config --local {_SETTING} 2>/dev/null'
_COMMAND = f'/bin/sh -c "$({_READ_SETTING} || echo {HOOK_COMMAND})" || exit 2'
_HARMLESS_CALL = b'{"tool_name": "Read", "tool_input": {}}'


def install(repo: Repo, agent: str) -> list[Path]:
    path = Path(repo.work_tree, FILES[agent])
    local_command = _local_command()
    if agent == "opencode":
        opencode_plugin.write(path, _COMMAND)
    else:
        settings_file.add_hook(path, _MATCHERS[agent], _COMMAND)
    repo.git.run("config", "--local", "--replace-all", _SETTING, local_command)
    return [path]


def uninstall(repo: Repo, agent: str) -> list[Path]:
    path = Path(repo.work_tree, FILES[agent])
    remove = opencode_plugin.remove if agent == "opencode" else settings_file.remove_hook
    if not remove(path):
        return []
    if not any(is_installed(repo, other) for other in FILES):
        repo.git.run("config", "--local", "--unset-all", _SETTING, ok=(0, 5))  # 5: it was not set
    return [path]


def is_installed(repo: Repo, agent: str) -> bool:
    path = Path(repo.work_tree, FILES[agent])
    return path.is_file() and encode(HOOK_COMMAND) in path.read_bytes()


def obstacle(repo: Repo, agent: str) -> tuple[str, str] | None:
    """What in the project keeps an installed hook from running, and the fix."""
    for name in _SETTINGS_FILES.get(agent, ()):
        try:
            settings = settings_file.read(Path(repo.work_tree, name)).settings
        except CcoError as error:
            return error.cause, error.fix
        if settings.get("disableAllHooks"):
            return f"{name} sets disableAllHooks, so the hook does not run.", "Remove that setting."
    is_from_cco_install = encode(_SETTING) in Path(repo.work_tree, FILES[agent]).read_bytes()
    if is_from_cco_install and not _hook_answers(repo):
        return "The hook cannot start cco, so it denies every write.", f"cco install {agent}"
    return None


def _hook_answers(repo: Repo) -> bool:
    command = ["/bin/sh", "-c", _COMMAND]
    done = subprocess.run(command, cwd=repo.work_tree, input=_HARMLESS_CALL, capture_output=True)
    return done.returncode == 0


def _local_command() -> str:
    """The shell command that starts this install of cco, or the one on PATH once this one is gone."""
    start = launcher()
    this_install = f"{shlex.join(start)} hook pre-write"
    return f"if [ -x {shlex.quote(start[0])} ]; then {this_install}; else {HOOK_COMMAND}; fi"
