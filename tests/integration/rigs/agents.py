"""Puts the real agent CLIs on a sandbox's PATH, with a dummy key and a scripted model.

After `connect`, anything that the sandbox runs can start them: `cco run`, or a test itself.
"""

import json
import os
import time

from .machine import program, tool

# The model to ask each CLI for. Codex offers its apply_patch tool only to a model that it knows.
MODELS = {"claude": "sonnet", "codex": "gpt-5.5", "opencode": "mock/priced", "copilot": "mock"}
EXECUTORS = ("claude", "codex", "opencode", "opencode2")  # those that `cco run` can start
INPUT_PRICE, OUTPUT_PRICE = 3, 15  # of mock/priced, in dollars for a million tokens; mock/unpriced has none
LOGIN_FILES = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "opencode": ".local/share/opencode/auth.json",
}

CODEX_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def connect(sandbox, model):
    links = json.loads(sandbox.run(program("ip"), "-json", "link", "show", "up").ok().stdout)
    assert [link["ifname"] for link in links] == ["lo"], "a real agent CLI must see only loopback"
    sandbox.env["PATH"] += os.pathsep + str(tool("agents/bin"))
    for set_up in (_claude, _codex, _opencode, _copilot):
        sandbox.env |= set_up(sandbox, model.url)


def choose(sandbox, name):
    """The command that starts this CLI. Both versions of OpenCode have the same, so PATH decides."""
    if name != "opencode2":
        return name
    sandbox.env["PATH"] = str(tool("agents/bin/opencode2")) + os.pathsep + sandbox.env["PATH"]
    return "opencode"


def log_in(sandbox, name, key, by_file):
    """Make `key` the CLI's only credential: in its login file, or else in a variable."""
    home = sandbox.home
    for variable in ("ANTHROPIC_API_KEY", "MOCK_KEY"):
        del sandbox.env[variable]
    opencode_config = home / ".config/opencode/opencode.json"
    if not by_file:
        _replace(opencode_config, "dummy", "{env:MOCK_KEY}")
        sandbox.env["ANTHROPIC_API_KEY" if name == "claude" else "MOCK_KEY"] = key
        return
    if "opencode2" in sandbox.env["PATH"]:  # it reads no auth.json, but its config can name a file
        _replace(opencode_config, "dummy", "{file:~/model-key}")
        (home / "model-key").write_text(key)
        return
    _replace(opencode_config, ', "apiKey": "dummy"', "")
    _replace(home / ".codex/config.toml", 'env_key = "MOCK_KEY"', "requires_openai_auth = true")
    in_a_year = int(time.time() + 365 * 24 * 3600) * 1000
    logins = {
        "claude": {
            "claudeAiOauth": {"accessToken": key, "expiresAt": in_a_year, "scopes": ["user:inference"]}
        },
        "codex": {"OPENAI_API_KEY": key},
        "opencode": {"mock": {"type": "api", "key": key}},
    }
    path = home / LOGIN_FILES[name]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(logins[name]))


def _replace(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def _claude(sandbox, url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "DISABLE_AUTOUPDATER": "1",
    }


def _codex(sandbox, url):
    (sandbox.folder("home/.codex") / "config.toml").write_text(CODEX_CONFIG.format(url=url))
    return {"MOCK_KEY": "dummy"}


def _opencode(sandbox, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"priced": {"cost": {"input": INPUT_PRICE, "output": OUTPUT_PRICE}}, "unpriced": {}},
    }
    # In the user's file, which leaves OPENCODE_CONFIG_CONTENT free for cco and for tests.
    config = {"enabled_providers": ["mock"], "provider": {"mock": provider}}
    (sandbox.folder("home/.config/opencode") / "opencode.json").write_text(json.dumps(config))
    return {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
    }


def _copilot(sandbox, url):
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }
