"""How much of a change is an agent's, and whose."""

import os
import re
from collections.abc import Sequence

from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Graph
from cco_action.git.repo import Repo
from cco_action.model.commit import Commit
from cco_action.policy import agents, marks
from cco_action.policy.marks import Mark
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship

_MERGE_SUBJECT = r"Merge (?P<remote>remote-tracking )?branch(?:es)? (?P<names>'\S+'(?:(?:,| and) '\S+')*)"


def of_branch(policy: Policy, branch: str | None, actor: Actor, is_trusted: bool = False) -> Authorship:
    """What the branch's name and the actor say. A trusted branch is the people's whatever its name."""
    pattern = policy.agent_branches.match(branch) if branch and not is_trusted else None
    about_actor = actor.declared or policy.agent_actor(actor.login)
    names = set()
    if about_actor:
        names.add(agents.BY_LOGIN.get((actor.login or "").lower()))
    if pattern:
        names.add(agents.BY_BRANCH.get(pattern.text))
    known = frozenset(filter(None, names)) or frozenset([agents.UNNAMED])
    if pattern:
        return Authorship(f"{pattern.text} is an agent branch", agents=known)
    if about_actor:
        return Authorship(about_actor, agents=known)
    return Authorship(_why_a_person(branch, actor), is_agent=False, agents=frozenset(), has_task=False)


def with_marks(whose: Authorship, policy: Policy, commits: Sequence[Commit]) -> Authorship:
    """A mark only ever adds judging: on an agent's branch, a commit without one is the agent's too."""
    marked = {commit.id: found for commit in commits if (found := marks.marks_on(commit, policy))}
    if not marked:
        return whose
    whose = whose._replace(
        marks={oid: frozenset(mark.agent for mark in found) for oid, found in marked.items()}
    )
    if whose.is_agent:
        return whose
    ids = marked.keys() | {commit.id for commit in whose.agent_commits}
    first_id, first_marks = next(iter(marked.items()))
    return whose._replace(
        reason=f"the commit {first_id[:10]} {first_marks[0].seen}",
        agent_commits=[commit for commit in commits if commit.id in ids],
    )


def with_merged_branches(whose: Authorship, policy: Policy, commits: Sequence[Commit]) -> Authorship:
    """A merge's message shows an agent's branch, also one that has since moved or gone, or was never pushed."""
    merged = [
        (merge, name, tip)
        for merge in commits
        for name, tip in _branches_merged_by(merge)
        if policy.agent_branches.match(name)
    ]
    if whose.is_agent or not merged:
        return whose
    graph = Graph(commits)
    brought: set[str] = set()
    for merge, _, tip in merged:
        before = graph.ids_reached(merge.parents[:1])
        brought.update(commit.id for commit in graph.walk([tip], stop_at=before).commits)
    if not brought:
        return whose
    merge, name, _ = merged[0]
    return whose._replace(
        reason=f"the commit {merge.id[:10]} merges the agent branch {name}",
        agent_commits=[commit for commit in commits if commit.id in brought],
    )


def _branches_merged_by(commit: Commit) -> list[tuple[str, str]]:
    """Each name in the message that git writes for a merge, with that branch's tip."""
    found = re.match(_MERGE_SUBJECT, commit.message) if len(commit.parents) > 1 else None
    if not found:
        return []
    names = re.findall(r"'(\S+)'", found["names"])
    if found["remote"]:
        names = [name.removeprefix("refs/remotes/").partition("/")[2] for name in names]
    return list(zip(names, commit.parents[1:], strict=False))


def with_bots_commits(whose: Authorship, policy: Policy, commits: Sequence[Commit]) -> Authorship:
    """In a pull request, a commit from an agent actor's no-reply address is that agent's."""
    found = []
    for commit in commits:
        login = marks.login_at(commit.author_email)
        if login and policy.agent_actor(login):
            found.append(commit)
    if whose.is_agent or not found:
        return whose
    return whose._replace(reason="an agent actor authored some of the commits", agent_commits=found)


def with_pending_commit(whose: Authorship, policy: Policy, repo: Repo) -> Authorship:
    """The message is not written yet, so only the shell and the author can show an agent."""
    mark = marks.mark_of_shell(os.environ) or _mark_of_next_author(policy, repo)
    if not mark:
        return whose
    if whose.is_agent:
        return whose._replace(agents=whose.agents | {mark.agent})
    return Authorship(f"the commit {mark.seen}", agents=frozenset([mark.agent]), has_task=False)


def _mark_of_next_author(policy: Policy, repo: Repo) -> Mark | None:
    """git tells its hooks the author in these variables, also one that --author gave."""
    name = os.environ.get("GIT_AUTHOR_NAME") or repo.setting("author.name") or repo.setting("user.name")
    address = os.environ.get("GIT_AUTHOR_EMAIL") or repo.setting("author.email") or repo.setting("user.email")
    return marks.mark_of_author(name or "", address or "", policy)


def _why_a_person(branch: str | None, actor: Actor) -> str:
    reason = "no agent actor is named"
    if actor.login:
        reason = f"{actor.login} is not an agent actor"
    if branch:
        return f"{branch} is not an agent branch, and {reason}"
    return reason
