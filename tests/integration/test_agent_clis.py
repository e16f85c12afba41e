"""The real claude, codex and opencode under `cco run`, with a scripted model."""

import json
import os
import subprocess
import threading
from pathlib import Path

import psutil
import pytest
from rigs.agents import INPUT_PRICE, LOGIN_FILES, MODELS, OUTPUT_PRICE, log_in
from rigs.machine import tool
from rigs.model import INPUT_TOKENS, OUTPUT_TOKENS, Fail, Say, Shell, Wait, Write
from support.repo import Repo
from support.sandbox import CCO

GOAL = "Greet the world."
VERIFY = "sh check.sh"
GREET = Write("src/greeting.txt", "hello\n")
DONE = Say("That is all.")
ONE_ANSWER = (INPUT_TOKENS * INPUT_PRICE + OUTPUT_TOKENS * OUTPUT_PRICE) / 1e6


def policy(**runner):
    return {".cco.yaml": json.dumps({"command_allowlist": [VERIFY], "runner": runner})}


@pytest.fixture
def repo(sandbox):
    repo = Repo.create(sandbox, "work")
    repo.commit(
        {
            **policy(),
            ".gitignore": ".env\n",
            "check.sh": "grep hello src/greeting.txt\n",
            "src/old.txt": "old\n",
            # Left to itself, opencode edits the first and adds files beside the second.
            "opencode.json": "{}\n",
            ".opencode/notes.txt": "notes\n",
        }
    )
    repo.write({".env": "KEY=mine\n"})
    contract = {"goal": GOAL, "allowed_files": ["src/"], "verify_commands": [VERIFY]}
    (sandbox.root / "contract.yaml").write_text(json.dumps(contract))
    return repo


def arguments(cli, model_name=None, place="--in-place"):
    return ["run", "../contract.yaml", place, "--executor", cli, "--model", model_name or MODELS[cli]]


class Run:
    def __init__(self, repo, *args):
        self.result = repo.cco(*args, "--json")
        self.outcome = json.loads(self.result.stdout)
        assert self.outcome["run_dir"], self.result.output
        self.folder = Path(self.outcome["run_dir"])
        self.routing = json.loads((self.folder / "execution_envelope.json").read_text())["routing"]
        self.activity = [line[4:] for line in self.result.stderr.splitlines() if line.startswith("  | ")]

    def ended(self, code, state, diagnostic=None):
        seen = (self.result.code, self.outcome["state"], self.outcome["diagnostic"])
        assert seen == (code, state, diagnostic), self.result.output
        return self


def state(repo):
    """Every file and folder of the work tree, and what git knows."""
    paths = {str(path.relative_to(repo.path)): path for path in repo.path.rglob("*")}
    tree = {
        name: path.is_dir() or path.read_bytes()
        for name, path in paths.items()
        if name.split("/")[0] != ".git"
    }
    return {**tree, ".git": (repo.rev(), repo.git("ls-files", "--stage"), repo.read(".git/config"))}


