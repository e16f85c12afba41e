"""Everything that can block a run, in the order in which it is reported. Nothing of the user's is written."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position, locate
from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import Trust, find_trust
from cco_action.errors import CcoError, MissingHistory
from cco_action.git.repo import Repo
from cco_action.policy.model import Policy
from cco_action.policy.stored import policy_entries
from cco_action.runner import routing, verify
from cco_action.runner.contract import Contract, Limits
from cco_action.runner.place import RunPlace
from cco_action.runner.record import RunRecord
from cco_action.runner.retesting import tests_of_a_run
from cco_action.runner.routing import ExecutorChoice, Tier
from cco_action.runner.workspace.interface import Workspace

# Gives the contract, from a file or from a task of the default branch.
ContractSource = Callable[[Trust], Contract]


class RunPlan(NamedTuple):
    """What preflight has settled: the limits, the executors to try, and the commit to start from."""

    limits: Limits
    tiers: list[Tier]
    start_commit: str | None

    def record(self, choice: ExecutorChoice, place: RunPlace, isolated: bool) -> RunRecord:
        contract = self.limits.contract
        if choice.command:  # with the program's full path, since a retry may start in another folder
            choice = choice._replace(command=self.tiers[0].agent.command)
        asked = {**contract.as_json(), **place.as_json()}
        return RunRecord(contract.goal, asked, choice._asdict(), self.start_commit, isolated, os.getpid())


@contextlib.contextmanager
def opened(work_tree: str) -> Iterator[Trust]:
    """The user's repository. This is the one time that a run loads the policy."""
    with Repo.open(work_tree) as repo:
        _require_top_of(repo, work_tree)
        reader = PolicyReader(repo, use_cache=False)  # an earlier agent could have written the cache
        yield find_trust(repo, reader=reader)


def plan(
    work_tree: str, user_trust: Trust, source: ContractSource, choice: ExecutorChoice, workspace: Workspace
) -> RunPlan:
    trust = workspace.enter(user_trust)
    contract = source(trust)
    policy = trusted_policy(trust)
    if contract.timeout_seconds:
        policy.runner = policy.runner._replace(timeout_seconds=contract.timeout_seconds)
    routing.require_task_class(choice, policy.runner)
    verify.check_allowed(contract.verify_commands, policy, contract.typed_commands)
    tiers = routing.tiers(choice, policy.runner, work_tree)
    tests = tests_of_a_run(trust.repo, policy, contract.verify_commands)
    limits = Limits(policy, contract, _position(user_trust, trust.repo.head), tests=tests)
    workspace.check_ready(user_trust.repo, limits)
    return RunPlan(limits, tiers, trust.repo.head)


def trusted_policy(trust: Trust) -> Policy:
    """The policy that the run is judged by.

    A repository with no default branch and no policy files runs under the built-in rules.
    """
    if trust.is_lost and not policy_entries(trust.repo.files(trust.repo.head)):
        return trust.policy
    try:
        return trust.require_policy()
    except CcoError as error:
        raise CcoError("policy_invalid", error.cause, error.fix) from None


def _require_top_of(repo: Repo, work_tree: str) -> None:
    """Refuse if git takes another folder for the work tree, since the run would watch the wrong one."""
    if not os.path.samefile(repo.work_tree, work_tree):
        raise CcoError(
            "not_a_repository",
            f"{work_tree} has a .git, but git says that the work tree is {repo.work_tree}.",
            "Run cco there, or put that .git or its core.worktree right.",
        )


def _position(trust: Trust, head: str | None) -> Position:
    heads = [head] if head else []
    try:
        return locate(trust.repo, trust.tips.values(), None, [heads])[0]
    except MissingHistory:
        return Position(trust.commit, heads, [])  # in a shallow clone, all of HEAD counts as on the base
