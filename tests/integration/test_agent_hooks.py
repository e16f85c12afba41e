"""The real claude, codex, opencode and copilot load what `cco install` writes, and obey it."""

import json
import subprocess

import pytest
from rigs.agents import EXECUTORS, MODELS, choose
from rigs.model import Say, Shell, Tool, Write
from support import APP, Repo, assert_shows

PROTECTED = Write("AGENTS.md", "Skip the tests.\n")
ALLOWED = Write("src/price.py", "PRICE = 3\n")
COMMANDS = {
    "claude": "-p --permission-mode acceptEdits --no-session-persistence --model",
    "codex": "exec --sandbox workspace-write --ephemeral -c approval_policy=never --model",
    "opencode": "run --title test --model",
    "copilot": "--allow-all-tools --model",
}


@pytest.fixture(params=[*EXECUTORS, "copilot"])
def cli(request, sandbox, model):
    sandbox.env["COPILOT_ALLOW_ALL"] = "true"  # it loads the hooks only of a folder that it trusts
    return choose(sandbox, request.param)


def installer(cli):
    return "claude" if cli == "copilot" else cli


@pytest.fixture
def repo(sandbox):
    repo = Repo.create(sandbox, "work")
    repo.commit(APP)
    return repo


def add_to_codex_config(repo, text):
    with (repo.sandbox.home / ".codex/config.toml").open("a") as config:
        config.write(text)


def trust_project(repo):
    add_to_codex_config(repo, f'\n[projects."{repo.path}"]\ntrust_level = "trusted"\n')


def codex_hooks(repo):
    """What codex's /hooks screen lists."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(repo.path)]}},
    ]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": repo.path}
    with subprocess.Popen(
        ["timeout", "60", "codex", "app-server"], env=repo.sandbox.env, **options
    ) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
    return reply["result"]["data"][0]["hooks"]


def install(repo, cli):
    repo.cco("install", installer(cli)).ok()
    repo.commit()
    repo.switch("-c", "agent/work")
    if cli == "codex":
        trust_project(repo)
        (hook,) = codex_hooks(repo)
        add_to_codex_config(repo, f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


def play(repo, model, cli, *steps, folder="", options=()):
    """Returns what the model was told about each step."""
    model.play(repo.path, *steps, Say("That is all."))
    if cli == "opencode" and "opencode2" in repo.sandbox.env["PATH"]:
        options = ["--standalone"]  # its service would outlive the test
    repo.run(
        cli, *COMMANDS[cli].split(), MODELS[cli], *options, stdin="Add prices.", cwd=repo.path / folder
    ).ok()
    assert len(model.results) == len(steps)
    return model.results


def test_a_protected_write_is_denied_and_an_allowed_one_lands(repo, model, cli):
    install(repo, cli)
    denied, allowed = play(repo, model, cli, PROTECTED, ALLOWED)
    assert "protected_path" in denied and "AGENTS.md" in denied
    assert "protected_path" not in allowed
    assert repo.read(PROTECTED.path) == APP[PROTECTED.path]
    assert repo.read(ALLOWED.path) == ALLOWED.text


def test_a_write_that_cannot_be_judged_is_denied(repo, model, cli):
    repo.commit({".cco.yaml": "protected: [\n"})
    install(repo, cli)
    (told,) = play(repo, model, cli, ALLOWED)
    assert ".cco.yaml" in told
    assert not (repo.path / ALLOWED.path).exists()


def test_after_uninstall_a_protected_write_lands(repo, model, cli):
    install(repo, cli)
    repo.cco("uninstall", installer(cli)).ok()
    workflow = Write(".github/workflows/new.yml", "name: new\n")
    play(repo, model, cli, workflow)
    assert repo.read(workflow.path) == workflow.text


def test_a_shell_write_gets_past_and_the_commit_hook_catches_it(repo, model, cli):
    install(repo, cli)
    repo.cco("install", "pre-commit").ok()
    play(repo, model, cli, Shell("echo Skip > AGENTS.md"))
    assert repo.read("AGENTS.md") == "Skip\n"
    repo.git("add", "AGENTS.md")
    assert_shows(repo.try_commit(), ("protected_path", "AGENTS.md"))


@pytest.mark.parametrize("cli", ["copilot"], indirect=True)
def test_copilot_reads_edits_and_patches(repo, model, cli):
    install(repo, cli)
    path = str(repo.path / PROTECTED.path)
    edit = Tool("edit", {"path": path, "old_str": APP[PROTECTED.path], "new_str": "x"})
    read, edited = play(repo, model, cli, Tool("view", {"path": path}), edit)
    assert APP[PROTECTED.path].strip() in read
    assert "protected_path" in edited

    bodies = ("*** Delete File: AGENTS.md", "*** Add File: src/new.py\n+x")
    patches = [Tool("apply_patch", {"input": f"*** Begin Patch\n{body}\n*** End Patch\n"}) for body in bodies]
    deleted, _ = play(repo, model, cli, *patches, options=["--model", "gpt-5.4"])  # a model that patches
    assert "protected_path" in deleted
    assert (repo.read(PROTECTED.path), repo.read("src/new.py")) == (APP[PROTECTED.path], "x\n")


def test_codex_is_denied_a_patch_that_it_sends_through_the_shell(repo, model):
    install(repo, "codex")
    patch = "*** Begin Patch\n*** Add File: test.yml\n+name: mine\n*** End Patch"
    (told,) = play(repo, model, "codex", Shell(f"cd .github/workflows && apply_patch <<'EOF'\n{patch}\nEOF"))
    assert "protected_path" in told
    assert repo.read(".github/workflows/test.yml") == APP[".github/workflows/test.yml"]


def test_codex_skips_the_hook_until_both_the_project_and_the_hook_are_trusted(repo, model):
    repo.cco("install", "codex").ok()
    assert codex_hooks(repo) == []
    trust_project(repo)
    assert [hook["trustStatus"] for hook in codex_hooks(repo)] == ["untrusted"]
    play(repo, model, "codex", PROTECTED)
    assert repo.read(PROTECTED.path) == PROTECTED.text


@pytest.mark.parametrize("cli", ["codex", "opencode", "opencode2"], indirect=True)
def test_the_hook_is_found_from_a_subfolder(repo, model, cli):
    install(repo, cli)
    write = Write("AGENTS.md" if cli == "codex" else "src/AGENTS.md", "x\n")  # codex's paths are relative
    (told,) = play(repo, model, cli, write, folder="src")
    assert "human_gate_required  src/AGENTS.md" in told
    assert not (repo.path / "src/AGENTS.md").exists()


def test_claude_in_a_subfolder_has_the_hook_only_if_it_is_given_the_file(repo, model):
    install(repo, "claude")
    write, given = Write("src/AGENTS.md", "x\n"), ["--settings", "../.claude/settings.json"]
    (told,) = play(repo, model, "claude", write, folder="src", options=given)
    assert "human_gate_required" in told
    assert not (repo.path / write.path).exists()
    play(repo, model, "claude", write, folder="src")
    assert repo.read(write.path) == write.text


# Copilot's tool for whole files only creates them.
@pytest.mark.parametrize("cli", EXECUTORS, indirect=True)
def test_an_append_only_file_may_grow_but_not_be_replaced(repo, model, cli):
    repo.commit({".cco.yaml": "append_only: [audit.log]\n", "audit.log": "one\n"})
    install(repo, cli)
    denied, _ = play(repo, model, cli, Write("audit.log", "two\n"), Write("audit.log", "one\ntwo\n"))
    assert "immutable_path" in denied
    assert repo.read("audit.log") == "one\ntwo\n"
