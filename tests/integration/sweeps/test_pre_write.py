"""cco hook pre-write, and the settings that make an agent call it."""

import json
import shutil

import pytest
from support import CCO, ROUTED, Link, Repo, assert_shows

PROTECTED = ("protected_path", "AGENTS.md")
POLICY = {
    ".cco.yaml": "protected: [secrets/]\nwrite_once: [migrations/]\nappend_only: [audit.log]\n",
    "audit.log": "one\r\ntwo\r\n",
    "migrations/1.sql": "create\n",
}
SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
PLUGIN = ".opencode/plugins/cco.js"


def event(repo, tool, /, cwd="", **given):
    return json.dumps({"cwd": str(repo.path / cwd), "tool_name": tool, "tool_input": given})


def ask(repo, tool, /, **given):
    return repo.sandbox.cco("hook", "pre-write", stdin=event(repo, tool, **given))


def write(repo, path, **more):
    return ask(repo, "Write", file_path=str(path), content="x\n", **more)


def patch_text(body):
    return f"*** Begin Patch\n{body}\n*** End Patch\n"


def patch(repo, body):
    return ask(repo, "apply_patch", command=patch_text(body))


def denied(result, *findings):
    assert (result.code, result.stdout) == (2, ""), result.output
    assert_shows(result, *findings)


def allowed(result):
    assert (result.code, result.output) == (0, "")


@pytest.fixture
def repo(project):
    return project.start(POLICY)


def test_each_tools_form_is_read(repo):
    for tool, key in (("Write", "file_path"), ("NotebookEdit", "notebook_path"), ("edit", "filePath")):
        denied(ask(repo, tool, **{key: str(repo.path / "AGENTS.md")}), PROTECTED)
    denied(ask(repo, "apply_patch", patchText=patch_text("*** Delete File: AGENTS.md")), PROTECTED)
    allowed(write(repo, "src/new.py"))
    allowed(ask(repo, "Read", file_path="AGENTS.md"))
    allowed(ask(repo, "Bash", command="echo x > AGENTS.md"))
    assert repo.git("status", "--porcelain") == ""


def test_the_default_branchs_policy_applies_on_any_branch(repo):
    repo.switch("-c", "feature")
    repo.commit({".cco.yaml": "version: 1\n"})
    denied(write(repo, "secrets/key"), ("protected_path", "secrets/key"))


def test_every_path_of_a_patch_counts(repo):
    denied(patch(repo, "*** Add File: src/a.py\n+a\n*** Update File: AGENTS.md\n@@\n+x"), PROTECTED)
    denied(patch(repo, "*** Update File: AGENTS.md\n*** Move to: src/b.md"), PROTECTED)
    denied(patch(repo, "*** Update File: README.md\n*** Move to: secrets/a"), ("protected_path", "secrets/a"))
    allowed(patch(repo, "*** Add File: docs/patches.md\n+*** Delete File: AGENTS.md"))


def test_a_patch_in_a_shell_command_starts_from_its_cd(repo):
    def shell(folder, name):
        body = patch_text(f"*** Add File: {name}\n+x")
        return ask(repo, "Bash", command=f"cd {folder} && apply_patch <<'EOF'\n{body}EOF")

    denied(shell("'.context'", "a.md"), ("protected_path", ".context/a.md"))
    allowed(shell("docs", "audit.log"))


def test_an_untracked_file_may_not_be_deleted_where_it_may_not_be_written(repo):
    repo.write({"secrets/key": "mine\n", "src/scratch.py": "\n"})
    denied(patch(repo, "*** Delete File: secrets/key"), ("protected_path", "secrets/key"))
    allowed(patch(repo, "*** Delete File: src/scratch.py"))


@pytest.mark.parametrize(
    ("tool", "keeps", "drops"),
    [
        ("Write", {"content": "one\ntwo\nthree\n"}, {"content": "two\n"}),
        ("edit", {"oldString": "two", "newString": "two\n3"}, {"oldString": "  two", "newString": "2"}),
    ],
)
def test_an_append_only_file_may_only_grow(repo, tool, keeps, drops):
    allowed(ask(repo, tool, file_path="audit.log", **keeps))
    denied(ask(repo, tool, file_path="audit.log", **drops), ("immutable_path", "audit.log"))


def test_a_patch_may_only_add_lines_to_an_append_only_file(repo):
    allowed(patch(repo, "*** Update File: audit.log\n@@\n one\n+between\n two\n@@\n+three\n*** End of File"))
    for body in ("*** Update File: audit.log\n@@\n one\n-two", "*** Add File: audit.log\n+three"):
        denied(patch(repo, body), ("immutable_path", "audit.log"))


def test_write_once(repo):
    denied(write(repo, "migrations/1.sql"), ("immutable_path", "migrations/1.sql"))
    allowed(write(repo, "migrations/2.sql"))


def test_the_branchs_task_limits_the_write(project):
    repo = project.start(ROUTED, branch="agent/T1")
    denied(write(repo, "docs/guide.md"), ("route_output_denied", "docs/guide.md"))
    allowed(write(repo, "src/price.py"))


