"""What counts as using a required stage of dispatch, or as excusing it."""

import re
from collections.abc import Mapping, Sequence

from cco_action.evidence.ledger import LedgerRecord
from cco_action.policy.stages import STAGES


def unused_stages(
    required: Mapping[str, Sequence[str]], capability_events: Sequence[LedgerRecord]
) -> list[str]:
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
    """The stages that a skip reason excuses: those that it names, or all if it names none."""
    if not skip_reason:
        return []
    reason = re.sub("[- ]", "_", skip_reason.lower())
    named = [stage for stage in required if stage in reason]
    # "mcp: not needed" is about that stage, even if it is not a required one.
    is_about_a_stage = any(reason.startswith(f"{stage}:") for stage in STAGES)
    if named or is_about_a_stage:
        return named
    return list(required)
