"""cco run --task-id, with and without --commit."""

import json
import re

import pytest
from support import Executable
from support.finished import (
    CURRENT,
    LATEST,
    SHOP,
    SPEC,
    TASKS,
    UNTOUCHED,
    finish,
    run_task,
)

WORK = "echo done > src/T1.txt"


@pytest.fixture
def shop(project, tmp_path_factory):
    """On agent/T1, with nothing done yet."""
    return UNTOUCHED.copy_to(project, tmp_path_factory)


@pytest.fixture
def on_main(shop):
    shop.switch("main")
    shop.git("branch", "-D", "agent/T1")
    return shop


def entries(repo, folder, name):
    return [json.loads(line) for line in repo.read(f"{folder}/{name}").splitlines()]


def test_one_command_goes_from_main_to_a_branch_that_passes_the_gate(on_main):
    on_main.guard_commits()
    main, prompt = on_main.rev(), on_main.sandbox.root / "prompt"
    outcome = run_task(on_main, "t1", "--commit", agent=f"cat > {prompt}; {WORK}")
    assert (outcome["exit"], outcome["state"], outcome["task_id"]) == (0, "ready", "T1")
    assert (outcome["branch"], outcome["commit"]) == ("agent/T1", on_main.rev("agent/T1"))
    assert (on_main.rev("main"), on_main.git("status", "--porcelain")) == (main, "")
    assert on_main.git("log", "-1", "--format=%B") == "T1: Add prices in €\n\nTask-Id: T1"
    assert on_main.read(TASKS) == SHOP[TASKS].replace("ready  #", "completed  #")
    for words in ("Add prices in €", "Prices are in cents.", "- Each item has a price", "- src/T1.txt"):
        assert words in prompt.read_text()
    phases = entries(on_main, f".agent-os/runs/{outcome['run_id']}", "phases.ndjson")
    assert [each["phase"] for each in phases if each["status"] == "skipped" and each["skip_reason"]] == [
        "plan",
        "review",
    ]
    on_main.check().expect()


def test_without_commit_it_leaves_work_and_evidence_to_commit(shop):
    head = shop.rev()
    outcome = run_task(shop)
    assert (outcome["exit"], outcome["commit"], shop.rev()) == (0, None, head)
    assert shop.git("diff", "--cached") == ""
    assert "Task-Id: T1" in outcome["message"]
    shop.commit()
    shop.check().expect()


@pytest.mark.parametrize(("branch", "expected"), [("claude/prices", "claude/prices"), ("mine", "agent/T1-2")])
def test_it_keeps_to_an_agent_branch_and_overwrites_no_other(project, branch, expected):
    project.start(SHOP, branch).git("branch", "agent/T1")
    finish(project)
    assert (project.git("branch", "--show-current"), project.rev("agent/T1")) == (
        expected,
        project.rev("main"),
    )
    project.check().expect()


@pytest.mark.parametrize(
    ("earlier", "agent"),
    [
        (
            {"src/cart.py": "ITEMS = [0]\n", "src/draft.txt": "x\n"},
            "echo 'ITEMS = []' > src/cart.py; rm src/draft.txt",
        ),
        ({"src/cart.py": None, "src/cart.py/a.txt": "x\n"}, "true"),
        (
            {},
            "rm -r src/old; ln -s ../docs src/old; rm src/cart.py; mkdir src/cart.py; echo x > 'src/cart.py/-a *'",
        ),
        ({}, "chmod +x src/cart.py; mkdir src/__pycache__; echo x > src/__pycache__/cart.pyc"),
    ],
    ids=["earlier work taken back", "earlier file to folder", "changed types", "mode and scratch"],
)
def test_the_commit_holds_exactly_what_was_evaluated(project, earlier, agent):
    files = {"src/old/guide.md": "x\n", ".gitignore": "__pycache__/\n.agent-os/runs/\n"}
    project.start(SHOP | files, "agent/T1").commit(earlier)
    finish(project, agent=f"{agent}; {WORK}")
    assert "pycache" not in project.git("ls-files")
    project.check().expect()


def test_a_branch_whose_other_policy_is_behind_still_completes_its_task(shop):
    shop.advance({".cco.yaml": SHOP[".cco.yaml"] + "# Reviewed.\n"})
    finish(shop)
    shop.check().expect()


def test_the_policy_is_read_once_and_the_work_tree_once(on_main):
    log = on_main.sandbox.root / "trace"
    on_main.cco(
        "run", "--in-place", "--task-id", "T1", "--commit", "--", "sh", "-c", WORK, env={"GIT_TRACE": log}
    ).ok()
    commands = re.findall(r"built-in: git (\S+)", log.read_text())
    assert commands.count("ls-tree") == 1  # each load of a policy lists the links
    assert commands.count("write-tree") == 1


