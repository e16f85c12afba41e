"""Everything that can block a run, in the order that its diagnostics have. Nothing here writes."""

import os
from collections.abc import Callable
from typing import NamedTuple

from cco_action.engine.ancestry import Position, locate
from cco_action.engine.policies import policy_entries
from cco_action.engine.trust import Trust, find_trust
from cco_action.errors import CcoError, MissingHistory
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.git.shadow import GitDir
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.runner import routing, verify
from cco_action.runner.contract import Contract
from cco_action.runner.layout import Layout
from cco_action.runner.routing import Choice, Tier
from cco_action.runner.scope import Limits
from cco_action.runner.settings import Settings

# Gives the contract, from a file or from a task of the default branch.
ContractSource = Callable[[Trust], Contract]


class Plan(NamedTuple):
    limits: Limits
    settings: Settings
    tiers: list[Tier]
    layout: Layout
    excludes: str


def trusted_policy(trust: Trust) -> Policy:
    """A repository with no default branch and no policy files runs under the built-in rules."""
    if trust.is_lost and not policy_entries(trust.repo.snapshot(trust.repo.head)):
        return trust.policy
    try:
        return trust.require_policy()
    except CcoError as error:
        raise CcoError("policy_invalid", error.cause, error.fix) from None


def plan(work_tree: str, source: ContractSource, choice: Choice) -> Plan:
    with Repo.open(work_tree) as repo:
        trust = find_trust(repo, use_cache=False)  # an earlier agent could have written the cache
        contract = source(trust)
        policy = trusted_policy(trust)
        verify.check_allowed(contract.verify_commands, policy)
        settings = Settings.of(policy)
        tiers = routing.tiers(choice, settings, work_tree)
        git_dirs = []
        for prefix, each in worktree.with_submodules(repo):
            _require_clean(each, prefix, settings, contract)
            git_dirs.append(GitDir.of(each, prefix))
        return Plan(
            Limits(policy, contract, _position(trust)),
            settings,
            tiers,
            Layout(work_tree, git_dirs),
            worktree.excludes(repo),
        )


def _position(trust: Trust) -> Position:
    head = trust.repo.head
    try:
        return locate(trust.repo, trust.tips.values(), None, [[head] if head else []])[0]
    except MissingHistory:
        return Position(trust.commit, [head] if head else [], [])  # then all of HEAD counts as on the base


def _require_clean(repo: Repo, prefix: str, settings: Settings, contract: Contract) -> None:
    operation = worktree.unfinished_operation(repo)
    if operation:
        where = f" in {prefix}" if prefix else ""
        raise CcoError(
            "dirty_worktree",
            f"A {operation} is in progress{where}.",
            f"Finish it, or run `git {operation} --abort`.",
        )
    scratch = PatternList(map(Pattern, settings.scratch), Dialect.ALLOW)
    dirty = [
        prefix + path
        for path, code in worktree.status(repo).items()
        if code != "??"
        or not (scratch.match(prefix + path) or os.path.join(repo.work_tree, path) == contract.file)
    ]
    if dirty:
        listed = ", ".join(dirty[:5]) + (f" and {len(dirty) - 5:,} more" if len(dirty) > 5 else "")
        where = f" in {prefix}" if prefix else ""
        raise CcoError(
            "dirty_worktree",
            f"The work tree has uncommitted changes: {listed}.",
            f"Commit them, or run `git stash --include-untracked`{where}.",
        )
