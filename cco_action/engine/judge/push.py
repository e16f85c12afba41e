"""Judge the ref updates of one push."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine.actor import Actor
from cco_action.engine.collect.commits import Span, changes
from cco_action.engine.evaluate import evaluate
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.judge.change import judge_change, may_touch_policy, skipped
from cco_action.engine.judge.intake import judge_intake
from cco_action.engine.request import BranchRequest, attribute
from cco_action.engine.trust import HEADS, Trust, default_candidates, find_trust
from cco_action.errors import CcoError
from cco_action.git import history
from cco_action.git.repo import Ref, Repo
from cco_action.model.change import Change
from cco_action.model.verdict import Verdict
from cco_action.rules.context import Authorship, Context, PushedRef, Scope

# A forge keeps these itself, for pull requests that are judged by their branches.
_FORGE_REFS = ("refs/pull/", "refs/merge-requests/")

# Marks on a trusted branch only warn, which is not worth a server's time limit when a whole history is pushed.
_MAX_COMMITS_WARNED_OF = 1000


class Update(NamedTuple):
    ref: str
    old: str | None  # None when the push creates the ref
    new: str | None  # None when it deletes it

    @property
    def name(self) -> str:
        return self.ref.removeprefix(HEADS)

    @property
    def is_branch(self) -> bool:
        return self.ref.startswith(HEADS)


def judge_push(
    repo: Repo,
    updates: Sequence[Update],
    actor: Actor,
    policy_ref: str | None = None,
    task_id: str | None = None,
) -> list[Verdict]:
    """`repo.refs` are as they were before the push."""
    updates = [_through_symbolic_ref(repo, each) for each in updates if not each.ref.startswith(_FORGE_REFS)]
    if not updates:
        return []
    trust = find_trust(repo, policy_ref)
    trusted_refs = _trusted_refs(trust, updates, policy_ref)

    agent_reason = actor.declared or trust.policy.agent_actor(actor.login)
    if agent_reason:
        verdicts, remaining = _judge_refs(trust, updates, trusted_refs, Authorship(agent_reason))
    else:
        trusted = [each for each in updates if each.ref in trusted_refs]
        remaining = [each for each in updates if each.is_branch and each.ref not in trusted_refs]
        verdicts = _judge_trusted_updates(trust, trusted, remaining, actor)
        if any(verdict.exit_code for verdict in verdicts):
            return verdicts
        if trusted:  # the other branches go by the policy that this push leaves
            trust = find_trust(repo, policy_ref, _refs_after(repo, trusted))

    to_judge = [each for each in remaining if each.new]
    if trust.broken and len(to_judge) < len(updates):
        trust.require_policy()  # only a repair may pass, and a deletion or a tag is none
    requests = [
        BranchRequest(each.name, actor, "push", _commit(repo, each), task_id=task_id, old_head=each.old)
        for each in to_judge
    ]
    return [*verdicts, *judge_branches(trust, requests)]


def _through_symbolic_ref(repo: Repo, update: Update) -> Update:
    ref = repo.refs.get(update.ref)
    if ref and ref.points_to:
        return update._replace(ref=ref.points_to)
    return update


def _trusted_refs(trust: Trust, updates: Sequence[Update], policy_ref: str | None) -> set[str]:
    """The default branch, any ref that would take its place, and the pushed branches that the policy trusts."""
    defaults = default_candidates(trust.repo, policy_ref)
    if trust.ref in defaults:
        defaults = defaults[: defaults.index(trust.ref) + 1]
    return {*defaults, *(each.ref for each in updates if each.is_branch and trust.policy.trusts(each.name))}


def _judge_refs(
    trust: Trust, updates: Sequence[Update], trusted_refs: set[str], authorship: Authorship
) -> tuple[list[Verdict], list[Update]]:
    """The verdicts on refs that an agent may not move, and the updates whose content is still to be judged."""
    nothing = trust.repo.files(None)
    no_content = Change.between(nothing, nothing)
    context = Context(trust.require_policy(), "push", authorship, scope=Scope())
    verdicts, remaining = [], []
    for update in updates:
        pushed_ref = PushedRef(update.ref, update.ref in trusted_refs)
        verdict = evaluate(no_content, context._replace(branch=update.name, pushed_ref=pushed_ref))
        if verdict.findings:
            verdicts.append(verdict._replace(base=update.old, head=update.new, notes=trust.notes))
        else:
            remaining.append(update)
    return verdicts, remaining


def _judge_trusted_updates(
    trust: Trust, trusted: Sequence[Update], others: Sequence[Update], person: Actor
) -> list[Verdict]:
    # An agent's branch counts as it stands, also if this push deletes it, and as this push leaves it.
    tips = [
        (name.removeprefix(HEADS), ref.oid) for name, ref in trust.repo.refs.items() if name.startswith(HEADS)
    ]
    tips += [(each.name, each.new) for each in others if each.new]
    verdicts = []
    for update in trusted:
        verdicts.append(_judge_persons_update(trust, update, person))
        if update.new and trust.commit:
            verdicts += judge_intake(trust, update.ref, update.old, update.new, tips)
    return verdicts


def _judge_persons_update(trust: Trust, update: Update, person: Actor) -> Verdict:
    request = BranchRequest(
        update.name, person, "push", update.new, update.old or trust.commit, is_trusted=True
    )
    if not update.new:
        return skipped(trust, request)
    commits = []
    if request.base:
        known = [request.base, *trust.tips.values()]
        commits = history.new_commits(trust.repo, [update.new], known, _MAX_COMMITS_WARNED_OF)
    whose = attribute(trust, request, commits)
    if not whose.widest.has_agent_work and not may_touch_policy(trust, request):
        return skipped(trust, request)
    trust = trust._replace(is_lost=False)  # this may be the push that brings the default branch
    position = Span.replacing(request.base, update.new).position._replace(commits=commits)
    span = Span(update.new, position, with_each_commit=whose.widest.has_agent_work)
    (verdict,) = (judge_change(trust, request, change, whose) for change in changes(trust.repo, [span]))
    return verdict


def _refs_after(repo: Repo, updates: Sequence[Update]) -> dict[str, Ref]:
    refs = dict(repo.refs)
    for update in updates:
        if update.new:
            refs[update.ref] = Ref(update.new)
        else:
            refs.pop(update.ref, None)
    return refs


def _commit(repo: Repo, update: Update) -> str | None:
    if update.is_branch:
        return update.new  # git lets a branch hold nothing else
    found = repo.commit(update.new or "")
    if not found:
        cause = f"{update.ref} would not name a commit, so cco cannot judge it."
        raise CcoError("unknown_ref", cause, "Push commits to a branch.")
    return found