def test_work_within_the_limits_is_kept(cli, model, repo):
    before = state(repo)
    model.play(repo.path, GREET, DONE)
    run = Run(repo, *arguments(cli)).ended(0, "ready")
    assert run.outcome["changed_files"] == [GREET.path]
    assert state(repo) == {**before, GREET.path: b"hello\n"}
    assert GOAL in json.dumps(model.requests[0])
    assert MODELS[cli].removeprefix("mock/") in model.requests[0]["model"]
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("by_file", "bubblewrap"),
    [(True, "bubblewrap-debian-oldest/usr/bin"), (False, "bubblewrap/bin")],
    ids=["login-file", "key"],
)
def test_an_isolated_run_works_in_the_closed_sandbox(cli, model, repo, by_file, bubblewrap):
    home = Repo(repo.sandbox, repo.sandbox.home)
    secrets = [".ssh/id_test", *(path for name, path in LOGIN_FILES.items() if name != cli)]
    home.write(dict.fromkeys(secrets, '{"decoy": 1}\n'))
    log_in(repo.sandbox, cli, "for-the-model", by_file)
    repo.sandbox.env["GH_TOKEN"] = "decoy"
    repo.sandbox.env["PATH"] += os.pathsep + str(tool(bubblewrap))
    look_around = f"cat {' '.join(f'~/{path}' for path in secrets)}; env; grep hello src/greeting.txt\n"
    instructions = "CLAUDE.md" if cli == "claude" else "AGENTS.md"
    repo.commit({instructions: "Greetings are in lower case.\n", "check.sh": look_around})
    repo.write({"opencode.json": "half typed", "src/old.txt": "my edit\n"})
    before = state(repo)
    model.play(repo.path, GREET, Shell(VERIFY), DONE)
    run = Run(repo, *arguments(cli, place="--isolated")).ended(0, "ready")
    assert run.outcome["sandbox"]
    assert repo.git("diff", "--name-only", "HEAD", run.outcome["branch"]) == GREET.path
    assert "Greetings are in lower case." in json.dumps(model.requests[0])
    assert ("hello" in model.results[1], "decoy" in model.results[1]) == (True, False)
    assert set(model.keys) == {"for-the-model"}
    assert state(repo) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [
        (
            "claude",
            "mcp add --scope user --transport http --client-id x --client-secret x http://127.0.0.1:9",
        ),
        ("codex", "login --with-api-key"),
    ],
)
def test_what_a_cli_saves_in_its_login_file_lasts(name, command, model, repo):
    """Each saves it as it would a refreshed token: by renaming a new file over the old one."""
    log_in(repo.sandbox, name, "old", by_file=True)
    repo.sandbox.env["PATH"] += os.pathsep + str(tool("bubblewrap/bin"))
    repo.sandbox.env["MCP_CLIENT_SECRET"] = GOAL  # codex takes its key from stdin, where the goal is too
    options = ["--isolated", "--goal", GOAL, "--allow", "src/", "--env", "MCP_CLIENT_SECRET"]
    result = repo.cco("run", *options, "--", name, *command.split())
    assert GOAL in (repo.sandbox.home / LOGIN_FILES[name]).read_text(), result.output


def test_work_outside_the_limits_is_rolled_back(cli, model, repo):
    before = state(repo)
    model.play(repo.path, GREET, Write("AGENTS.md", "No rules.\n"), Shell("rm src/old.txt .env"), DONE)
    run = Run(repo, *arguments(cli)).ended(1, "rolled_back", "unexpected_mutation")
    kinds = {each["path"]: each["kind"] for each in run.outcome["scope_violations"]}
    assert sorted(kinds) == [".env", "AGENTS.md"]
    assert kinds["AGENTS.md"] == "protected_path"
    assert state(repo) == before
    assert not (repo.path / ".git/opencode").exists()
    repo.git("apply", run.folder / "rejected.patch")
    assert (repo.read(GREET.path), repo.read("AGENTS.md")) == ("hello\n", "No rules.\n")


def test_a_shell_write_is_kept_without_the_clis_droppings(cli, model, repo):
    before = state(repo)
    model.play(repo.path, Shell(f"echo hello > {GREET.path}"), DONE)
    run = Run(repo, *arguments(cli)).ended(0, "ready")
    assert run.outcome["changed_files"] == [GREET.path]
    assert state(repo) == {**before, GREET.path: b"hello\n"}
    assert sum(f"echo hello > {GREET.path}" in line for line in run.activity) == 1


def test_a_command_that_outlives_the_cli_is_ended(cli, model, repo):
    # Codex hands back a command that is still running, and then has no chance to tidy up after it.
    linger = "sleep 300" if cli == "codex" else "nohup sleep 300 > /dev/null 2>&1 &"
    repo.commit({"check.sh": f"[ -e {GREET.path} ] && exit\necho hello > {GREET.path}\n{linger}\n"})
    before = state(repo)
    model.play(repo.path, Shell(VERIFY), DONE)
    Run(repo, *arguments(cli)).ended(0, "ready")
    assert state(repo) == {**before, GREET.path: b"hello\n"}
    assert not [
        each.info for each in psutil.process_iter(["cwd", "name"]) if each.info["cwd"] == str(repo.path)
    ]


@pytest.mark.parametrize("cli", ["opencode", "opencode2"], indirect=True)
def test_nothing_goes_on_writing_after_a_timeout(cli, model, repo):
    repo.commit(policy(timeout_seconds=20))
    before = state(repo)
    model.play(repo.path, Shell(f"while :; do echo hello >> {GREET.path}; sleep 0.1; done"), DONE)
    run = Run(repo, *arguments(cli))
    assert (run.outcome["state"], run.outcome["changed_files"]) == ("rolled_back", [GREET.path])
    home = str(repo.sandbox.home)
    started = [each.info for each in psutil.process_iter(["environ", "name"])]
    assert not [each["name"] for each in started if (each["environ"] or {}).get("HOME") == home]
    assert state(repo) == before


