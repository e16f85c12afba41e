"""Which task or route a change belongs to, and whether it may be worked on."""

import pytest
from support import ROUTED
from support.memory import judge, kinds

WORK = {"src/price.py": "PRICE = 3\n"}


@pytest.mark.parametrize(
    ("branch", "message", "expected"),
    [
        ("agent/T1-prices", "Add", []),
        ("agent/prices", "Add\n\nTask-Id: t1", []),
        ("agent/prices", "Task-Id: T1", ["task_unbound"]),
        ("agent/prices", "Add\n\nTask-Id: T99", ["task_unbound"]),
        ("agent/T1", "Add\n\nTask-Id: T5", ["task_unbound"]),
        ("agent/T4-T1", "Add", []),
        ("agent/T2", "Add", ["task_not_ready"]),
        ("agent/T3", "Add", ["unknown_route"]),
        ("agent/T5", "Add", ["human_gate_required"]),
    ],
)
def test_binding(branch, message, expected):
    assert kinds(judge(WORK, main=ROUTED, branch=branch, message=message)) == expected


@pytest.mark.parametrize(("stage", "outcome"), [("write", "warn"), ("commit", "warn"), ("push", "fail")])
def test_no_task_only_warns_until_the_message_is_written(stage, outcome):
    assert judge(WORK, main=ROUTED, stage=stage).outcome == outcome


def test_a_branch_with_nothing_on_it_needs_no_task():
    assert judge(main=ROUTED).outcome == "pass"


def test_a_trailer_means_nothing_in_a_project_with_no_tasks():
    assert judge(WORK, message="Add\n\nTask-Id: JIRA-1").outcome == "pass"


@pytest.mark.parametrize(("stage", "expected"), [("push", []), ("merge", ["completion_missing"])])
def test_completion_is_required_only_before_merge(stage, expected):
    main = {**ROUTED, ".cco.yaml": "require_completion: true"}
    assert kinds(judge(WORK, main=main, branch="agent/T1", stage=stage)) == expected


@pytest.mark.parametrize(
    ("branch", "expected"),
    [("claude/any/thing", []), ("codex/T10", ["route_output_denied"]), ("codex/prices", ["task_unbound"])],
)
def test_one_agent_needs_tasks_and_the_others_do_not(branch, expected):
    router = ".agent-os/workflows/router.yaml"
    main = {
        **ROUTED,
        router: ROUTED[router] + '  free: {allowed_outputs: ["**"]}\n',
        ".cco.yaml": "routes: {claude/: free, copilot/: free}",
    }
    assert kinds(judge(WORK, main=main, branch=branch)) == expected
