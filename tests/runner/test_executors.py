"""Executors: stand-ins that print what the real CLIs print, configured ones, and any command."""

import json
import shlex
import signal

import psutil
import pytest
from support.guarded import EDIT, Run, config, contract, launch, run, run_with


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


def install(sandbox, name, events, script=EDIT, status=0):
    lines = shlex.join(json.dumps(event) for event in events)
    body = f"echo \"$*\" > ../argv; cat > ../prompt; {script}; printf '%s\\n' {lines}; exit {status}"
    folder = sandbox.script(f"bin/{name}", body).parent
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


def test_a_file_in_a_dropped_folder_counts(project, sandbox):
    install(sandbox, "codex", WORKED["codex"], "mkdir .codex; touch .codex/config.toml")
    assert list(run_with(project.start(), "--executor", "codex").rolled_back().violations) == [
        ".codex/config.toml"
    ]


def test_after_exit_0_only_the_checks_decide(project, sandbox):
    install(sandbox, "claude", [FAILED["claude"], [], "noise"])
    assert run_with(project.start()).kept().routing["attempts"][0]["executor"] == "claude"  # the default


def test_configured_executors(project, sandbox):
    spaced = sandbox.script("my tools/agent", "true")
    executors = {
        "list": {"command": ["sh", "-c", 'echo "$0" > src/model', "<{model}>"]},
        "text": {"command": "sh -c 'exit 0'"},
        "spaced": {"command": [str(spaced)]},
        "broken": {"command": "sh -c 'exit"},
    }
    project.start(config(runner={"executors": executors}))
    assert "spaced" in run_with(project, "--executor", "other").blocked("executor_missing").message
    assert "quote" in run_with(project, "--executor", "broken").blocked("executor_missing").message
    run_with(project, "--executor", "text").kept()
    run_with(project, "--executor", "spaced").kept()
    run_with(project, "--executor", "list", "--model", "a b;$c").kept()
    assert project.read("src/model") == "<a b;$c>\n"


def test_a_command_runs_as_typed_at_the_top_with_the_prompt_on_stdin(project, sandbox):
    sandbox.script("agent", 'cat > ../prompt; echo "$*" > src/argv')
    path = contract(project.start(), forbidden_files=["src/keys.py"])
    argv = ("run", path, "--json", "--", "../../agent", "{model}", "--json", "--")
    Run(project.cco(*argv, cwd=project.path / "docs")).kept()
    assert project.read("src/argv") == "{model} --json --\n"
    prompt = (sandbox.root / "prompt").read_text()
    for words in (
        "Fill the cart.",
        "- src/\n",
        "src/keys.py",
        "not commit",
        "switch branches",
        "config or hooks",
    ):
        assert words in prompt


def test_a_failure_or_a_signal_is_put_in_words(project):
    failed = run(project.start(), f"{EDIT}; echo 'no licence' >&2; exit 7").rolled_back("executor_failed")
    assert "status 7: no licence" in failed.message
    assert "signal 9" in run(project, "kill -9 $$").rolled_back("executor_failed").message


@pytest.mark.parametrize("times_out", [False, True])
def test_no_descendant_survives(project, sandbox, times_out):
    project.start(config(runner={"timeout_seconds": 2 if times_out else 100}))
    child = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(100)"
    script = (
        f"(env -i $(command -v python3) -c '{child}' > ../pid &); until [ -s ../pid ]; do sleep 0.02; done"
    )
    if times_out:
        run(project, f"trap '' TERM; {script}; sleep 100").rolled_back("executor_timeout")
    else:
        run(project, script).kept()
    assert not psutil.pid_exists(int((sandbox.root / "pid").read_text()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_rolls_back(project, number):
    process = launch(project.start(), EDIT)
    process.send_signal(number)
    outcome = json.loads(process.communicate()[0])
    assert (process.returncode, outcome["state"], outcome["diagnostic"]) == (1, "rolled_back", "interrupted")
    assert project.read("src/cart.py") == "ITEMS = []\n"


def test_under_nohup_a_hang_up_changes_nothing(project, sandbox):
    process = launch(project.start(), EDIT, "nohup")
    process.send_signal(signal.SIGHUP)
    (sandbox.root / "go").touch()
    assert json.loads(process.communicate()[0])["state"] == "ready"
