"""Judge the ref updates of one push."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine.actor import Actor, is_mirror
from cco_action.engine.evaluate import evaluate
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.policies import PolicyReader
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust, default_candidates, find_trust
from cco_action.errors import CcoError
from cco_action.git import history
from cco_action.git.repo import Ref, Repo
from cco_action.model.change import Change
from cco_action.model.verdict import Verdict
from cco_action.policy.floor import has_floor_rules, own_policy
from cco_action.policy.stored import policy_entries
from cco_action.rules.context import Authorship, Context, PushedRef, Scope

# A forge keeps these itself, for pull requests that are judged by their branches.
_FORGE_REFS = ("refs/pull/", "refs/merge-requests/")

_MIRROR = "the git setting cco.mirrorActors lists this login"
_UNDER_A_FLOOR = (
    "Under a floor, an agent may not rewrite or delete a trusted branch, or change the policy there, "
    "whatever the repository's policy says."
)
_FIRST_PUSH = (
    "This is the repository's first push, so its branches are judged only from their next update or merge on."
)


class Update(NamedTuple):
    """The move of one ref in a push."""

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
    spared_because: str | None = None,
    on_server: bool = False,
    reader: PolicyReader | None = None,
) -> list[Verdict]:
    """`repo.refs` are as they were before the push. With `spared_because`, marks on a trusted branch only warn."""
    updates = [_through_symbolic_ref(repo, each) for each in updates if not each.ref.startswith(_FORGE_REFS)]
    if not updates:
        return []
    trust = find_trust(repo, policy_ref, reader=reader)
    trusted_refs = _trusted_refs(trust, updates, policy_ref)
    push = BranchRequest(None, actor, "push", on_server=on_server)
    if is_mirror(repo, actor):
        push = push._replace(spared_because=_MIRROR)

    if refusals := _closed_by_a_floor(trust, actor, [each for each in updates if each.ref in trusted_refs]):
        return refusals
    own = own_policy(trust.policy)
    agent_reason = actor.declared or own.agent_actor(actor.login)
    if agent_reason:
        trusted_refs = _trusted_refs(trust._replace(policy=own), updates, policy_ref)
        verdicts, remaining = _judge_refs(trust, updates, trusted_refs, Authorship(agent_reason))
    else:
        trusted = [each for each in updates if each.ref in trusted_refs]
        remaining = [each for each in updates if each.is_branch and each.ref not in trusted_refs]
        to_trusted = push._replace(is_trusted=True, spared_because=spared_because or push.spared_because)
        to_trusted = to_trusted._replace(
            is_forges_merge=on_server and bool(spared_because) and not push.spared_because
        )
        verdicts = _judge_trusted_updates(trust, to_trusted, trusted, remaining)
        if any(verdict.exit_code for verdict in verdicts):
            return verdicts
        if remaining and _is_first_push(trust, trusted, remaining):
            return [
                *verdicts,
                Verdict("there is no earlier policy to judge by", skipped=True, notes=[_FIRST_PUSH]),
            ]
        if trusted:  # the other branches go by the policy that this push leaves
            trust = find_trust(repo, policy_ref, _refs_after(repo, trusted), trust.reader)

    to_judge = [each for each in remaining if each.new]
    if trust.broken and len(to_judge) < len(updates):
        trust.require_policy()  # only a repair may pass, and a deletion or a tag is none
    requests = []
    for update in to_judge:
        request = push._replace(
            branch=update.name, head=_commit(repo, update), task_id=task_id, old_head=update.old
        )
        # Only warn mode lets an agent update a trusted branch. No merge follows, so no approval can wait for one.
        requests.append(request._replace(stage="merge") if update.ref in trusted_refs else request)
    return [*verdicts, *judge_branches(trust, requests)]


def _closed_by_a_floor(trust: Trust, actor: Actor, trusted: Sequence[Update]) -> list[Verdict]:
    """A repository may let an agent add commits to a trusted branch. Anything more would get around a floor's rules."""
    agent_reason = actor.declared or trust.policy.agent_actor(actor.login)
    if not agent_reason or not has_floor_rules(trust.policy):
        return []
    closed = [update for update in trusted if not _only_adds_work(trust, update)]
    enforcing = trust._replace(policy=trust.policy.with_settings(mode="enforce"))
    verdicts, _ = _judge_refs(enforcing, closed, {update.ref for update in closed}, Authorship(agent_reason))
    return [verdict.with_note(_UNDER_A_FLOOR) for verdict in verdicts]


def _only_adds_work(trust: Trust, update: Update) -> bool:
    """It drops no commit, and leaves the policy, which names the approvers, as it is."""
    repo, old = trust.repo, update.old or trust.commit
    if not update.new or not old or (update.old and history.new_commits(repo, [old], [update.new])):
        return False
    return policy_entries(repo.files(old)) == policy_entries(repo.files(update.new))


def _is_first_push(trust: Trust, trusted: Sequence[Update], others: Sequence[Update]) -> bool:
    """A person brings an existing project to a server that has no default branch yet."""
    if trust.commit or trust.is_lost:
        return False
    # The server's HEAD may not name the project's default branch yet.
    return bool(trusted) or any(not trust.policy.agent_branches.match(each.name) for each in others)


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
        # Warn mode lets the ref move, but a floor must still see its content.
        is_for_the_floor = trust.policy.floors and update.is_branch and not verdict.exit_code
        if not verdict.findings or is_for_the_floor:
            remaining.append(update)
    return verdicts, remaining


def _judge_trusted_updates(
    trust: Trust, push: BranchRequest, trusted: Sequence[Update], others: Sequence[Update]
) -> list[Verdict]:
    if not trusted:
        return []
    from cco_action.engine.judge.trusted import judge_trusted_update  # most pushes never need it

    # An agent's branch counts as it stands, also if this push deletes it, and as this push leaves it.
    tips = [
        (name.removeprefix(HEADS), ref.oid) for name, ref in trust.repo.refs.items() if name.startswith(HEADS)
    ]
    tips += [(each.name, each.new) for each in others if each.new]
    verdicts = []
    for update in trusted:
        request = push._replace(branch=update.name, head=update.new, base=update.old)
        verdicts += judge_trusted_update(trust, request, tips)
    return verdicts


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
