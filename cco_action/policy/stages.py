"""The stages of dispatch: which of them a task should consider, and which it must use."""

from typing import NamedTuple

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
