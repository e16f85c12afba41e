"""Starting a run."""

import re

import pytest
import yaml
from support import Link
from support.tasks import TASKS


@pytest.mark.parametrize(
    ("task", "kind"), [("T002", "task_not_ready"), ("T003", "unknown_route"), ("T9", "unknown_task")]
)
def test_a_task_that_cannot_start(fresh, task, kind):
    fresh.edit(TASKS, "feature, status: in_progress", "survey, status: ready")
    before = fresh.files
    fresh.ask("run-task --task-id", task).refused(kind)
    answer = fresh.ask("check-route-write --path src/a.py --task-id", task)
    assert (answer.code, answer["decision"]) == (1, "human_triage_required")
    assert fresh.files == before


def test_run_task_writes_valid_yaml_and_leaves_the_task_alone(fresh):
    fresh.edit(TASKS, "Add prices", '"Prices: #1 \\"é\\"\\nstatus: started"')
    before = fresh.files
    fresh.ask("run-task --task-id T001 --dry-run").ok()
    assert fresh.files == before
    first, second = fresh.begin()["run_id"], fresh.begin()["run_id"]
    assert re.fullmatch(r"RUN-\d{8}-\d{6}-T001", first) and first < second
    run = yaml.safe_load(fresh.read(f"{fresh.folder}/run.yaml"))
    assert (run["run_id"], run["status"], run["allowed_outputs"]) == (second, "started", ["src/"])
    assert run["task_title"] == 'Prices: #1 "é"\nstatus: started'
    assert fresh.files[TASKS] == before[TASKS]


def test_a_bad_run_id_is_bad_usage(begun):
    before = begun.files
    for run_id in ("..", f"../runs/{begun.run_id}", "a\\b", "/tmp", "RUN-none", ""):
        begun.ask("plan-task --task-id T001 --run-id", run_id).refused("usage", code=2)
    begun.ask("plan-task --task-id T003 --run-id", begun.run_id).refused("usage", code=2)
    assert begun.files == before


def test_runs_are_not_written_through_a_link(fresh, sandbox):
    outside = sandbox.folder("outside")
    fresh.write({".agent-os/runs": Link(str(outside))})
    fresh.ask("run-task --task-id T001").refused("unsafe_path", code=2)
    assert not list(outside.iterdir())
