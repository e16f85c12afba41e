"""Which stages a task must use, and what counts as using or excusing one."""

import pytest

from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document
from cco_action.policy.stages import stages_for
from cco_action.tasks.steps.stages import excused_stages, unused_stages

BOSS = "- {id: boss, kind: orchestrator, status: enabled}\n"
ORDER = "default_order: [orchestrator, mcp]\n"
BOTH = ["branch_builder", "orchestrator"]


def stages(dispatch_policy, tools, complexity):
    texts = {
        names.DISPATCH_POLICY: dispatch_policy,
        names.TOOL_REGISTRY: tools,
        names.TASKS: f"- {{id: T1, title: Sell, type: feature, status: ready, complexity: {complexity}}}\n",
    }
    policy = Policy({file: read_document(file, text.encode()) for file, text in texts.items()})
    return stages_for(policy.task_settings, policy.tasks.get("T1"))


@pytest.mark.parametrize(
    ("dispatch_policy", "tools", "complexity", "required"),
    [
        pytest.param(ORDER, BOSS, "medium", ["orchestrator"], id="demanding task"),
        pytest.param(ORDER, BOSS, "low", [], id="simple task"),
        pytest.param(
            ORDER + "subagent_task_types: [feature]\n", BOSS, "low", ["orchestrator"], id="listed type"
        ),
        pytest.param("", BOSS, "high", [], id="no order"),
        pytest.param(ORDER, BOSS.replace("enabled", "disabled"), "high", [], id="no active tool"),
        pytest.param(ORDER, BOSS.replace("orchestrator", "mcp"), "high", [], id="never required"),
    ],
)
def test_required_stages(dispatch_policy, tools, complexity, required):
    assert [each.stage for each in stages(dispatch_policy, tools, complexity) if each.required] == required


@pytest.mark.parametrize(
    ("kind", "tool", "status", "unused"),
    [
        ("orchestrator", "other", "completed", []),
        ("skill", "boss", "completed", []),
        ("skill", "orchestrator", "completed", []),
        ("skill", "other", "completed", ["orchestrator"]),
        ("orchestrator", "boss", "failed", ["orchestrator"]),
    ],
)
def test_a_completed_event_of_its_kind_or_its_tool_uses_a_stage(kind, tool, status, unused):
    event = {"kind": kind, "id": tool, "status": status}
    assert unused_stages({"orchestrator": ["boss"]}, [event]) == unused


@pytest.mark.parametrize(
    ("reason", "excused"),
    [
        ("", []),
        ("A tiny change", BOTH),
        ("Branch-builder: one file", ["branch_builder"]),
        ("no branch builder or orchestrator", BOTH),
        ("mcp: offline", []),
    ],
)
def test_a_reason_that_names_stages_excuses_only_those(reason, excused):
    assert excused_stages(BOTH, reason) == excused
