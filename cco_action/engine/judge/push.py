"""Judge the ref updates of one push."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from cco_action.engine import request as decide
from cco_action.engine.actor import Actor
from cco_action.engine.collect.commits import replacing
from cco_action.engine.evaluate import of_findings
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.intake import judge_intake
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust, default_candidates, find_trust
from cco_action.errors import CcoError
from cco_action.git.repo import Ref, Repo
from cco_action.model.verdict import Verdict
from cco_action.rules import protected_ref
from cco_action.rules.context import Subject

_FORGE_REFS = ("refs/pull/", "refs/merge-requests/")


class Update(NamedTuple):
    ref: str
    old: str | None  # None when the push creates the ref
    new: str | None  # None when it deletes it

    @property
    def name(self) -> str:
        return self.ref.removeprefix(HEADS)


def judge_push(
    repo: Repo,
    updates: Sequence[Update],
    who: Actor,
    policy_ref: str | None = None,
    task_id: str | None = None,
) -> list[Verdict]:
    """`repo.refs` are as they were before the push."""
    updates = [
        each._replace(ref=repo.refs.get(each.ref, Ref("")).points_to or each.ref)
        for each in updates
        if not each.ref.startswith(_FORGE_REFS)
    ]
    if not updates:
        return []
    trust = find_trust(repo, policy_ref)
    defaults = default_candidates(repo, policy_ref)
    defaults = defaults[: defaults.index(trust.ref) + 1] if trust.ref in defaults else defaults
    trusted = [
        each
        for each in updates
        if each.ref in defaults or (each.ref.startswith(HEADS) and trust.policy.trusts(each.name))
    ]
    agent = who.declared or trust.policy.agent_actor(who.login)
    verdicts = []
    if agent:
        policy = trust.require_policy()
        refused = {
            each: found for each in updates if (found := protected_ref.check(each.ref, each in trusted))
        }
        for each, found in refused.items():
            verdicts.append(
                of_findings(policy, Subject(each.name, agent, "push"), found)._replace(
                    base=each.old, head=each.new
                )
            )
        rest = [each for each in updates if each not in refused]
    else:
        rest = [each for each in updates if each not in trusted and each.ref.startswith(HEADS)]
        if trusted:
            after = {name: at for name, at in repo.refs.items() if name not in {each.ref for each in trusted}}
            after |= {each.ref: Ref(each.new) for each in trusted if each.new}
            verdicts += _by_a_person(trust, trusted, rest, who)
            if any(verdict.exit_code for verdict in verdicts):
                return verdicts
            trust = find_trust(repo, policy_ref, after)
    if trust.broken:
        _only_a_repair(trust, updates, rest)
    asks = [
        BranchRequest(each.name, who, "push", _commit(repo, each), task_id=task_id)
        for each in rest
        if each.new
    ]
    return [*verdicts, *judge_branches(trust, asks)]


def _only_a_repair(trust: Trust, updates: Sequence[Update], judged: Sequence[Update]) -> None:
    if any(not each.new or each not in judged for each in updates):
        trust.require_policy()


def _commit(repo: Repo, update: Update) -> str | None:
    if update.ref.startswith(HEADS):
        return update.new  # git lets a branch hold nothing else
    found = repo.commit(update.new or "")
    if not found:
        raise CcoError(
            "unknown_ref",
            f"{update.ref} would not name a commit, so cco cannot judge it.",
            "Push commits to a branch.",
        )
    return found


def _by_a_person(
    trust: Trust, trusted: Sequence[Update], others: Sequence[Update], who: Actor
) -> list[Verdict]:
    repo, verdicts = trust.repo, []
    # The agents' branches as they stand, as this push leaves them, and as it found those that it deletes.
    branches = {name[len(HEADS) :]: at.oid for name, at in repo.refs.items() if name.startswith(HEADS)}
    tips = [*branches.items(), *((each.name, each.new) for each in others if each.new)]
    for update in trusted:
        ask = BranchRequest(update.name, who, "push", update.new, update.old or trust.commit)
        verdict = decide.skipped(ask)
        if update.new and decide.may_touch_policy(trust, repo.files(ask.base), repo.files(update.new)):
            with ExitStack() as stack:
                change = replacing(repo, ask.base, update.new, stack)
                verdict = decide.for_person(trust._replace(is_lost=False), ask, change)
        verdicts.append(verdict)
        if update.new and trust.commit:
            verdicts += judge_intake(trust, update.ref, update.old, update.new, tips)
    return verdicts
