"""Reading a project's task files, broken and older ones too."""

import pytest
from support.tasks import ROUTER, TASKS, Tasked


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
