"""What an agent gets in the sandbox: its own settings and login, and the keys for its model."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cco_action.execution.sandbox.access import Access
from cco_action.execution.sandbox.known_places import home_folder, locate
from cco_action.runner.agents.clouds import AWS, AZURE, GOOGLE, Cloud
from cco_action.runner.agents.events import field
from cco_action.text import file_text

# GITHUB_TOKEN and HF_TOKEN can reach models too, but they open much else.
_PROVIDERS = (
    "ANTHROPIC", "OPENAI", "AZURE_OPENAI", "GEMINI", "GOOGLE", "GOOGLE_GENERATIVE_AI", "OPENROUTER", "MISTRAL", "GROQ",
    "DEEPSEEK", "XAI", "TOGETHER", "FIREWORKS", "CEREBRAS", "COHERE", "PERPLEXITY", "MOONSHOT", "DASHSCOPE", "ZHIPU",
    "MINIMAX", "OLLAMA", "AZURE", "CODEX", "OPENCODE",
)  # fmt: skip
_PROVIDER_SETTINGS = ("API_KEY", "BASE_URL", "API_BASE", "API_VERSION", "MODEL")
_USUAL_KEYS = (
    *(f"{provider}_{setting}" for provider in _PROVIDERS for setting in _PROVIDER_SETTINGS),
    "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_ORGANIZATION", "OPENAI_PROJECT",
    "OPENAI_PROJECT_ID", "AZURE_OPENAI_ENDPOINT", "AZURE_RESOURCE_NAME", "OLLAMA_HOST",
)  # fmt: skip

# An agent's folder also holds its sessions in other projects, with whatever secrets they showed.
_CLAUDE_HISTORY = (
    "projects", "history.jsonl", "file-history", "shell-snapshots", "session-env", "sessions", "paste-cache", "debug",
    "todos", "tasks", "plans", "backups", "ide",
)  # fmt: skip
_CODEX_HISTORY = ("sessions", "archived_sessions", "history.jsonl", "shell_snapshots", "log", "worktrees")
_OPENCODE_HISTORY = ("snapshot", "storage", "log", "project", "tool-output", "worktree")

_CLAUDE_VARIABLES = (
    "ANTHROPIC_*", "CLAUDE_CODE_*", "CLAUDE_CONFIG_DIR", "DISABLE_*", "MAX_THINKING_TOKENS", "API_TIMEOUT_MS",
    "BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS",
)  # fmt: skip
_CLAUDE_CLOUD_SWITCHES = {
    "CLAUDE_CODE_USE_BEDROCK": AWS,
    "CLAUDE_CODE_USE_MANTLE": AWS,
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": AWS,
    "CLAUDE_CODE_USE_VERTEX": GOOGLE,
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": GOOGLE,
    "CLAUDE_CODE_USE_FOUNDRY": AZURE,
}
_CLOUD_PROVIDERS = {"amazon-bedrock": AWS, "google-vertex": GOOGLE, "google-vertex-anthropic": GOOGLE}

Environ = Mapping[str, str]


def model_access(command: Sequence[str], project: Path, variables: Environ) -> Access:
    """What this agent command needs in the sandbox.

    The program's name tells which agent it is. Its arguments may name the model.
    """
    program = os.path.basename(command[0])
    if program == "claude":
        return _for_claude(project, variables)
    if program == "codex":
        return _for_codex(variables)
    if program == "opencode":
        return _for_opencode(command[1:], project, variables)
    return Access(network=True, variables=_USUAL_KEYS)


def _for_claude(project: Path, variables: Environ) -> Access:
    folder = next(locate(["$CLAUDE_CONFIG_DIR", "$HOME/.claude"], variables))
    files = [folder / "settings.json", project / ".claude/settings.json"]
    settings = [
        _parse(_text(path), "json") for path in (*files, Path("/etc/claude-code/managed-settings.json"))
    ]
    switches = dict(variables)
    for each in settings:
        switches |= _table(each, "env")
    clouds = [cloud for name, cloud in _CLAUDE_CLOUD_SWITCHES.items() if _is_on(switches.get(name))]
    # This command prints the key. Only the user's own settings may say what it reads.
    key_helper = str(field(settings[0], "apiKeyHelper") or "")
    key_files = filter(os.path.isfile, locate(key_helper.replace("~/", "$HOME/").split(), variables))
    access = Access(
        network=True,
        variables=[*_CLAUDE_VARIABLES, *re.findall(r"\$\{?(\w+)", key_helper)],
        login=folder / ".credentials.json",
        borrowed=[*_with_linked_parts(folder), home_folder(variables) / ".claude.json", *key_files],
        hidden=[folder / name for name in _CLAUDE_HISTORY],
    )
    return _with_clouds(access, clouds, variables)


def _for_codex(variables: Environ) -> Access:
    folder = next(locate(["$CODEX_HOME", "$HOME/.codex"], variables))
    config = _parse(_text(folder / "config.toml"), "toml")
    names = ["OPENAI_*", "CODEX_*"]
    for provider in _table(config, "model_providers").values():
        named = [field(provider, "env_key"), *_table(provider, "env_http_headers").values()]
        names += [name for name in named if isinstance(name, str)]
    profile = field(config, "profiles", str(field(config, "profile")))
    chosen = field(profile, "model_provider") or field(config, "model_provider")
    access = Access(
        network=True,
        variables=names,
        login=folder / "auth.json",
        borrowed=[*_with_linked_parts(folder), home_folder(variables) / ".agents/skills"],
        hidden=[folder / name for name in _CODEX_HISTORY],
        # Codex's own sandbox covers this folder at every path that the mount table gives for it. On disk, one of
        # those lies in cco's hidden records, and then Codex can neither write a file nor start a command.
        in_memory=[Path(f"/tmp/codex-daemon-{os.geteuid()}")],
    )
    return _with_clouds(access, _clouds_of([str(chosen)]), variables)


def _for_opencode(arguments: Sequence[str], project: Path, variables: Environ) -> Access:
    folders = list(locate(["$XDG_CONFIG_HOME/opencode", "$OPENCODE_CONFIG_DIR"], variables))
    data = next(locate(["$XDG_DATA_HOME/opencode"], variables))
    borrowed = [data, *locate(["$XDG_STATE_HOME/opencode", "$XDG_CACHE_HOME/opencode"], variables)]
    for folder in folders:
        borrowed += _with_linked_parts(folder)
    files = list(locate(["$OPENCODE_CONFIG"], variables))
    borrowed += files
    for folder in (*folders, project):
        files += [folder / "opencode.json", folder / "opencode.jsonc"]
    texts = [*map(_text, files), variables.get("OPENCODE_CONFIG_CONTENT", "")]

    names = [*_USUAL_KEYS, "OPENCODE_*"]
    models = [word.removeprefix("--model=") for word in arguments if "/" in word]
    for text in texts:
        config = _parse(text, "json")
        providers = _table(config, "provider") | _table(config, "providers")  # versions 1 and 2
        names += re.findall(r"\{env:(\w+)\}", str(providers))
        models += [str(field(config, "model")), *providers]
        # It does not start while a file that its config names is missing.
        named_files = [name.replace("~/", "$HOME/") for name in re.findall(r"\{file:([^}]+)\}", str(config))]
        borrowed += filter(os.path.isfile, locate(named_files, variables))
    access = Access(
        network=True,
        variables=names,
        login=data / "auth.json",
        borrowed=borrowed,
        hidden=[data / name for name in _OPENCODE_HISTORY],
    )
    return _with_clouds(access, _clouds_of(model.partition("/")[0] for model in models), variables)


def _clouds_of(providers: Iterable[str]) -> list[Cloud]:
    return [_CLOUD_PROVIDERS[name] for name in providers if name in _CLOUD_PROVIDERS]


def _with_clouds(access: Access, clouds: Sequence[Cloud], variables: Environ) -> Access:
    for cloud in clouds:
        access = access._replace(
            variables=[*access.variables, *cloud.variables],
            borrowed=[*access.borrowed, *locate(cloud.places, variables)],
        )
    return access


def _with_linked_parts(folder: Path) -> list[Path]:
    """The folder, and the links in it to settings and skills that the user keeps elsewhere."""
    parts = [
        *folder.glob("*"),
        *folder.glob("skills/*"),
        *folder.glob("agents/*"),
        *folder.glob("commands/*"),
    ]
    return [folder, *filter(os.path.islink, parts)]


def _is_on(value: Any) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


def _table(value: Any, key: str) -> dict[str, Any]:
    found = field(value, key)
    return found if isinstance(found, dict) else {}


def _text(path: Path) -> str:
    try:
        return file_text(path.read_bytes(), errors="replace")
    except OSError:
        return ""


def _parse(text: str, language: str) -> Any:
    """The data in a settings file, or None if it is unreadable. The agent itself will say what is wrong."""
    if not text:
        return None
    from cco_action.content.formats import document, json, toml  # their parsers are slow to import

    read = toml.read if language == "toml" else json.read
    try:
        return read(text).data
    except document.Unreadable:
        return None
