"""Whether a change, or a commit in it, is an agent's."""

import re
from collections.abc import Sequence

from cco_action.engine.actor import Actor
from cco_action.model.commit import Commit
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship

_NO_REPLY_ADDRESS = r"(?i)(?:\d+\+)?(?P<login>[^@]+)@users\.noreply\.[^@]+"


def of_branch(policy: Policy, branch: str | None, actor: Actor) -> Authorship:
    """What the branch's name and the actor say, before any commit is read."""
    pattern = policy.agent_branches.match(branch) if branch else None
    if pattern:
        return Authorship(f"{pattern.text} is an agent branch")
    reason = actor.declared or policy.agent_actor(actor.login)
    if reason:
        return Authorship(reason)
    return of_person(branch, actor)


def of_person(branch: str | None, actor: Actor) -> Authorship:
    reason = "no agent actor is named"
    if actor.login:
        reason = f"{actor.login} is not an agent actor"
    if branch:
        reason = f"{branch} is not an agent branch, and {reason}"
    return Authorship(reason, is_agent=False)


def with_commits(authorship: Authorship, policy: Policy, commits: Sequence[Commit]) -> Authorship:
    """A person's change may hold commits that agents made."""
    found = agent_commits(policy, commits)
    if authorship.is_agent or not found:
        return authorship
    return Authorship("an agent actor authored some of the commits", is_agent=False, agent_commits=found)


def agent_commits(policy: Policy, commits: Sequence[Commit]) -> list[Commit]:
    """Those that an agent actor authored, by its no-reply address."""
    found = []
    for commit in commits:
        address = re.fullmatch(_NO_REPLY_ADDRESS, commit.author_email)
        if address and policy.agent_actor(address["login"]):
            found.append(commit)
    return found
