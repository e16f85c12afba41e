"""The scope check: what it refuses, what it lets be, and that it runs nothing of the agent's."""

import pytest
from support import Repo
from support.guarded import EDIT, config, files, run

IGNORE = {".gitignore": "*.log\n.env\n"}


def test_each_path_rule_applies_even_in_warn_mode(project):
    rules = config(mode="warn", write_once=["src/once/"], append_only=["src/NEWS"])
    project.start({**IGNORE, **rules, "src/once/1": "1\n", "src/NEWS": "1\n"}).write({".env": "A=1\n"})
    before = files(project)
    script = """echo x | tee AGENTS.md src/CLAUDE.md src/keys.py src/a.log .env src/once/1 src/NEWS 'a b' src/ok
        rm docs/guide.md; chmod +x README.md; ln -s /etc src/link; mkfifo src/pipe; git init -q src/inner"""
    found = run(project, script, allowed_files=["src/", "AGENTS.md"], forbidden_files=["src/keys.py"])
    assert found.rolled_back().violations == {
        "AGENTS.md": "protected_path",
        "src/inner/.git/": "protected_path",
        "src/CLAUDE.md": "human_gate_required",
        "src/keys.py": "forbidden_path",
        "src/a.log": "new_ignored_file",
        "src/once/1": "immutable_path",
        "src/NEWS": "immutable_path",
        "src/link": "unsafe_symlink",
        **dict.fromkeys([".env", "a b", "docs/guide.md", "README.md", "src/pipe"], "outside_allowed"),
    }
    assert files(project) == before


def test_their_neighbours_are_kept_unstaged(project):
    rules = config(write_once=["src/once/"], append_only=["src/NEWS"])
    project.start({**IGNORE, **rules, "src/once/1": "1\n", "src/NEWS": "1\n"}).write({".env": "A=1\n"})
    script = """echo x | tee CLAUDE.md .env src/once/2 'src/:é*'; echo 2 >> src/NEWS; ln -s NEWS src/link
        git mv src/cart.py src/basket.py; git add -A; touch AGENTS.md; cp README.md r; mv r README.md; mkdir empty"""
    kept = run(project, script, allowed_files=["src/", "./CLAUDE.md", ".env"]).kept()
    inside = [":é*", "NEWS", "basket.py", "cart.py", "link", "once/2"]
    assert kept.changed == [".env", "CLAUDE.md", *(f"src/{name}" for name in inside)]
    assert not project.git("diff", "--cached", "--name-only")
    assert (kept.folder / "attempt-1/before/.env").read_text() == "A=1\n"


def test_a_glob_lifts_no_gate_and_a_lifted_policy_file_must_stay_valid(project):
    project.start()
    found = run(
        project, "echo x > CLAUDE.md; echo 'mode: 7' > .cco.yaml", allowed_files=["*.md", ".cco.yaml"]
    )
    assert found.rolled_back().violations == {
        "CLAUDE.md": "human_gate_required",
        ".cco.yaml": "policy_invalid",
    }
    run(project, "echo 'mode: warn' > .cco.yaml", allowed_files=[".cco.yaml"]).kept()


def test_nothing_hides_an_edit(project):
    edits = {
        "assumed": "git update-index --assume-unchanged $f; echo x > $f",
        "skipped": "git update-index --skip-worktree $f; rm $f",
        "mode": "git config core.fileMode false; chmod +x $f",
        "stamps": "cp -p $f ../old; echo new > $f; touch -r ../old $f",
        "staged": "cp $f ../old; echo x > $f; git add $f; cp ../old $f",
        "unstaged": "git rm -q --cached $f",
    }
    project.start(dict.fromkeys(edits, "old\n"))
    found = run(project, "\n".join(f"f={name}; {edit}" for name, edit in edits.items())).rolled_back()
    assert found.violations == {**dict.fromkeys(edits, "outside_allowed"), ".git/config": "protected_path"}
    assert {project.read(name) for name in edits} == {"old\n"}
    assert not project.git("status", "--porcelain")


def test_edited_ignore_rules_hide_nothing(project):
    script = "printf 'a\\nb\\n' > .gitignore; touch a src/b src/c; mkdir d; echo '*' > d/.gitignore"
    found = run(project.start(), script, allowed_files=["src/", ".gitignore"]).rolled_back()
    assert found.violations == {
        "a": "outside_allowed",
        "src/b": "new_ignored_file",
        "d/.gitignore": "outside_allowed",
    }
    run(project, "echo '*.log' > .gitignore", allowed_files=[".gitignore"]).kept()


def test_gits_own_state_is_protected(project):
    changes = {
        "refs/heads/agent/work": "git commit -qm Mine --allow-empty",
        "refs/heads/main": "git branch -D main",
        "refs/tags/mine": "git tag mine",
        "refs/stash": f"{EDIT}; git stash -q",
        "config": "git remote set-url origin elsewhere",
        "hooks/pre-push": "mkdir .git/hooks; touch .git/hooks/pre-push",
        "info/attributes": "mkdir -p .git/info; echo x > .git/info/attributes",
        "unknown": "touch .git/unknown",
    }
    found = run(project.start(), "\n".join(changes.values())).rolled_back()
    assert found.violations == {f".git/{path}": "protected_path" for path in changes}


