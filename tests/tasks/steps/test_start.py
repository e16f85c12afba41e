"""Starting a run."""

import re

import pytest
import yaml
from support import Link
from support.tasks import SPEC, TASKS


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


@pytest.mark.parametrize(
    ("file", "old", "new", "task", "warning"),
    [
        (TASKS, "T003", "T004", "T004", "The default branch has no task T004"),
        (TASKS, "backlog", "ready", "T002", "is backlog on the default branch"),
        (SPEC, "whole", "half", "T001", "not here as on the default branch"),
        (".gitignore", "receipts/latest.md", "runs/", "T001", "(.gitignore:1: .agent-os/runs/)"),
        (".gitignore", ".agent-os/receipts/latest.md", "*.ndjson", "T001", "(.gitignore:1: *.ndjson)"),
        (".gitignore", ".agent-os/receipts/latest.md", "*.md\n!.agent-os/runs/**", "T001", None),
    ],
)
def test_what_the_gate_would_refuse_is_said_at_the_start(fresh, file, old, new, task, warning):
    fresh.edit(file, old, new)
    warnings = fresh.ask("run-task --task-id", task).ok()["warnings"]
    assert [warning in each for each in warnings] == [True] * bool(warning)


def test_a_setting_that_is_loosened_for_the_start_does_not_ease_the_run(fresh):
    fresh.write(
        {
            ".agent-os/phase-policy.yaml": "required_phases: {default: [execute]}\n",
            ".agent-os/effect-policy.yaml": "strictness: enforce\n",
        }
    )
    (warning,) = fresh.begin()["warnings"]
    assert "the default branch's .agent-os/phase-policy.yaml" in warning
    pins = fresh.records()[0]["pins"]
    assert ("review" in pins["phases"], pins["effects"]["strictness"]) == (True, "enforce")
