"""A second look at a change, whose findings only warn.

An upgrade refuses nothing new by itself, so a policy of version 1 is warned of what version 2 would refuse.
The same goes for agents' commits in a push that a person answers for.
"""

from typing import NamedTuple

from cco_action.model.paths import PathSet
from cco_action.policy.builtin import NAMES_GATED_FROM_VERSION_2
from cco_action.rules.context import Context, InVersion1


class Advisory(NamedTuple):
    context: Context  # under version 2, with the widest view of whose work it is
    sees_more_work: bool  # it takes more of the change for an agent's than the enforced view does
    previews_version_2: bool

    def needs_rule(self, in_version_1: InVersion1, paths: PathSet) -> bool:
        if in_version_1 == "same":
            return self.sees_more_work  # on the same work, it would find the same again
        if in_version_1 == "narrower" and not self.sees_more_work:
            return not paths.names.isdisjoint(NAMES_GATED_FROM_VERSION_2)
        if in_version_1 == "absent" and self.previews_version_2:
            return self.context.stage != "push"  # an upgrade must not slow a server
        return True


def advisory_for(context: Context) -> Advisory | None:
    """None if a second look could find nothing more."""
    widest = context.advisory or context.authorship
    if not widest.has_agent_work:
        return None
    sees_more_work = widest.is_wider_than(context.authorship)
    previews_version_2 = context.policy.version == 1
    if not sees_more_work and not previews_version_2:
        return None
    wider = context._replace(policy=context.policy.as_version_2, authorship=widest)
    return Advisory(wider, sees_more_work, previews_version_2)
