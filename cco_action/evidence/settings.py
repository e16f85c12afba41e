"""The phase, dispatch, effect and postflight settings that a run pins, and whether they ask for enough."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.stages import stages_for
from cco_action.policy.tasks import Task

_STRICTNESS = ("off", "observe", "warn", "enforce")  # from the loosest


def settings_pins(policy: Policy, task: Task) -> dict[str, Any]:
    settings = policy.task_settings
    return {
        "phases": settings.required_phases(task.type),
        "stages": {each.stage: each.tools for each in stages_for(settings, task) if each.required},
        "effects": settings.effect_policy,
        "postflight": {
            "required": settings.is_postflight_required,
            "governance_root": settings.governance_root,
        },
    }


def _has_phases(pinned: list[str], required: list[str]) -> bool:
    """Each required phase is there, in the required order."""
    remaining = iter(pinned)
    return all(phase in remaining for phase in required)


def _has_stages(pinned: dict[str, list[str]], required: dict[str, list[str]]) -> bool:
    """Each required stage is there, and no further tool can stand for it."""
    return all(stage in pinned and set(pinned[stage]) <= set(tools) for stage, tools in required.items())


def _has_effects(pinned: dict[str, Any], required: dict[str, Any]) -> bool:
    if required["strictness"] == "off":
        return True
    if _STRICTNESS.index(pinned["strictness"]) < _STRICTNESS.index(required["strictness"]):
        return False
    return covers_outputs(pinned) or not covers_outputs(required)


def covers_outputs(effect_policy: Mapping[str, Any]) -> bool:
    """Whether each declared output needs an assertion."""
    return "declared_outputs" in effect_policy.get("required_for", ["declared_outputs"])


def _has_postflight(pinned: dict[str, Any], required: dict[str, Any]) -> bool:
    return not required["required"] or pinned == required


class PinnedSetting(NamedTuple):
    """One kind of setting: its key in the pins, its file, and the test of whether a pinned value is enough."""

    pin: str
    file: str
    is_enough: Callable[[Any, Any], bool]


_SETTINGS = (
    PinnedSetting("phases", names.PHASE_POLICY, _has_phases),
    PinnedSetting("stages", f"{names.DISPATCH_POLICY} with {names.TOOL_REGISTRY}", _has_stages),
    PinnedSetting("effects", names.EFFECT_POLICY, _has_effects),
    PinnedSetting("postflight", names.FABRIC_LINK, _has_postflight),
)


def looser_settings(pinned: Mapping[str, Any], required: Mapping[str, Any]) -> list[PinnedSetting]:
    """The settings in which `pinned` asks for less than `required`. To ask for more is fine."""
    return [setting for setting in _SETTINGS if not _is_enough(setting, pinned, required)]


def _is_enough(setting: PinnedSetting, pinned: Mapping[str, Any], required: Mapping[str, Any]) -> bool:
    try:
        return setting.is_enough(pinned[setting.pin], required[setting.pin])
    except (LookupError, TypeError, ValueError):  # a ledger that cco did not write may hold anything
        return False
