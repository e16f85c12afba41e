"""The branches around the one that is judged. A refusal names them, so that nobody blames or rewrites the wrong one."""

from functools import lru_cache
from itertools import chain

from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.trust import HEADS, ORIGIN, Trust, short_name
from cco_action.escape import shell_word
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change
from cco_action.policy.model import Policy
from cco_action.policy.stored import policy_entries
from cco_action.rules.context import OtherBranch


def branches_below(trust: Trust, branch: str | None, change: Change) -> dict[str, OtherBranch]:
    """Each commit of the change that a person's branch has too, oldest first, with that branch."""
    if not change.commits:
        return {}
    tips, graph = _peoples_work(trust.repo, trust.policy, tuple(trust.tips.items()))
    if not any(graph.get(commit.id) for commit in change.commits):
        return {}
    with_the_head = graph.ids_reaching(change.head.root)
    trusted_names = set(map(short_name, trust.tips))
    owners: dict[str, OtherBranch] = {}
    for ref, tip in tips.items():
        name = short_name(ref)
        if name == branch:
            continue
        is_unpushed = name in trusted_names and ref.startswith(HEADS)
        # A branch that has the head is a copy of this one, or builds on it.
        if is_unpushed or tip not in with_the_head:
            for commit in graph.walk([tip], stop_at=owners).commits:
                owners[commit.id] = OtherBranch(name, is_unpushed)
    return {commit.id: owners[commit.id] for commit in change.commits if commit.id in owners}


@lru_cache(maxsize=1)  # every refused branch of a push asks the same
def _peoples_work(
    repo: Repo, policy: Policy, trusted_items: tuple[tuple[str, str], ...]
) -> tuple[dict[str, str], Graph]:
    """The tips of people's branches, and their commits that no trusted branch has."""
    trusted = dict(trusted_items)
    tips = _peoples_tips(repo, policy, trusted)
    if not tips:
        return {}, Graph([])
    return tips, Graph(history.new_commits(repo, tips.values(), trusted.values()))


def _peoples_tips(repo: Repo, policy: Policy, trusted: dict[str, str]) -> dict[str, str]:
    """By full name, with the local copies of trusted branches first."""
    trusted_names, trusted_tips = set(map(short_name, trusted)), set(trusted.values())
    tips = {}
    for ref, at in sorted(repo.refs.items(), key=lambda item: short_name(item[0]) not in trusted_names):
        name = short_name(ref)
        if at.points_to or at.oid in trusted_tips:
            continue
        if not policy.agent_branches.match(name):
            tips[ref] = at.oid
    return tips


def base_name(trust: Trust, base: str | None) -> str | None:
    """A branch that stands at this commit, as the user would type it. A trusted one comes first."""
    trusted = (ref for ref, tip in trust.tips.items() if tip == base and ref != base)
    others = (ref for ref, at in trust.repo.refs.items() if at.oid == base and not at.points_to)
    for ref in chain(trusted, others):
        return ref.removeprefix(HEADS).removeprefix("refs/remotes/")
    return None


def destination(trust: Trust, branch: str | None, is_trusted: bool) -> str | None:
    """The trusted branch where this branch's commits land. None for a fork's branch with the default one's name."""
    if branch and is_trusted:
        return branch
    default = short_name(trust.ref) if trust.ref else None
    return default if default != branch else None


def unpushed_policy(trust: Trust) -> str | None:
    """The local copy of the default branch, if it has new commits with another policy."""
    if not trust.ref or not trust.commit or not trust.ref.startswith(ORIGIN):
        return None
    repo, name = trust.repo, short_name(trust.ref)
    local = repo.refs.get(HEADS + name)
    if not local or policy_entries(repo.files(local.oid)) == policy_entries(repo.files(trust.commit)):
        return None
    return name if history.count(repo, [local.oid], trust.tips.values()) else None


def push_command(repo: Repo, branch: str) -> str:
    """It pushes this branch from anywhere, with or without an upstream."""
    remotes = [key[len("remote.") : -len(".url")] for key, _ in repo.settings if _is_remote_url(key)]
    preferred = (
        repo.setting(f"branch.{branch}.pushremote"),
        repo.setting("remote.pushdefault"),
        repo.setting(f"branch.{branch}.remote"),
        "origin",
        *remotes,
    )
    remote = next((name for name in preferred if name in remotes), None) or "origin"
    return f"git push -u {shell_word(remote)} {shell_word(branch)}"


def _is_remote_url(key: str) -> bool:
    return key.startswith("remote.") and key.endswith(".url")
