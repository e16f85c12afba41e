"""The files of .agent-os/ that say how a task's run goes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cco_action.policy import names
from cco_action.policy.document import Document

DEFAULT_PHASES = ("route", "plan", "review", "dispatch", "execute", "report")
_ACTIVE_TOOL_STATUSES = ("enabled", "recommended", "configured", "indexed")
# The other stages list their types under `<stage>_task_types`.
_TASK_TYPE_KEYS = {"orchestrator": "subagent_task_types"}


class Tool(NamedTuple):
    """An entry of the tool registry."""

    id: str
    kind: str | None
    task_types: list[str]  # "*" stands for all

    def fits(self, task_type: str) -> bool:
        return "*" in self.task_types or task_type in self.task_types


class TaskSettings:
    """The settings under .agent-os/ that hold for every task."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self._documents = documents

    def required_phases(self, task_type: str) -> list[str]:
        by_type = self._get(names.PHASE_POLICY, "required_phases", default={})
        phases = by_type.get(task_type) or by_type.get("default") or DEFAULT_PHASES
        return [phase.lower() for phase in phases]

    @property
    def effect_policy(self) -> dict[str, Any]:
        return {"strictness": "observe", **self._get(names.EFFECT_POLICY, "effect_policy", default={})}

    @property
    def is_postflight_required(self) -> bool:
        return bool(self._get(names.FABRIC_LINK, "runtime_contract", "postflight_required"))

    @property
    def governance_root(self) -> str | None:
        """The folder that holds the postflight hook."""
        folder: str | None = self._get(names.FABRIC_LINK, "shared_fabric", "governance_root")
        return folder

    @property
    def active_tools(self) -> list[Tool]:
        tools = []
        for record in self._get(names.TOOL_REGISTRY, "tools", default=()):
            if "id" in record and record.get("status") in _ACTIVE_TOOL_STATUSES:
                task_types = _split_commas(record.get("task_fit", ["*"]))
                tools.append(Tool(record["id"], record.get("kind"), task_types))
        return tools

    @property
    def stage_order(self) -> list[str]:
        """Empty if the dispatch policy gives none."""
        return self._dispatch_list("default_order")

    def task_types_of_stage(self, stage: str) -> list[str]:
        return self._dispatch_list(_TASK_TYPE_KEYS.get(stage, f"{stage}_task_types"))

    @property
    def needs_a_person(self) -> list[str]:
        """The types and risks of task for which a person is to be consulted."""
        return self._dispatch_list("human_gate_for") + self._dispatch_list("consult_for_risks")

    def _dispatch_list(self, key: str) -> list[str]:
        return _split_commas(self._get(names.DISPATCH_POLICY, "dispatch_policy", key, default=[]))

    def _get(self, file: str, *keys: str, default: Any = None) -> Any:
        if file not in self._documents:
            return default
        return self._documents[file].get(*keys, default=default)


def _split_commas(items: list[str]) -> list[str]:
    """Older files write a list as one string, such as `chore,feature`."""
    return [word.strip() for item in items for word in item.split(",")]
