"""Entries of the policy that can have no effect."""

from collections.abc import Sequence

from cco_action.adopt.doctor.check import Check
from cco_action.adopt.doctor.idle_names import idle_name_entries
from cco_action.adopt.doctor.idle_paths import idle_path_entries
from cco_action.policy.model import Policy


def idle_entries(policy: Policy, paths: Sequence[str]) -> list[Check]:
    """An entry that is idle for several reasons is named once, with the first."""
    by_entry: dict[str, Check] = {}
    # Under version 1, a ! before a built-in path of version 2 still ends its warnings.
    for check in (*idle_path_entries(policy.as_version_2, paths), *idle_name_entries(policy)):
        entry = check.detail.partition(" has no effect: ")[0]
        by_entry.setdefault(entry, check)
    return list(by_entry.values())