def test_a_tracked_latest_receipt_is_committed_too(project):
    project.start(SHOP | {LATEST: "Old.\n", CURRENT: "Old.\n"}, "agent/T1")
    folder = finish(project)
    assert project.rev(f"HEAD:{LATEST}") == project.rev(f"HEAD:{folder}/receipt.md")
    project.check().expect()


@pytest.mark.parametrize(
    ("agent", "diagnostic"),
    [
        (f"{WORK}; echo x > docs/guide.md", "unexpected_mutation"),
        (f"{WORK}; echo '# mine' >> {TASKS}", "unexpected_mutation"),
        ("echo nearly > src/T1.txt", "verify_failed"),
        (f"{WORK}; exit 3", "executor_failed"),
    ],
)
def test_a_rejected_run_leaves_no_work_evidence_or_branch(on_main, agent, diagnostic):
    outcome = run_task(on_main, "T1", "--commit", agent=agent)
    assert (outcome["exit"], outcome["state"], outcome["diagnostic"]) == (1, "rolled_back", diagnostic)
    assert (on_main.git("status", "--porcelain", "--ignored"), on_main.git("branch")) == ("", "* main")


@pytest.mark.parametrize(
    ("task", "on_main", "trailer", "diagnostic"),
    [
        ("T9", {}, "", "contract_invalid"),
        ("T1", {}, "T2", "contract_invalid"),
        ("T1", {}, "T9", "contract_invalid"),
        ("T1", {TASKS: SHOP[TASKS].replace("ready", "backlog")}, "", "task_not_ready"),
        ("T1", {SPEC: "Prices are in euros.\n"}, "", "task_not_ready"),
        ("T1", {TASKS: SHOP[TASKS].replace("feature", "survey")}, "", "unknown_route"),
        ("T1", {".cco.yaml": ""}, "", "verify_command_rejected"),
    ],
)
def test_what_could_not_be_completed_does_not_start(project, task, on_main, trailer, diagnostic):
    project.start(SHOP).advance(on_main)
    project.commit({}, f"Begin\n\nTask-Id: {trailer}")
    outcome = run_task(project, task, "--commit")
    assert (outcome["exit"], outcome["diagnostic"], outcome["run_dir"]) == (2, diagnostic, None)


@pytest.mark.parametrize("evals", [{}, {".agent-os/evals.yaml": "evals:\n  basic: {}\n"}])
def test_a_task_is_not_completed_by_doing_nothing(project, evals):
    outcome = run_task(project.start(SHOP | evals, "main"), "T2", "--commit", agent="true")
    assert (outcome["exit"], outcome["diagnostic"]) == (1, "completion_failed")
    assert "nothing_done" in outcome["message"]
    assert (project.git("status", "--porcelain"), project.git("branch")) == ("", "* main")


def test_a_run_over_work_that_is_already_on_the_branch_completes(shop):
    shop.commit({"src/T1.txt": "done\n"})
    finish(shop, agent="true")
    shop.check().expect()


def test_ignored_evidence_is_named_before_the_agent_starts(project):
    project.start(SHOP | {".gitignore": ".agent-os/runs/\n"}, "agent/T1")
    assert "Git ignores evidence" in project.cco("run", "--in-place", "--task-id", "T1", "--", "false").stderr


def test_after_a_refused_commit_the_next_command_finishes_the_job(project):
    project.start(SHOP).write(
        {".git/hooks/pre-commit": Executable("#!/bin/sh\necho Not today >&2; exit 1\n")}
    )
    outcome = run_task(project, "T1", "--commit")
    assert (outcome["exit"], outcome["diagnostic"], outcome["commit"]) == (1, "completion_failed", None)
    assert "Not today" in outcome["message"]
    project.write({".git/hooks/pre-commit": None})
    project.run("sh", "-c", outcome["next_command"]).ok()
    assert project.check().expect()["task"] == "T1"


def test_after_a_failed_postflight_the_next_command_completes_the_task(project):
    link = f"shared_fabric:\n  governance_root: {project.sandbox.root}\nruntime_contract:\n  postflight_required: true\n"
    outcome = run_task(project.start(SHOP | {".agent-os/fabric-link.yaml": link}, "agent/T1"))
    assert (outcome["diagnostic"], project.read("src/T1.txt")) == ("completion_failed", "done\n")
    project.sandbox.script("hooks/after-task.sh", "echo '[SYNC_OK]'")
    project.run("sh", "-c", outcome["next_command"]).ok()
    project.commit()
    project.check().expect()
