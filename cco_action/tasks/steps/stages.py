"""The stages of dispatch: which of them a task should consider, and which it must use."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cco_action.evidence.ledger import Record
from cco_action.policy.task_settings import TaskSettings, Tool
from cco_action.policy.tasks import Task

STAGES = ("branch_builder", "orchestrator", "subagent", "mcp", "skill", "script", "human_gate")
_CAN_BE_REQUIRED = ("branch_builder", "orchestrator")
_DEMANDING_COMPLEXITIES = ("medium", "complex", "high")


class Stage(NamedTuple):
    """The field names are the keys of dispatch-task's JSON."""

    stage: str
    reason: str
    required: bool
    tools: list[str]


def stages_for(settings: TaskSettings, task: Task) -> list[Stage]:
    return [_stage(settings, task, name) for name in settings.stage_order or STAGES]


def _stage(settings: TaskSettings, task: Task, name: str) -> Stage:
    tools = _tools_of_stage(settings, name)
    complexity = task.record.get("complexity", "medium")
    is_type_listed = task.type in settings.task_types_of_stage(name)
    # A project opts in by giving an order, and by registering a tool for the stage.
    can_be_required = name in _CAN_BE_REQUIRED and bool(settings.stage_order) and bool(tools)
    is_required = can_be_required and (is_type_listed or complexity in _DEMANDING_COMPLEXITIES)

    if is_type_listed:
        reason = f"the dispatch policy lists the type {task.type}"
    elif name == "human_gate" and _needs_a_person(settings, task):
        reason = "the dispatch policy asks to consult a person for this type or risk"
    elif is_required:
        reason = f"the task's complexity is {complexity}"
    else:
        reason = "use it if it helps"
    offered = [tool.id for tool in tools if is_required or tool.fits(task.type)]
    return Stage(name, reason, is_required, offered)


def _tools_of_stage(settings: TaskSettings, name: str) -> list[Tool]:
    if name == "branch_builder":  # this stage is one tool, not a kind of tool
        return [tool for tool in settings.active_tools if tool.id == "branch-builder"]
    return [tool for tool in settings.active_tools if tool.kind == name]


def _needs_a_person(settings: TaskSettings, task: Task) -> bool:
    return task.type in settings.needs_a_person or task.record.get("risk") in settings.needs_a_person


def unused_stages(required: Mapping[str, Sequence[str]], capability_events: Sequence[Record]) -> list[str]:
    """The required stages, each given with its tools, for which no completed event is recorded."""
    completed = [event for event in capability_events if event["status"] == "completed"]
    used_kinds = {event["kind"] for event in completed}
    used_tools = {event["id"] for event in completed}
    unused = []
    for stage, tools in required.items():
        if stage not in used_kinds and used_tools.isdisjoint([stage, *tools]):
            unused.append(stage)
    return unused


def excused_stages(required: Sequence[str], skip_reason: str) -> list[str]:
    """A reason that names stages excuses only those. Any other reason excuses all."""
    if not skip_reason:
        return []
    reason = re.sub("[- ]", "_", skip_reason.lower())
    named = [stage for stage in required if stage in reason]
    # "mcp: not needed" is about that stage, even if it is not a required one.
    is_about_a_stage = any(reason.startswith(f"{stage}:") for stage in STAGES)
    if named or is_about_a_stage:
        return named
    return list(required)
