"""Entries of the policy that can have no effect, or that a floor overrides."""

from collections.abc import Sequence

from cco_action.adopt.doctor.check import Check
from cco_action.adopt.doctor.floors import floor_checks
from cco_action.adopt.doctor.idle_areas import idle_areas
from cco_action.adopt.doctor.idle_names import idle_name_entries
from cco_action.adopt.doctor.idle_paths import idle_path_entries
from cco_action.policy.model import Policy


def idle_entries(policy: Policy, paths: Sequence[str]) -> list[Check]:
    """An entry that is idle for several reasons is named once, with the first."""
    by_entry: dict[str, Check] = {}
    own = Policy(policy.documents, policy.links)
    for check in (*idle_path_entries(own, paths), *idle_name_entries(own), *idle_areas(policy, paths)):
        entry = check.detail.partition(" has no effect: ")[0]
        by_entry.setdefault(entry, check)
    return [*by_entry.values(), *floor_checks(policy)]
