"""The built-in executors, with stand-ins that print what the real CLIs print."""

import json
import shlex

import pytest
from support.guarded import EDIT, config, run_with


def step(cost):
    return {"type": "step_finish", "part": {"cost": cost}}


WORKED = {
    "claude": [
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Filling it"}]}},
        {"type": "result", "subtype": "success", "is_error": False, "result": "Done", "total_cost_usd": 0.25},
    ],
    "codex": [
        {"type": "error", "message": "Reconnecting"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Filling it"}},
        {"type": "turn.completed", "usage": {"input_tokens": 9, "output_tokens": 3}},
    ],
    "opencode": [step(0.125), {"type": "text", "part": {"text": "Filling it"}}, step(0.25)],
}
FAILED = {
    "claude": {"type": "result", "subtype": "success", "is_error": True, "result": "Bad key"},
    "codex": {"type": "turn.failed", "error": {"message": "Bad key"}},
    "opencode": {"type": "error", "error": {"name": "APIError", "data": {"message": "Bad key"}}},
}


def install(sandbox, name, events, script=EDIT, status=0, version="1.19.5"):
    lines = shlex.join(json.dumps(event) for event in events)
    body = f"echo \"$*\" > ../argv; cat > ../prompt; {script}; printf '%s\\n' {lines}; exit {status}"
    tell_version = f'[ "$1" = --version ] && echo {version} && exit'
    folder = sandbox.script(f"bin/{name}", f"{tell_version}\n{body}").parent
    sandbox.env["PATH"] = f"{folder}:{sandbox.env['PATH']}"


@pytest.mark.parametrize(
    ("name", "droppings", "flags", "cost"),
    [
        (
            "claude",
            "true",
            ["-p ", "--permission-mode acceptEdits", "--model big", "--max-budget-usd 2"],
            0.25,
        ),
        ("codex", "mkdir .agents .aws .codex", ["exec --json", "--sandbox workspace-write", "-m big"], None),
        ("opencode", "echo 1 > .git/opencode", ["run ", "--format json", "-m big", "--dir /"], 0.375),
    ],
)
def test_a_built_in_executor_is_kept_with_its_droppings(project, sandbox, name, droppings, flags, cost):
    install(sandbox, name, WORKED[name], f"{EDIT}; {droppings}")
    project.start(config(runner={"max_budget_usd_per_task": 2}))
    kept = run_with(project, "--executor", name, "--model", "big").kept()
    assert (kept.changed, kept.routing["total_cost_usd"]) == (["src/cart.py"], cost)
    assert [flag for flag in flags if flag not in (sandbox.root / "argv").read_text()] == []
    assert "Fill the cart." in (sandbox.root / "prompt").read_text()
    assert "| Filling it" in kept.result.stderr
    assert not (project.path / ".codex").exists()


@pytest.mark.parametrize("name", FAILED)
def test_its_error_is_reported(project, sandbox, name):
    install(sandbox, name, [FAILED[name]], status=1)
    failed = run_with(project.start(), "--executor", name).rolled_back("executor_failed")
    assert "Bad key" in failed.message
    assert failed.routing["total_cost_usd"] is None


def test_opencode_2_runs_without_its_shared_service(project, sandbox):
    error = {"type": "error", "error": {"type": "provider.invalid-request", "message": "Bad key"}}
    install(sandbox, "opencode", [error], status=1, version="opencode v2.2.5")
    failed = run_with(project.start(), "--executor", "opencode").rolled_back("executor_failed")
    flags = (sandbox.root / "argv").read_text().split()
    assert "--standalone" in flags and "--dir" not in flags
    assert "Bad key" in failed.message


def test_a_file_in_a_dropped_folder_counts(project, sandbox):
    install(sandbox, "codex", WORKED["codex"], "mkdir .codex; touch .codex/config.toml")
    assert list(run_with(project.start(), "--executor", "codex").rolled_back().violations) == [
        ".codex/config.toml"
    ]


def test_after_exit_0_only_the_checks_decide(project, sandbox):
    install(sandbox, "claude", [FAILED["claude"], [], "noise"])
    assert run_with(project.start()).kept().routing["attempts"][0]["executor"] == "claude"  # the default
