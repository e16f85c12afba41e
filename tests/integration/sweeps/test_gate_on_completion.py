"""Before merge, "done" must still be true."""

import pytest
from support import assert_shows
from support.finished import (
    EVALS,
    FINISHED,
    LENIENT,
    SHOP,
    SPEC,
    TASKS,
    UNTOUCHED,
    begin,
    expect_before_merge,
    finish,
    run_task,
)

MISSING, STALE, DRIFT = ("completion_missing", None), ("evidence_stale", None), ("spec_drift", None)


@pytest.fixture
def done(project, tmp_path_factory):
    return FINISHED.copy_to(project, tmp_path_factory)


def test_every_entry_asks_for_completion_before_merge_and_not_at_push(project, tmp_path_factory):
    UNTOUCHED.copy_to(project, tmp_path_factory).commit({"src/T1.txt": "done\n"})
    assert_shows(project.push())
    expect_before_merge(project, MISSING)


def test_at_every_entry_outdated_evidence_blocks_a_merge_or_else_warns(done):
    done.commit({"src/T1.txt": "undone\n"})
    done.advance({SPEC: "Prices are in euros.\n"})
    assert_shows(done.push())
    expect_before_merge(done, STALE, DRIFT)
    done.advance({".cco.yaml": LENIENT})
    expect_before_merge(done, STALE, DRIFT, verdict="warn")


@pytest.mark.parametrize("update", ["rebase", "merge"])
def test_unrelated_changes_on_the_base_outdate_nothing(done, update):
    done.advance(
        {
            "src/cart.py": "ITEMS = [1]\n",
            TASKS: "# Moved down.\n" + SHOP[TASKS].replace("Add taxes", "Add duties"),
            EVALS: SHOP[EVALS] + "  other:\n    verify_commands: [pytest]\n",
            SPEC: SHOP[SPEC].replace("\n", "\r\n"),
            ".agent-os/specs/S2/spec.md": "A draft.\n",
        }
    )
    done.check().expect()
    done.guard_commits()
    done.git(update, "main")
    if update == "merge":
        expect_before_merge(done)
    else:  # to the entries, a rebased branch is like any other
        done.check().expect()


def test_reopening_and_a_new_run_clear_stale_evidence_and_drift(done):
    done.commit({"src/T1.txt": "done again\n"})
    done.advance({SPEC: "Prices are in euros.\n"})
    done.check().expect(STALE, DRIFT)
    done.git("rebase", "main")
    assert "reopen-task" in run_task(done)["message"]
    done.guard_commits()
    done.cco("reopen-task", "--task-id", "T1").ok()
    assert_shows(done.try_commit("--all"))
    assert finish(done) != done.folder
    done.check().expect()


def test_the_latest_run_counts(done):
    completed = done.read(TASKS)
    done.cco("reopen-task", "--task-id", "T1").ok()
    begin(done)
    done.commit()
    done.check().expect(MISSING)
    done.commit({TASKS: completed})
    done.check().expect(MISSING, ("human_gate_required", TASKS))


def test_statuses_on_adjacent_lines_conflict_in_git_but_cause_no_finding(project):
    line = "  - {{id: {}, title: Sell, type: feature, status: {}}}\n".format
    project.start({**SHOP, TASKS: "tasks:\n" + line("T1", "ready") + line("T2", "ready")}, "agent/T1")
    finish(project)
    project.advance({TASKS: "tasks:\n" + line("T1", "ready") + line("T2", "completed")})
    project.check().expect()
    assert project.run("git", "merge", "main").code == 1
    project.guard_commits()
    project.stage({TASKS: "tasks:\n" + line("T1", "completed") + line("T2", "completed")})
    assert_shows(project.try_commit())
    project.check().expect()
