"""A default run: it needs the sandbox, loses nothing, fits real projects, and can be answered."""

import hashlib
import json
import signal
from pathlib import Path

import pytest
from support.finished import UNTOUCHED, run_task
from support.guarded import EDIT, Run, config, launch

GOAL = ("--goal", "Fill the cart", "--allow", "src/")
BROKEN_BUBBLEWRAP = "echo 'bwrap: no namespaces' >&2; exit 1"


def run(project, script, *options):
    return Run(project.cco("run", "--json", "--no-sandbox", *GOAL, *options, "--", "sh", "-ec", script))


def retry(project, goal, script):
    return Run(
        project.cco("runs", "retry", "--json", "--no-sandbox", "--goal", goal, "--", "sh", "-ec", script)
    )


@pytest.mark.parametrize(
    ("runner", "personal", "options", "diagnostic"),
    [
        ({}, None, [], "sandbox_unavailable"),
        ({}, None, ["--no-sandbox"], None),
        ({}, "off", [], None),
        ({}, "sometimes", [], "usage"),
        ({"sandbox": "auto"}, None, [], None),
        ({"sandbox": "required"}, "off", ["--no-sandbox"], "sandbox_unavailable"),
        ({}, None, ["--in-place", "--setup", "true"], "usage"),
        ({}, "off", ["--readable", "absent"], "usage"),
    ],
)
def test_who_may_do_without_the_sandbox(project, sandbox, runner, personal, options, diagnostic):
    project.start(config(runner=runner))
    sandbox.env["PATH"] = f"{sandbox.script('bin/bwrap', BROKEN_BUBBLEWRAP).parent}:{sandbox.env['PATH']}"
    if personal:
        project.git("config", "cco.sandbox", personal)
    outcome = Run(project.cco("run", "--json", *GOAL, *options, "--", "sh", "-c", EDIT)).outcome
    assert (outcome["diagnostic"], bool(outcome["branch"])) == (diagnostic, not diagnostic)


@pytest.mark.parametrize(
    ("formatter", "diagnostic"),
    [
        ("echo 'ITEMS = [1]  # tidy' > src/cart.py", None),
        ("echo 'ITEMS = [2]' > src/cart.py", "verify_failed"),
        ("echo >> src/cart.py", "verify_failed"),
    ],
    ids=["settles", "breaks the test", "never settles"],
)
@pytest.mark.parametrize("mode", ["--isolated", "--in-place"])
def test_what_verify_writes_is_verified(project, mode, formatter, diagnostic):
    project.start({"check.sh": f"grep -qF '[1]' src/cart.py && {formatter}\n"})
    assert run(project, EDIT, mode, "--verify", "sh check.sh").outcome["diagnostic"] == diagnostic


@pytest.mark.parametrize("mode", ["--isolated", "--in-place"])
def test_a_failure_that_was_there_before_is_called_so(project, mode):
    rejected = run(project.start(), EDIT, mode, "--verify", "test -e missing").rolled_back("verify_failed")
    assert (
        rejected.routing["attempts"][0]["verify"][0]["failed_at_start"]
        and "already failed" in rejected.message
    )
    assert project.cco("runs", "apply").code == 1
    project.cco("runs", "apply", rejected.folder.name).ok()
    assert project.read("src/cart.py") == "ITEMS = [1]\n"


def test_work_survives_a_kill_while_the_agent_runs(project):
    project.start({**config(runner={"sandbox": "off"}), ".gitignore": "*.log\n"})
    process = launch(project, f"{EDIT}; echo x > src/a.log", mode="--isolated")
    process.send_signal(signal.SIGKILL)
    process.wait()
    (killed,) = json.loads(project.cco("runs", "--json").stdout)["runs"]
    process.communicate()
    project.cco("runs", "apply", killed["id"]).ok()
    assert project.read("src/cart.py") == "ITEMS = [1]\n"
    assert Path(killed["run_dir"], "attempt-1/ignored/src/a.log").exists()
    assert not list(project.sandbox.home.glob(".local/state/cco/runs/*/clones/clone-*"))


def test_a_new_file_that_git_ignores_is_named_and_saved(project):
    project.start({".gitignore": "*.json\nnode_modules/\n__pycache__/\n"})
    others = "src/node_modules/x src/__pycache__/a.pyc outside.json"
    kept = run(
        project, f"{EDIT}; mkdir src/node_modules src/__pycache__; touch src/data.json {others}"
    ).kept()
    assert kept.outcome["warnings"] == [{"kind": "new_ignored_file", "path": "src/data.json"}]
    assert (kept.folder / "attempt-1/ignored/src/data.json").exists()


def test_a_submodule_is_there_and_may_not_change(project):
    project.start().git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", project.server.path, "src/lib"
    )
    project.commit()
    run(
        project, EDIT, "--setup", "git submodule update --init", "--verify", "test -f src/lib/README.md"
    ).kept()
    rejected = run(project, "echo more >> src/lib/README.md").rolled_back()
    assert rejected.violations == {"src/lib": "outside_allowed"}
    assert "more" in (rejected.folder / "attempt-1/files/src/lib/README.md").read_text()


