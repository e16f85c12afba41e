"""What a task may write, and starting a run."""

import re

import pytest
import yaml
from support import Link, tasks
from support.tasks import ROUTER, TASKS, Tasked

fresh, begun = tasks.fresh, tasks.begun


@pytest.mark.parametrize(
    ("path", "decision", "kind"),
    [
        ("src/price.py", "allow", None),
        ("src/new/", "allow", None),
        ("docs/guide.md", "route_output_denied", "route_output_denied"),
        ("src/../docs/guide.md", "route_output_denied", "route_output_denied"),
        ("src/vendor/lib.py", "deny", "immutable_path"),
        ("src/link/lib.py", "deny", "immutable_path"),
        ("AGENTS.md", "deny", "protected_path"),
        ("../elsewhere", "deny", "outside_repository"),
        ("src/KEY.PEM", "human_gate_required", "human_gate_required"),
        (TASKS, "human_gate_required", "human_gate_required"),
        (".agent-os/runs/RUN-1/step-events.ndjson", "human_gate_required", "evidence_forged"),
        ("notes.txt", "unclassified", "unclassified_path"),
    ],
)
def test_route_write_decisions(fresh, path, decision, kind):
    fresh.write({"src/link": Link("vendor"), "src/vendor/lib.py": ""})
    answer = fresh.ask("check-route-write --task-id T001 --path", path)
    assert (answer["decision"], answer["kind"], answer.code) == (decision, kind, int(decision != "allow"))
    assert answer["next"]


def test_an_allowed_write_names_its_patterns_and_logs_nothing(fresh):
    before = fresh.files
    answer = fresh.ask("check-route-write --task-id t001 --path", fresh.path / "src/a.py").ok()
    assert (answer["path"], answer["route_status"]) == ("src/a.py", "allowed_by_route")
    assert (answer["route_output_match"], answer["receipt_pattern"]) == ("src/", "src/**")
    assert fresh.files == before


def test_check_write_refuses_an_unclassified_path_only_if_strict(fresh):
    assert fresh.ask("check-write --path notes.txt").ok()["decision"] == "unclassified"
    assert fresh.ask("check-write --path notes.txt --strict").code == 1
    assert fresh.ask("check-write --path src/vendor/a").code == 1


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


def test_route_task(fresh):
    routed = fresh.ask("route-task --task-id T001").ok()
    assert (routed["status"], routed["eval_profile"], routed["allowed_outputs"]) == (
        "routed",
        "quick",
        ["src/"],
    )
    unrouted = fresh.ask("route-task --task-type survey")
    assert (unrouted.code, unrouted["status"]) == (1, "human_triage_required")
    fresh.ask("route-task --task-type survey --allow-unrouted").ok()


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


def test_a_broken_file_is_named_with_its_line(fresh):
    fresh.edit(TASKS, "Add prices", "Add: prices")
    result = fresh.cco("run-task", "--task-id", "T001")
    assert result.code == 2 and f"{TASKS}:4" in result.stderr and "quotes" in result.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "label"),
    [
        (ROUTER, "eval_profile: quick", "eval_profile: slow", "eval_profile"),
        (ROUTER, "[src/]", "[]", "allowed_outputs"),
        (ROUTER, "context-pack, plan-task", "plan-task, context-pack", "route_order"),
        (ROUTER, "verify-effects, ", "", "route_order"),
        (TASKS, "feature, status: backlog", "survey, status: backlog", "task_type"),
        (TASKS, "grep -q", "curl", "verify_commands"),
    ],
)
def test_doctor_finds_a_broken_task_or_route(fresh, file, old, new, label):
    fresh.edit(file, old, new)
    answer = fresh.ask("doctor --project-only")
    assert answer.code == 1
    assert [each["label"] for each in answer["results"] if each["status"] == "fail"] == [label]


OLDER = {
    ".cco.yaml": None,
    TASKS: """\
tasks:
  - id: KOS-T001
    title: Old work
    type: feature
    status: completed
    allowed_agents: []
  - id: KOS-T002
    title: "New work"
    type: feature
    status: ready
    inputs:
      - runs/<task-id>
    outputs:
      - src/*.py
""",
    ".agent-os/specs.yaml": "active_spec: null\nspecs: []\n",
    ".agent-os/write-policy.yaml": "controlled:\n  - src/**\n",
    ".agent-os/evals.yaml": "evals:\n  quick:\n    required_checks:\n      - lint_clean\n",
    ".agent-os/effect-policy.yaml": "effect_policy:\n  strictness: warn\n  downgrade_reason:\n  later_key: 1\n",
    ".agent-os/tool-registry.yaml": """\
tools:
  - id: finder
    kind: mcp
    status: enabled
    task_fit: chore,feature
    source_path: ext:finder
""",
    ".agent-os/runs/RUN-20250101-100000-KOS-T001/run.yaml": "task_id: KOS-T001\ntask_title: A: b\nstatus: completed\n",
    ".agent-os/runs/RUN-20250102-100000-KOS-T002/run.yaml": "task_id: KOS-T002\nstatus: started\n",
    ".agent-os/runs/RUN-20250102-100000-KOS-T002/command-events.ndjson": '{"event_type": "run-task"}\n',
}


def test_a_project_in_the_older_format_works_unchanged(sandbox):
    repo = Tasked.start(sandbox, OLDER)
    repo.task_id = "KOS-T002"
    repo.switch("-c", "agent/KOS-T002")
    assert repo.ask("doctor --project-only").ok()["failed"] == 0
    steps = repo.ask("dispatch-task --task-id KOS-T002").ok()["steps"]
    assert [step["tools"] for step in steps if step["stage"] == "mcp"] == [["finder"]]
    assert "start again" in repo.step("plan-task").refused("evidence_forged").output
    repo.prepare().complete().ok()
    assert repo.git("diff", "--name-only") == TASKS
    repo.commit()
    repo.check().expect()
    assert repo.ask("create-task --title More --type feature").ok()["task_id"] == "KOS-T003"