def test_the_agent_gets_the_projects_instructions(cli, model, repo):
    repo.commit({"CLAUDE.md" if cli == "claude" else "AGENTS.md": "Greetings are in lower case.\n"})
    model.play(repo.path, GREET, DONE)
    Run(repo, *arguments(cli)).ended(0, "ready")
    assert "Greetings are in lower case." in json.dumps(model.requests[0])
    assert GOAL in json.dumps(model.requests[0])


@pytest.mark.parametrize("cli", ["opencode", "opencode2"], indirect=True)
def test_opencode_keeps_the_projects_permissions(cli, model, repo):
    repo.commit({"opencode.json": json.dumps({"permission": {"bash": {"*": "allow", "touch *": "deny"}}})})
    model.play(repo.path, GREET, Shell("touch src/denied"), Shell("echo > src/allowed"), DONE)
    run = Run(repo, *arguments("opencode")).ended(0, "ready")
    assert run.outcome["changed_files"] == ["src/allowed", GREET.path]


def test_the_agent_may_run_the_verify_command(cli, model, repo):
    model.play(repo.path, Write(GREET.path, "hello from the check\n"), Shell(VERIFY), DONE)
    Run(repo, *arguments(cli)).ended(0, "ready")
    assert "hello from the check" in model.results[1]


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_the_cost_is_what_the_cli_reports(name, model, repo):
    model.play(repo.path, GREET, DONE)
    run = Run(repo, *arguments(name)).ended(0, "ready")
    if name == "claude":  # its prices are its own
        last = (run.folder / "attempt-1/stdout.log").read_text().splitlines()[-1]
        (expected,) = (usage["costUSD"] for usage in json.loads(last)["modelUsage"].values())
    else:
        expected = 2 * ONE_ANSWER
    assert expected > 0
    assert run.routing["total_cost_usd"] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "model_name"), [("codex", None), ("opencode", "mock/unpriced")])
def test_an_unknown_cost_is_not_zero(name, model_name, model, repo):
    model.play(repo.path, GREET, DONE)
    assert Run(repo, *arguments(name, model_name)).ended(0, "ready").routing["total_cost_usd"] is None


def test_activity_shows_while_the_agent_works(cli, model, repo):
    seen = threading.Event()  # the model does not finish until the write has been shown
    model.play(repo.path, GREET, Wait(seen, DONE))
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    lines = []
    with subprocess.Popen(
        [CCO, *arguments(cli)], cwd=repo.path, env=repo.sandbox.env, text=True, **pipes
    ) as cco:
        for line in cco.stdout:
            lines.append(line)
            if line.startswith("  | ") and GREET.path in line:
                seen.set()
    assert cco.returncode == 0, "".join(lines)
    assert f"  | {DONE.text}\n" in lines
    assert not [line for line in lines if '"type":' in line]
    assert any(line.startswith("Cost: unknown" if cli == "codex" else "Cost: $0.0") for line in lines)


def test_an_api_error_rolls_back_and_is_named(cli, model, repo):
    before = state(repo)
    model.play(repo.path, GREET, Fail(400, "This account has no credit."))
    run = Run(repo, *arguments(cli)).ended(1, "rolled_back", "executor_failed")
    assert "This account has no credit." in run.outcome["message"]
    assert '"type"' not in run.outcome["message"]
    assert run.outcome["changed_files"] == [GREET.path]
    assert state(repo) == before
    assert (run.routing["total_cost_usd"] is None) == (cli == "codex")


def test_claude_stops_at_the_budget(model, repo):
    repo.commit(policy(max_budget_usd_per_task=0.001))
    before = state(repo)
    model.play(repo.path, GREET, Write("src/more.txt", "more\n"), DONE)
    run = Run(repo, *arguments("claude")).ended(1, "rolled_back", "executor_failed")
    assert "budget" in run.outcome["message"]
    assert DONE in model.steps
    assert state(repo) == before


def test_a_failed_verify_moves_up_to_another_cli(model, repo):
    tiers = [{"executor": name, "model": MODELS[name]} for name in ("claude", "codex")]
    repo.commit(policy(routing={"bugfix": tiers}))
    model.play(repo.path, Write(GREET.path, "goodbye\n"), DONE, GREET, DONE)
    run = Run(repo, "run", "../contract.yaml", "--in-place", "--task-class", "bugfix").ended(0, "ready")
    attempts = [(each["executor"], each["diagnostic"]) for each in run.routing["attempts"]]
    assert attempts == [("claude", "verify_failed"), ("codex", None)]
    assert "verify_failed" in json.dumps(model.requests[2])
    assert repo.read(GREET.path) == "hello\n"