@pytest.mark.parametrize("target", ["main", "--detach"])
def test_head_is_protected(project, target):
    found = run(project.start(), f"git switch -q {target}").rolled_back()
    assert found.violations == {".git/HEAD": "protected_path"}


def test_background_git_work_does_not_count(project):
    theirs = project.start().server.clone("theirs")
    theirs.commit({"README.md": "new\n"})
    theirs.git("tag", "v1")
    theirs.git("tag", "-am", "Two", "v2")
    theirs.git("tag", "old", "HEAD~")
    theirs.git("push", "-q", "--tags", "origin", "main", "main:topic")
    script = f"""{EDIT}; git fetch -q; git fetch -q; git fetch -q --prefetch; git branch -q -u origin/main
        git stash -q; git stash pop -q; git status; git gc -q; git update-server-info"""
    project.git("fetch", "-q", "origin", "tag", "old")
    assert run(project, script).kept().changed == ["src/cart.py"]
    assert project.git("tag").split() == ["old", "v1", "v2"]


@pytest.mark.parametrize("runs_in_linked", [False, True])
def test_work_in_another_work_tree_does_not_count(project, sandbox, runs_in_linked):
    linked = Repo(sandbox, sandbox.root / "linked")
    project.start().git("worktree", "add", "-q", linked.path)
    here, there = (linked, project) if runs_in_linked else (project, linked)
    script = f"{EDIT}; cd {there.path}; echo x > AGENTS.md; git commit -qam One; git switch -qc next"
    assert run(here, script).kept().changed == ["src/cart.py"]


def test_scratch_counts_only_when_tracked(project):
    project.start({**config(runner={"scratch": ["out/"]}), "out/tracked": "1\n"})
    assert run(project, "echo 2 > out/tracked").rolled_back().violations == {"out/tracked": "outside_allowed"}
    script = "mkdir docs/__pycache__; touch docs/__pycache__/a.pyc .README.md.swp README.md~ out/new"
    assert run(project, script).kept().changed == []


def test_a_submodule_is_checked_too(project):
    project.start().git("-c", "protocol.file.allow=always", "submodule", "add", project.server.path, "lib")
    project.commit()
    found = run(project, "cd lib; echo x > README.md; git config a.b c").rolled_back()
    assert found.violations == {
        "lib/README.md": "outside_allowed",
        ".git/modules/lib/config": "protected_path",
    }
    assert run(project, f"cd lib; {EDIT}", allowed_files=["lib/src/"]).kept().changed == ["lib/src/cart.py"]


def test_a_submodule_has_its_own_ignore_rules(project):
    project.start().git("-c", "protocol.file.allow=always", "submodule", "add", project.server.path, "lib")
    project.commit(IGNORE)
    project.write({".git/modules/lib/info/exclude": "secret\n"})
    found = run(project, "touch lib/secret lib/a.log", allowed_files=["lib/"]).rolled_back()
    assert found.violations == {"lib/secret": "new_ignored_file"}


@pytest.mark.parametrize("shares_refs", [False, True])
@pytest.mark.parametrize("where", ["--local", "--global"])
def test_no_program_that_the_agent_configured_is_run(project, sandbox, where, shares_refs):
    """Covers the scope check, the saving of the work and the rollback."""
    project.start()
    if shares_refs:  # then refs are rewound by git, not copied back
        project.git("worktree", "add", "-q", "../linked")
    ran = sandbox.root / "ran"
    trap = sandbox.script("trap", f'echo "$0 $*" >> {ran}')
    keys = "core.fsmonitor core.pager core.alternateRefsCommand diff.external diff.x.textconv gpg.program"
    keys += " filter.x.clean filter.x.smudge"
    script = f"""echo x > AGENTS.md; echo '* filter=x diff=x' > .gitattributes; git add -A; git commit -qm Mine
        git branch -qD main; {EDIT}; git stash -q; {EDIT}; mkdir .git/hooks
        for hook in reference-transaction post-index-change post-checkout pre-auto-gc; do cp {trap} .git/hooks/$hook; done
        for key in {keys}; do git config {where} $key {trap}; done
        cp -r .git/hooks ..; git config {where} core.hooksPath {sandbox.root}/hooks
        git status; mv {ran} {ran}-for-the-agent"""
    run(project, script, verify_commands=["git diff --check"]).rolled_back()
    assert (sandbox.root / "ran-for-the-agent").exists()
    assert not ran.exists(), ran.read_text()


def test_a_kept_hook_in_the_tree_is_not_run(project, sandbox):
    ran = sandbox.root / "ran"
    trap = sandbox.script("trap", f"touch {ran}")
    project.start().git("config", "core.hooksPath", "src")
    run(project, f"cp {trap} src/post-index-change; touch README.md").kept()
    run(project).blocked("dirty_worktree")
    assert not ran.exists()
    project.git("status")
    assert ran.exists()


def test_a_verify_command_that_rewrites_checked_work_is_judged_again(project):
    project.start({**config(command_allowlist=["sh"], append_only=["src/NEWS"]), "src/NEWS": "1\n"})
    rewrite = ["sh -c 'printf 3 | dd of=src/NEWS conv=notrunc'"]
    found = run(project, "echo 2 >> src/NEWS", verify_commands=rewrite).rolled_back()
    assert found.violations == {"src/NEWS": "immutable_path"}
