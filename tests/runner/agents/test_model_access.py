"""Which keys and folders each agent gets in the sandbox."""

import pytest

from cco_action.execution.sandbox.variables import passed_variables
from cco_action.runner.agents.model_access import model_access

KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "MY_KEY", "AWS_SECRET_ACCESS_KEY", "GH_TOKEN")
ANTHROPIC, OPENAI, MINE, AWS, _ = KEYS
CODEX = {".codex/config.toml": '[model_providers.mine]\nenv_key = "MY_KEY"\n'}
BEDROCK = {".claude/settings.json": '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}'}
OPENCODE = {
    "work/opencode.jsonc": """{ // the server's token is not for the model
        "provider": {"mine": {"options": {"apiKey": "{env:MY_KEY}"}}},
        "mcp": {"hub": {"headers": {"Authorization": "{env:GH_TOKEN}"}}},
    }"""
}


@pytest.mark.parametrize(
    ("command", "files", "keys", "login"),
    [
        ("./my-agent", BEDROCK, [ANTHROPIC, OPENAI], None),
        ("/opt/bin/claude -p", CODEX, [ANTHROPIC], ".claude/.credentials.json"),
        ("claude", BEDROCK, [ANTHROPIC, AWS], ".claude/.credentials.json"),
        ("claude", {".claude/settings.json": "half typed"}, [ANTHROPIC], ".claude/.credentials.json"),
        ("codex", CODEX | BEDROCK, [OPENAI, MINE], ".codex/auth.json"),
        (
            "codex",
            {".codex/config.toml": 'model_provider = "amazon-bedrock"'},
            [OPENAI, AWS],
            ".codex/auth.json",
        ),
        ("opencode", OPENCODE, [ANTHROPIC, OPENAI, MINE], ".local/share/opencode/auth.json"),
        ("opencode amazon-bedrock/m", {}, [ANTHROPIC, OPENAI, AWS], ".local/share/opencode/auth.json"),
    ],
)
def test_an_agent_gets_only_what_reaches_its_model(tmp_path, command, files, keys, login):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    variables = dict.fromkeys(KEYS, "x")
    access = model_access(command.split(), tmp_path / "work", {**variables, "HOME": str(tmp_path)})
    assert list(passed_variables(variables, access.variables, access.network)) == keys
    assert access.login == (login and tmp_path / login)
    assert (tmp_path / ".aws" in access.borrowed) == (AWS in keys)
