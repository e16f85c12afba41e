"""What the gate takes from the task commands, and refuses from anyone else."""

import pytest
from support import assert_shows
from support.finished import (
    CURRENT,
    FINISHED,
    LATEST,
    LEDGER,
    LENIENT,
    OPEN_ON_MAIN,
    SHOP,
    TASKS,
    begin,
    expect_before_merge,
    finish,
    record,
)

GATED_TASKS, MISSING = ("human_gate_required", TASKS), ("completion_missing", None)


@pytest.fixture
def done(project, tmp_path_factory):
    return FINISHED.copy_to(project, tmp_path_factory)


@pytest.fixture
def begun(project, tmp_path_factory):
    return OPEN_ON_MAIN.copy_to(project, tmp_path_factory)


def edit(repo, path, old, new):
    assert old in repo.read(path)
    return {path: repo.read(path).replace(old, new, 1)}


def at_push(repo):
    return repo.check("--stage", "push")


def test_a_finished_task_passes_every_entry(done):
    done.git("reset", "-q", "--soft", "main")
    done.guard_commits()
    assert_shows(done.try_commit())
    assert_shows(done.push())
    expect_before_merge(done)


def test_a_hand_edit_is_refused_at_every_entry(done):
    receipt = f"{done.folder}/receipt.md"
    forged = ("evidence_forged", receipt)
    done.git("reset", "-q", "--soft", "main")
    done.guard_commits()
    done.stage(edit(done, receipt, "Eval: passed", "Eval: excellent"))
    assert_shows(done.try_commit(), forged, GATED_TASKS)
    done.commit()
    assert_shows(done.push(), forged, GATED_TASKS)
    expect_before_merge(done, forged, GATED_TASKS, MISSING)


def test_a_staged_run_names_its_task_but_the_commit_must_too(done):
    done.git("reset", "-q", "--soft", "main")
    done.switch("-c", "agent/prices")
    assert done.check("--staged").expect()["task"] == "T1"
    done.commit()
    verdict = at_push(done)
    assert {("task_unbound", None), ("evidence_forged", f"{done.folder}/eval.md")} <= verdict.found
    assert "names the task T1" in verdict.result.stdout
    done.commit({}, "Name it\n\nTask-Id: T1")
    done.check().expect()


def test_only_the_tasks_own_status_may_be_staged(done):
    done.stage(edit(done, TASKS, "status: in_progress", "status: completed"))
    done.check("--staged").expect(GATED_TASKS)


def test_a_status_needs_a_run_that_bears_it_out(project):
    project.start(SHOP, "agent/T1")
    project.stage(edit(project, TASKS, "status: ready", "status: in_progress"))
    project.check("--staged").expect(GATED_TASKS)
    begin(project)
    project.commit()
    at_push(project).expect()
    project.commit(edit(project, TASKS, "status: in_progress", "status: completed"))
    at_push(project).expect(GATED_TASKS)


def test_a_merge_may_not_drop_what_the_base_did_to_the_tasks(done):
    done.advance({TASKS: SHOP[TASKS].replace("Add taxes", "Add duties")})
    ours = edit(done, TASKS, "status: completed", "status: in_progress")
    done.git("merge", "-q", "--no-commit", "main")
    done.check("--staged").expect()
    done.stage(ours)
    done.check("--staged").expect(GATED_TASKS)


def test_the_latest_receipt_and_handoff_may_be_staged(done):
    done.git("add", "--force", LATEST, CURRENT)
    done.check("--staged").expect()


def test_an_open_run_on_the_base_may_grow(begun):
    begun.guard_commits()
    for plan in ("A second plan.", "A third plan."):
        record(begun, begun.folder, "plan-task", "--summary", plan)
        begun.stage({})
        assert_shows(begun.try_commit())
    assert_shows(begun.push())
    begun.advance({".cco.yaml": LENIENT})
    expect_before_merge(begun)


def test_a_run_cannot_grow_in_two_ways(begun):
    record(begun, begun.folder, "plan-task", "--summary", "The branch's plan.")
    begun.commit()
    begun.switch("main")
    record(begun, begun.folder, "plan-task", "--summary", "Another plan.")
    begun.commit()
    begun.publish("main")
    begun.switch("-")
    assert ("evidence_tampered", f"{begun.folder}/{LEDGER}") in at_push(begun).found


def test_a_run_goes_on_after_its_first_commits_were_squashed_into_the_base(begun):
    for plan in ("A second plan.", "A third plan."):
        record(begun, begun.folder, "plan-task", "--summary", plan)
        begun.commit()
    begun.git("branch", "-f", "main", begun.git("commit-tree", "-m", "Squash", "-p", "main", "HEAD^{tree}"))
    begun.publish("main")
    begun.git("merge", "-q", "main")
    record(begun, begun.folder, "plan-task", "--summary", "A fourth plan.")
    begun.commit()
    at_push(begun).expect()


def test_merging_in_another_tasks_open_run_does_not_name_that_task(begun):
    begun.switch("-c", "agent/T2", "main~")
    begun.commit({"src/T2.txt": "begun\n"})
    begun.git("merge", "-q", "--no-commit", "main")
    assert begun.check("--staged").expect()["task"] == "T2"


def test_a_checkout_with_crlf_goes_on_with_a_run_and_finishes_a_task(begun):
    windows = begun.server.clone("windows", "--config=core.autocrlf=true")
    windows.switch("-c", "agent/T1")
    assert b"\r\n" in (windows.path / begun.folder / LEDGER).read_bytes()
    record(windows, begun.folder, "plan-task", "--summary", "Two\r\nlines.")
    windows.commit()
    at_push(windows).expect()
    finish(windows, agent=r"printf 'done\r\n' > src/T1.txt")
    windows.check().expect()
    assert_shows(windows.run("git", "push", "origin", "HEAD"))
