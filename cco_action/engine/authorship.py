"""Whether a change is an agent's."""

import re
from collections.abc import Sequence

from cco_action.model.change import Commit
from cco_action.policy.model import Policy

_NO_REPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.[^@]+", re.IGNORECASE)


def agent_reason(policy: Policy, branch: str | None, actor: str | None, declared: str | None) -> str | None:
    """`declared` is the reason when the caller says outright that this is an agent."""
    pattern = policy.agent_branches.match(branch) if branch else None
    if pattern:
        return f"{pattern.text} is an agent branch"
    return declared or policy.agent_actor(actor)


def person_reason(branch: str | None, actor: str | None) -> str:
    who = f"{actor} is not an agent actor" if actor else "no agent actor is named"
    return f"{branch} is not an agent branch, and {who}" if branch else who


def agent_commits(policy: Policy, commits: Sequence[Commit]) -> list[Commit]:
    """Those that an agent actor authored, by its no-reply address."""
    return [
        c for c in commits if (found := _NO_REPLY.fullmatch(c.author_email)) and policy.agent_actor(found[1])
    ]