def test_git_lfs_files_have_their_content(project):
    oid = hashlib.sha256(b"large").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 5\n"
    project.start({".gitattributes": "*.bin filter=lfs\n", "src/a.bin": pointer})
    project.write({f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}": "large"})
    script = f'test -z "$(git status --porcelain)"; touch src/a.bin; {EDIT}'
    assert run(project, script, "--verify", "grep -qx large src/a.bin").kept().changed == ["src/cart.py"]
    assert run(project, "echo other > src/a.bin").rolled_back().violations == {"src/a.bin": "outside_allowed"}


def test_a_review_is_answered_on_the_runs_branch(project):
    branch = run(project.start(), EDIT).kept().outcome["branch"]
    retry(project, "Try again", "echo x > src/tax.py; exit 1").rolled_back("executor_failed")
    answered = retry(
        project, "Mind the rounding", "cat > src/prompt; echo 'ITEMS = [2]' > src/cart.py"
    ).kept()
    assert answered.outcome["branch"] == branch
    assert project.git("log", "--format=%s", f"HEAD..{branch}") == "Mind the rounding\nFill the cart"
    project.cco("runs", "apply").ok()
    assert (project.read("src/cart.py"), project.read("src/tax.py")) == ("ITEMS = [2]\n", "x\n")
    assert all(
        goal in project.read("src/prompt") for goal in ("Fill the cart", "Try again", "Mind the rounding")
    )


def test_apply_goes_on_from_what_was_taken_before(project):
    run(project.start(), "echo x > src/tax.py").kept()
    project.cco("runs", "apply").ok()
    retry(project, "No tax", f"rm src/tax.py; {EDIT}").kept()
    retry(project, "More", "echo 'ITEMS = [2]' > src/cart.py").kept()
    project.cco("runs", "apply").ok()
    assert (project.git("status", "--porcelain"), project.read("src/cart.py")) == (
        " M src/cart.py",
        "ITEMS = [2]\n",
    )


def test_a_branch_that_is_checked_out_for_review_moves_with_its_files(project):
    branch = run(project.start(), EDIT).kept().outcome["branch"]
    project.switch(branch)
    assert retry(project, "More", "echo x > src/tax.py").kept().outcome["branch"] == branch
    assert (project.read("src/tax.py"), project.git("status", "--porcelain")) == ("x\n", "")
    project.write({"src/tax.py": "mine\n"})
    assert retry(project, "More", "echo y > src/tax.py").kept().outcome["branch"] != branch
    assert project.read("src/tax.py") == "mine\n"


def test_a_completed_task_is_answered_too(project, tmp_path_factory):
    shop = UNTOUCHED.copy_to(project, tmp_path_factory)
    shop.switch("main")
    branch = run_task(shop, "T1", "--isolated")["branch"]
    assert retry(shop, "Explain it", "echo '# Why.' > src/notes.py").kept().outcome["branch"] == branch
    shop.switch(branch)
    shop.check().expect()


COMMIT = "git add -A; git -c user.name=a -c user.email=a@example.org commit -qm"
SIDE_WORK = (
    f"echo 1 > src/first; {COMMIT} first; git switch -qc idea; echo 2 > src/idea; {COMMIT} idea; git switch -q -;"
    "echo 3 > src/first; git -c user.name=a -c user.email=a@example.org stash -q"
)


@pytest.mark.parametrize("ending", [":", "exit 1", "echo 4 > outside"])
def test_a_stash_and_another_branch_of_the_agents_are_saved(project, ending):
    outcome = run(project.start(), f"{SIDE_WORK}; {ending}")
    bundle = outcome.folder / "attempt-1/commits.bundle"
    assert outcome.message.count(str(bundle)) == 1
    project.git("fetch", "-q", str(bundle), "refs/heads/idea:refs/a", "refs/stashes/0:refs/b")
    assert [project.git("show", name).strip() for name in ("refs/a:src/idea", "refs/b:src/first")] == [
        "2",
        "3",
    ]


def test_commits_that_the_work_holds_need_no_bundle(project):
    outcome = run(project.start(), f"git switch -qc idea; echo 1 > src/a; {COMMIT} a; git tag done").kept()
    assert not (outcome.folder / "attempt-1/commits.bundle").exists()


@pytest.mark.parametrize("damage", ["mkfifo .git/refs/heads/pipe", "echo x > .git/HEAD"])
def test_the_agents_damaged_git_does_not_stop_the_run(project, damage):
    assert "is not saved" in run(project.start(), f"{SIDE_WORK}; {damage}").kept().message


@pytest.mark.parametrize(("file", "names_setup"), [("src/package.json", True), ("src/other.json", False)])
def test_a_failed_verify_names_setup_if_a_manifest_changed(project, file, names_setup):
    options = ["--no-sandbox", *GOAL, "--verify", "sh -c false"]
    result = project.start().cco("run", *options, "--", "sh", "-c", f"echo {{}} > {file}")
    assert ("--setup" in result.output) == names_setup, result.output
