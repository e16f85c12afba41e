"""Everything that can block a run, in the order that its diagnostics have. Nothing here writes."""

import os
from collections.abc import Callable
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position, locate
from cco_action.engine.policies import policy_entries
from cco_action.engine.trust import Trust, find_trust
from cco_action.errors import CcoError, MissingHistory
from cco_action.escape import shell_word
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.git.shadow import GitDir
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner import routing, verify
from cco_action.runner.contract import Contract
from cco_action.runner.routing import Choice, Tier
from cco_action.runner.workspace.in_place.layout import Layout
from cco_action.runner.workspace.in_place.scope import Limits

# Gives the contract, from a file or from a task of the default branch.
ContractSource = Callable[[Trust], Contract]


class Plan(NamedTuple):
    limits: Limits
    settings: RunnerSettings
    tiers: list[Tier]
    layout: Layout
    excludes: str


def trusted_policy(trust: Trust) -> Policy:
    """A repository with no default branch and no policy files runs under the built-in rules."""
    if trust.is_lost and not policy_entries(trust.repo.files(trust.repo.head)):
        return trust.policy
    try:
        return trust.require_policy()
    except CcoError as error:
        raise CcoError("policy_invalid", error.cause, error.fix) from None


def plan(work_tree: str, source: ContractSource, choice: Choice) -> Plan:
    with Repo.open(work_tree) as repo:
        if not os.path.samefile(repo.work_tree, work_tree):  # the run would watch the wrong folder
            raise CcoError(
                "not_a_repository",
                f"{work_tree} has a .git, but git says that the work tree is {repo.work_tree}.",
                "Run cco there, or put that .git or its core.worktree right.",
            )
        trust = find_trust(repo, use_cache=False)  # an earlier agent could have written the cache
        contract = source(trust)
        policy = trusted_policy(trust)
        settings = policy.runner
        routing.require_task_class(choice, settings)
        verify.check_allowed(contract.verify_commands, policy)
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


def _require_clean(repo: Repo, prefix: str, settings: RunnerSettings, contract: Contract) -> None:
    top = os.path.normpath(repo.work_tree or ".")
    git = f"git -C {shell_word(top)}" if prefix else "git"
    operation = worktree.unfinished_operation(repo)
    if operation:
        raise CcoError(
            "dirty_worktree",
            f"A git {operation} is in progress{f' in {prefix}' if prefix else ''}.",
            f"Finish it, or run `{git} {operation} --abort`.",
        )
    scratch = PatternList(map(Pattern, settings.scratch), Dialect.ALLOW)
    status = worktree.status(repo)
    contracts = [path for path, code in status.items() if code == "??" and f"{top}/{path}" == contract.file]
    dirty = [
        path
        for path, code in status.items()
        if code != "??" or not (path in contracts or scratch.match(prefix + path))
    ]
    if not dirty:
        return
    listed = ", ".join(prefix + path for path in dirty[:5]) + (
        f" and {len(dirty) - 5:,} more" if len(dirty) > 5 else ""
    )
    if not repo.head:
        fix = "Make a first commit of them."
    elif all(status[path] == " M" and os.path.exists(f"{top}/{path}/.git") for path in dirty):
        fix = f"Commit the submodules' new positions, or run `{git} submodule update`."
    else:
        keep = "".join(f" -- :/ {shell_word(f':(top,literal,exclude){path}')}" for path in contracts)
        fix = f"Commit them, or run `{git} stash push --include-untracked{keep}`."
    raise CcoError("dirty_worktree", f"The work tree has uncommitted changes: {listed}.", fix)
