"""The stages and tools that a task should consider."""

from typing import Any

from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.tasks import Task

STAGES = ("branch_builder", "orchestrator", "subagent", "mcp", "skill", "script", "human_gate")
_ACTIVE = ("enabled", "recommended", "configured", "indexed")
_DEMANDING = ("medium", "complex", "high")
_CAN_BE_REQUIRED = {"branch_builder": "branch_builder_task_types", "orchestrator": "subagent_task_types"}


def _words(items: list[str]) -> list[str]:
    return [word.strip() for item in items for word in item.split(",")]


def steps(policy: Policy, task: Task) -> list[dict[str, Any]]:
    rules = policy.document(names.DISPATCH_POLICY).get("dispatch_policy", default={})
    order = _words(rules.get("default_order", []))
    active = [
        tool
        for tool in policy.document(names.TOOL_REGISTRY).get("tools", default=())
        if tool.get("status") in _ACTIVE and "id" in tool
    ]
    complexity = task.record.get("complexity", "medium")
    found = []
    for stage in order or STAGES:
        tools = [
            tool
            for tool in active
            if (tool["id"] == "branch-builder" if stage == "branch_builder" else tool.get("kind") == stage)
        ]
        is_listed = task.type in _words(rules.get(_CAN_BE_REQUIRED.get(stage, f"{stage}_task_types"), []))
        required = (
            bool(order and tools) and stage in _CAN_BE_REQUIRED and (is_listed or complexity in _DEMANDING)
        )
        fitting = [
            tool["id"]
            for tool in tools
            if required or {"*", task.type} & set(_words(tool.get("task_fit", ["*"])))
        ]
        if is_listed:
            reason = f"the dispatch policy lists the type {task.type}"
        elif stage == "human_gate" and {task.type, task.record.get("risk")} & {
            *_words(rules.get("human_gate_for", []) + rules.get("consult_for_risks", []))
        }:
            reason = "the dispatch policy asks to consult a person for this type or risk"
        else:
            reason = f"the task's complexity is {complexity}" if required else "use it if it helps"
        found.append({"stage": stage, "reason": reason, "required": required, "tools": fitting})
    return found