def test_a_gated_write_is_not_told_to_get_an_approval_that_cannot_be_given(repo):
    result = write(repo, "CLAUDE.md")
    denied(result, ("human_gate_required", "CLAUDE.md"))
    assert "approve" not in result.stderr and "git " not in result.stderr


@pytest.mark.parametrize("setting", ["mode: warn", "approvals_at: merge"])
def test_a_warning_lets_a_sound_patch_to_the_policy_through(project, setting):
    repo = project.start({".cco.yaml": f"{setting}\n"})
    result = patch(repo, f"*** Update File: .cco.yaml\n@@\n {setting}\n+protected: [secrets/]")
    assert_shows(result, ("human_gate_required", ".cco.yaml"), refused=False)


def test_a_path_is_judged_where_it_lands(repo):
    outside = repo.sandbox.folder("outside")
    repo.write({"src/notes.md": Link("../AGENTS.md"), "src/out": Link(str(outside))})
    (outside / "in").symlink_to(repo.path)
    denied(write(repo, "../AGENTS.md", cwd="src"), PROTECTED)
    denied(write(repo, "src/notes.md"), PROTECTED)
    denied(write(repo, outside / "in/AGENTS.md"), PROTECTED)
    denied(write(repo, "src/out/a"), ("protected_path", "../outside/a"))
    denied(write(repo, ".git/hooks/pre-commit"), ("protected_path", ".git/hooks/pre-commit"))
    allowed(write(repo, outside / "AGENTS.md"))


def test_the_agents_folder_need_not_be_in_the_repository(repo):
    denied(write(repo, repo.path / "AGENTS.md", cwd=repo.sandbox.home), PROTECTED)
    allowed(write(repo, repo.path / "src/a.py", cwd=repo.sandbox.home))


def adding(*paths):
    return "\n".join(f"*** Add File: {path}\n+x" for path in paths)


def test_another_repository_is_judged_only_if_it_uses_cco(repo):
    other = Repo.create(repo.sandbox, "other")
    other.commit({"a": "a\n"})
    allowed(write(repo, other.path / "AGENTS.md"))
    after_cd = event(other, "Write", file_path="AGENTS.md")
    allowed(repo.sandbox.cco("hook", "pre-write", stdin=after_cd, env={"CLAUDE_PROJECT_DIR": str(repo.path)}))
    assert not (other.path / ".git/cco").exists()
    other.commit({".cco.yaml": "version: 1\n"})
    (other.path / ".cco.yaml").unlink()
    denied(write(repo, other.path / "AGENTS.md"), PROTECTED)


def test_a_write_through_a_forge_is_judged_only_if_it_is_to_a_remote_of_this_clone(repo):
    repo.git("remote", "add", "upstream", "git@example.org:acme/app.git")
    file = {"path": "AGENTS.md", "content": "x\n"}
    allowed(ask(repo, "mcp__github__create_or_update_file", owner="acme", repo="docs", **file))
    denied(ask(repo, "mcp__github__push_files", cwd="src", owner="acme", repo="app", files=[file]), PROTECTED)
    allowed(ask(repo, "mcp__github__delete_file", owner="acme", repo="app", path="src/a.py"))
    by_number = ask(repo, "mcp__gitlab__create_or_update_file", project_id=42, **file)
    assert by_number.code == 2 and "name it as group/project" in by_number.stderr
    denied(ask(repo, "mcp__filesystem__write_file", **file), PROTECTED)
    denied(ask(repo, "Write", owner="acme", repo="docs", **file), PROTECTED)


def test_in_the_users_dotfiles_only_the_agents_settings_are_guarded(repo):
    home = repo.sandbox.home
    repo.git("init", "-q", home)
    allowed(patch(repo, adding(home / ".claude/plans/a.md", home / ".claude/projects/p/memory/MEMORY.md")))
    denied(write(repo, home / ".claude/settings.json"), ("human_gate_required", ".claude/settings.json"))


def test_scratch_files_pass_and_what_steers_the_agent_does_not(project):
    files = {
        ".cco.yaml": "protected: [.claude/plans/fixed/, tmp/key]\nhuman_gated: [.cursor/plans/big.md]\n",
        ".gitignore": "tmp/\n.env\n*.local.*\n",
        ".claude/plans/tracked.md": "a\n",
    }
    repo = project.start({**ROUTED, **files}, branch="agent/T1")
    repo.write({".claude/plans/link": Link("../settings.json")})
    scratch = [
        ".claude/plans/a.md",
        ".claude/agent-memory-local/x/MEMORY.md",
        ".opencode/plans/a.md",
        "tmp/a.py",
    ]
    allowed(patch(repo, adding(*scratch, "src/a.py")))

    guarded = [
        ".claude/settings.local.json", ".claude/skills/tmp/SKILL.md", ".claude/plans/CLAUDE.md", "tmp/AGENTS.md",
        ".claude/plans/tracked.md", ".claude/plans/fixed/a.md", ".cursor/plans/big.md", "tmp/key", ".env",
        "tmp/CLAUDE.local.md", "docs/scratch/not-ignored.md",
    ]  # fmt: skip
    call = event(repo, "apply_patch", command=patch_text(adding(*scratch, *guarded, ".claude/plans/link")))
    findings = json.loads(repo.sandbox.cco("hook", "pre-write", "--json", stdin=call).stdout)["findings"]
    assert {finding["path"] for finding in findings} == {*guarded, ".claude/settings.json"}


def test_a_nested_repository_is_no_way_out(repo):
    for name in ("secrets/inner", "src/inner"):
        Repo.create(repo.sandbox, f"clone/{name}")
    denied(write(repo, "secrets/inner/key"), ("protected_path", "secrets/inner/key"))
    allowed(write(repo, "src/inner/a.py"))


def test_a_submodule_goes_by_its_parents_policy(repo):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo.server.path, "lib")
    allowed(write(repo, "audit.log", cwd="lib"))
    denied(write(repo, "CLAUDE.md", cwd="lib"), ("human_gate_required", "lib/CLAUDE.md"))


def test_a_linked_work_tree_is_judged_from_its_own_root(repo):
    tree = ".claude/worktrees/one"
    repo.git("worktree", "add", "-q", tree)
    allowed(write(repo, f"{tree}/src/a.py"))
    denied(write(repo, "AGENTS.md", cwd=tree), PROTECTED)
    denied(write(repo, repo.path / ".git/config", cwd=tree), ("protected_path", ".git/config"))


def test_a_call_that_cannot_be_read_is_denied(sandbox):
    result = sandbox.cco("hook", "pre-write", stdin="[]")
    assert result.code == 2 and "cannot judge this tool call" in result.stderr


def test_a_broken_policy_denies(project):
    result = write(project.start({".cco.yaml": "protected: [\n"}), "src/a.py")
    assert result.code == 2 and ".cco.yaml" in result.stderr


@pytest.mark.parametrize("agent", SETTINGS)
def test_install_and_uninstall_keep_the_users_settings(repo, agent):
    file, theirs = SETTINGS[agent], {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
    original = json.dumps(
        {"model": "café", "hooks": {"PreToolUse": [theirs], "Stop": []}}, indent="\t", ensure_ascii=False
    )
    repo.write({file: original + "\n"})
    repo.cco("install", agent).ok()
    once = repo.read(file)
    repo.cco("install", agent).ok()
    assert repo.read(file) == once
    assert [group == theirs for group in json.loads(once)["hooks"]["PreToolUse"]] == [True, False]
    repo.cco("uninstall", agent).ok()
    assert repo.read(file) == original + "\n"


def test_the_installed_command_finds_cco_or_denies(repo):
    repo.cco("install", "claude").ok()
    command = json.loads(repo.read(SETTINGS["claude"]))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    only_git = repo.sandbox.folder("only-git")
    (only_git / "git").symlink_to(shutil.which("git"))

    def run(path, **env):
        return repo.run("/bin/sh", "-c", command, stdin=event(repo, "Write", file_path=path), env=env)

    denied(run("AGENTS.md", PATH=str(only_git)), PROTECTED)
    repo.git("config", "--unset", "cco.preWriteCommand")  # as in a teammate's clone
    allowed(run("src/a.py"))
    assert run("src/a.py", PATH=str(only_git)).code == 2


def test_settings_that_cannot_be_kept_are_left_alone(repo):
    text = "{,}"
    repo.write({SETTINGS["claude"]: text})
    result = repo.cco("install", "claude")
    assert result.code == 2 and SETTINGS["claude"] in result.stderr
    assert repo.read(SETTINGS["claude"]) == text


@pytest.mark.parametrize("agent", [*SETTINGS, "opencode"])
def test_uninstall_removes_a_file_that_holds_only_the_hook(repo, agent):
    assert "shell command" in repo.cco("install", agent).ok().stdout
    assert repo.git("status", "--porcelain", "-uall") == f"?? {SETTINGS.get(agent, PLUGIN)}"
    assert str(CCO.parent) not in repo.read(SETTINGS.get(agent, PLUGIN))
    repo.cco("uninstall", agent).ok()
    assert repo.git("status", "--porcelain") == ""
    assert "preWriteCommand" not in repo.read(".git/config")


def test_anothers_plugin_is_left_alone(repo):
    repo.write({PLUGIN: "// mine\n"})
    assert repo.cco("install", "opencode").code == 2
    repo.cco("uninstall", "opencode").ok()
    assert repo.read(PLUGIN) == "// mine\n"


def test_only_the_skip_that_this_write_adds_is_denied(project):
    path, skip = "tests/test_cart.py", "@pytest.mark.skip\n"
    tests = "def test_one():\n    assert one()\n\ndef test_two():\n    assert two()\n"
    project.start({".cco.yaml": "version: 2\n", path: tests}).write({path: skip + tests})

    def edit(old, new):
        return ask(project, "Edit", file_path=path, old_string=old, new_string=new)

    allowed(edit("assert two()", "assert two() == 2"))
    result = edit("def test_two", skip + "def test_two")
    assert (result.code, "test_two" in result.stderr, "test_one" in result.stderr) == (2, True, False)
